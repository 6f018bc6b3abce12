// Package gateway lets clients of other engines into a match, by ENet and the messages of swords.proto.
//
// Each of them is a guest for whom the gateway runs an ordinary Riposte client. To the authority the gateway is a
// link with those clients' packets on it, so guests meet the same seats, password, bans, limits and judge as anyone.
package gateway

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	"github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxMessage = 1024
	// maxGuests is well over the seats, so that whoever finds the match full can be told so in words.
	maxGuests = 4 * rules.MaxPlayers
	// frameTime is the least time between guests' frames. It is a little under a tick, which may come early.
	frameTime = time.Second / rules.TickRate * 3 / 4

	// withJoin is the code with which a client connects if it will send a Join, for which it has joinTime.
	withJoin = 1
	joinTime = 5 * time.Second
)

// A Gateway is a [transport.Link] for the match's host. It has no goroutine, and does its work when the host reads it.
type Gateway struct {
	game    *riposte.Game[rules.World, rules.Input]
	outside transport.Link
	host    *enet.Host
	guests  []*guest
	serial  uint64
	framed  time.Time

	hear, send func(transport.Packet) // made once, since a method value allocates
}

// New returns a gateway for the ENet clients on a link, such as a UDP socket. It closes the link when it is closed.
func New(game *riposte.Game[rules.World, rules.Input], outside transport.Link) (*Gateway, error) {
	g := &Gateway{game: game, outside: outside, send: outside.Send}
	host, err := enet.NewHost(enet.Config{MaxPeers: maxGuests, MaxMessage: maxMessage, Unthrottled: true}, g.handle)
	if err != nil {
		return nil, err
	}
	g.host, g.hear = host, host.Receive
	return g, nil
}

// Receive reads what the guests have sent, and delivers what their Riposte clients make of it.
func (g *Gateway) Receive(deliver func(transport.Packet)) error {
	err := g.outside.Receive(g.hear)
	if now := time.Now(); now.Sub(g.framed) >= frameTime {
		g.framed = now
		for _, guest := range g.guests {
			guest.serve(now, deliver)
		}
		g.guests = slices.DeleteFunc(g.guests, (*guest).done)
	}
	return err
}

// Send hands one of the authority's packets to a guest's client.
func (g *Gateway) Send(p transport.Packet) {
	for _, guest := range g.guests {
		if guest.addr.Via == p.Addr.Via && guest.client != nil {
			guest.client.Receive(transport.Packet{Addr: authority, Data: p.Data, At: time.Now()})
		}
	}
}

// Flush sends the guests what is due.
func (g *Gateway) Flush() error {
	g.host.Flush(time.Now(), g.send)
	return g.outside.Flush()
}

// Close disconnects the guests.
func (g *Gateway) Close() error {
	g.host.Close()
	_ = g.Flush() // they would time out without it
	return g.outside.Close()
}

func (g *Gateway) handle(e enet.Event) {
	if e.Kind == enet.Connected {
		g.serial++
		newcomer := newGuest(g.game, e.Peer, g.serial)
		g.guests = append(g.guests, newcomer)
		if e.Code != withJoin {
			newcomer.join(nil)
		}
		return
	}
	i := slices.IndexFunc(g.guests, func(guest *guest) bool { return guest.peer == e.Peer })
	if i < 0 {
		return
	}
	var packet swordspb.Packet
	switch guest := g.guests[i]; {
	case e.Kind == enet.Disconnected:
		guest.leave()
	case proto.Unmarshal(e.Data, &packet) != nil:
		guest.dismiss("that was not a Packet of swords.proto")
	default:
		guest.hear(&packet)
	}
}
