package riposte

import (
	"errors"
	"fmt"

	"github.com/riposte-net/riposte/internal/replica"
	"github.com/riposte-net/riposte/internal/schema"
	"github.com/riposte-net/riposte/internal/store"
)

// Compare returns nil if the newest state that a client has received is exactly its player's part of the live world,
// and otherwise names the first difference. It is for tests, once the match has been paused for a while.
func (a *Authority[W, I]) Compare(c *Client[W, I]) error {
	if err := c.Err(); err != nil {
		return err
	}
	if c.session == nil || c.viewed.level.hash != a.world.level.hash {
		return errors.New("the client is not playing the authority's level")
	}
	for _, t := range a.world.tables {
		if err := compareTable(t, c.session.received, c.session.me); err != nil {
			return err
		}
	}
	return nil
}

func compareTable(t *store.Table, received *replica.Receiver, me PlayerID) error {
	got, count := make([]int64, len(t.Columns)), 0
	for _, track := range received.Tracks(t.Number) {
		identity, state := received.Draw(got, t.Number, track, float64(received.Tick()))
		if state != replica.Present {
			continue
		}
		count++
		row := t.At(int(track.Slot))
		if row == nil || row.Identity != identity {
			return fmt.Errorf("%s: the client has a row in slot %d that the authority does not", t.Name, track.Slot)
		}
		for i, want := range asSentTo(me, t, row) {
			if got[i] != want {
				return fmt.Errorf("%s, slot %d: %s is %d steps on the client and %d on the authority",
					t.Name, track.Slot, t.Columns[i].Name, got[i], want)
			}
		}
	}
	if count != t.Len() {
		return fmt.Errorf("%s: the client has %d of the authority's %d rows", t.Name, count, t.Len())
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
