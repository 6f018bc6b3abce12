package voice

import (
	"slices"
	"time"

	"github.com/riposte-net/riposte"
)

const (
	// muteLease is how long the authority withholds a speaker whom a listener has muted. A listener who is then sent
	// them again asks again, so a lost request, a reload and a new host all mend themselves.
	muteLease = time.Second
	maxMuted  = 64
)

// A relay is the authority's part. All that it remembers lapses within a second, so none of it need be saved.
type relay struct {
	Config
	audience []riposte.PlayerID
	seats    []listener
}

type listener struct {
	id           riposte.PlayerID
	floor, muted leases
}

func (c *Chat) forward(s riposte.Signal) {
	r := c.relay.Get()
	if speaker, ok := parseMute(s.Data); ok {
		l := r.listener(s.From)
		l.muted.grant(speaker, s.At, muteLease, maxMuted)
		l.floor.end(speaker)
		return
	}
	if _, ok := parseSpeech(s.Data); !ok || r.Audience == nil {
		return
	}
	r.audience = r.Audience(r.audience[:0], s.From)
	for _, id := range r.audience {
		if id == 0 || id == s.From {
			continue
		}
		if l := r.listener(id); !l.muted.holds(s.From, s.At) && l.floor.grant(s.From, s.At, hangover, r.MaxSpeakers) {
			c.line.SendTo(id, s.From, s.Data)
		}
	}
}

func (r *relay) listener(id riposte.PlayerID) *listener {
	for len(r.seats) <= id.Seat() {
		r.seats = append(r.seats, listener{})
	}
	l := &r.seats[id.Seat()]
	if l.id != id {
		*l = listener{id: id}
	}
	return l
}

// leases is a small set of players, each of whom is in it until some time.
type leases []lease

type lease struct {
	id    riposte.PlayerID
	until time.Duration
}

func (ls *leases) holds(id riposte.PlayerID, now time.Duration) bool {
	return slices.ContainsFunc(*ls, func(l lease) bool { return l.id == id && now < l.until })
}

// grant gives or renews a lease, unless as many others as the limit hold one.
func (ls *leases) grant(id riposte.PlayerID, now, term time.Duration, limit int) bool {
	*ls = slices.DeleteFunc(*ls, func(l lease) bool { return l.id == id || now >= l.until })
	if len(*ls) >= limit {
		return false
	}
	*ls = append(*ls, lease{id, now + term})
	return true
}

func (ls *leases) end(id riposte.PlayerID) {
	*ls = slices.DeleteFunc(*ls, func(l lease) bool { return l.id == id })
}
