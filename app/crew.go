package app

import (
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

// A crew is a server's bots. The authority takes their seats for people, and the crew fills them again when people go.
// It belongs to the match's goroutine.
type crew[W, I any] struct {
	authority *riposte.Authority[W, I]
	want      int
}

func botsOf[W, I any](a *riposte.Authority[W, I]) []riposte.Player {
	return slices.DeleteFunc(slices.Collect(a.Players()), func(p riposte.Player) bool { return !p.Bot })
}

// muster brings the bots as near to the number wanted as the seats allow.
func (c *crew[W, I]) muster() error {
	bots := botsOf(c.authority)
	for _, extra := range bots[min(c.want, len(bots)):] {
		c.authority.Kick(extra.ID, "the host wants fewer bots")
	}
	for n, missing := 1, c.want-len(bots); missing > 0; n++ {
		name := fmt.Sprint("Bot ", n)
		if slices.ContainsFunc(bots, func(p riposte.Player) bool { return p.Name == name }) {
			continue
		}
		if _, err := c.authority.AddBot(name); errors.Is(err, transport.ErrFull) {
			break
		} else if err != nil {
			return err
		}
		missing--
	}
	return nil
}
