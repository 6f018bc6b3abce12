package riposte

import (
	"errors"
	"fmt"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Compare returns nil if the newest state that a client has received is exactly its player's part of the live world,
// and otherwise names the first difference. It is for tests, once the match has been paused for a while.
func (a *Authority[W, I]) Compare(c *Client[W, I]) (err error) {
	if err := c.Err(); err != nil {
		return err
	}
	if c.session == nil || c.viewed.level.hash != a.world.level.hash || a.seatOf(c.session.me) == nil ||
		a.seatOf(c.session.me).peer == nil {
		return errors.New("the client is not playing the authority's level")
	}
	a.survey([]*peer{a.seatOf(c.session.me).peer}, func(p *peer) {
		for _, t := range a.world.tables {
			err = errors.Join(err, compareTable(t, a.interests(t, p.id), c.session.received, p.id))
		}
	})
	return err
}

func compareTable(t *store.Table, interests []replica.Interest, received *replica.Receiver, me PlayerID) error {
	got, held := make([]int64, len(t.Columns)), 0
	draw := func(track *replica.Track) (replica.Identity, bool) {
		if track == nil {
			return replica.Identity{}, false
		}
		return received.Newest(got, t.Number, track)
	}
	for _, track := range received.Tracks(t.Number) {
		if _, present := draw(track); present {
			held++
		}
	}
	for _, i := range interests {
		identity, present := draw(received.Track(t.Number, i.Slot))
		row := t.At(int(i.Slot))
		if !present && i.Fringe {
			continue
		}
		held--
		if !present || row == nil || row.Identity != identity {
			return fmt.Errorf("%s: the client lacks the row in slot %d", t.Name, i.Slot)
		}
		for column, want := range asSentTo(me, t, row) {
			if got[column] != want {
				return fmt.Errorf("%s, slot %d: %s is %d steps on the client and %d on the authority",
					t.Name, i.Slot, t.Columns[column].Name, got[column], want)
			}
		}
	}
	if held != 0 {
		return fmt.Errorf("%s: the client has %d rows that are gone, or that it may not see", t.Name, held)
	}
	return nil
}

func asSentTo(viewer PlayerID, t *store.Table, row *store.Row) []int64 {
	form := t.Forms[schema.Everyone]
	if PlayerID(row.Owner) == viewer {
		form = t.Forms[schema.Owner]
	}
	values, sent := make([]int64, len(t.Columns)), make([]int64, len(form.Columns))
	t.Pack(values, row.Data)
	form.Project(sent, values)
	form.Expand(values, sent)
	return values
}
