// Package hall shares one port among the matches of a process. It lets clients in by one door, finds each a room, has
// matches opened as they are needed, and tells an empty one to close.
//
// Every match runs on a goroutine of its own, and sends by itself. The hall's goroutine does the handshakes, so their
// key agreement delays no tick.
package hall

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

const (
	// MaxRooms is the most matches in a hall.
	MaxRooms = 1024

	// The door is served so often, and more often while WebRTC shares the port.
	doorInterval, hurryInterval = 10 * time.Millisecond, 2 * time.Millisecond
)

// Config describes a Hall.
type Config struct {
	// Rooms is the most matches at once, and Seats the players in each.
	Rooms, Seats int
	// Listed keeps a match's worth of seats free, and room 1 open, since a lobby sends players only to what is listed.
	Listed bool
	// Linger is how long a match that is not needed stays open.
	Linger time.Duration

	Door *riposte.Door
	// Admit may turn a client away before any match is opened for them.
	Admit func(riposte.Visitor) error
	// UDP and Site are the port. The hall closes them.
	UDP  *socket.Socket
	Site Site
}

// A Site is the link to browsers. Any goroutine may call its Send, and no address on it has a Via of zero.
type Site interface {
	transport.Link
	Sessions() int
}

// A Hall is the rooms behind one port.
type Hall struct {
	config Config
	port   *port
	open   func(*Room)

	mu       sync.Mutex
	rooms    []*Room  // by number, less one; nil where there is no match
	waiting  []*guest // for a room
	closed   error    // what newcomers are told, once the hall takes none
	openedAt time.Time
	failedAt time.Time
}

// New returns a hall and its first room, whose match the caller opens.
func New(config Config) (*Hall, *Room) {
	h := &Hall{config: config, port: newPort(config), rooms: make([]*Room, config.Rooms)}
	return h, h.newRoom(1)
}

// Run serves the door until ctx ends or the port fails. It calls open with each further room that needs a match, which
// must not block, and must lead to the room's Vacate.
func (h *Hall) Run(ctx context.Context, open func(*Room)) error {
	h.open = open
	door, entrance := h.config.Door, h.port.newLink(0)
	receive, send := h.receive, entrance.Send
	for ctx.Err() == nil {
		if err := entrance.Receive(receive); err != nil {
			return err
		}
		now := time.Now()
		h.usher(now)
		door.Flush(now, send)
		_ = entrance.Flush() // a failure shows in Receive
		if h.config.Site.Sessions() > 0 {
			time.Sleep(hurryInterval)
		} else {
			time.Sleep(doorInterval)
		}
	}
	return nil
}

func (h *Hall) receive(p transport.Packet) {
	a := h.config.Door.Receive(p)
	if a == nil {
		return
	}
	g := &guest{Arrival: a, since: p.At}
	if err := h.config.Admit(a.Visitor); err != nil {
		h.config.Door.Refuse(a, err, p.At)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting = append(h.waiting, g) // the door's rate and maxWait bound it
}

// Shut opens no more matches, and refuses with a reason whoever has no seat in one.
func (h *Hall) Shut(reason error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = reason
}

// Close releases the port, once Run has returned and every room is vacated.
func (h *Hall) Close() error { return errors.Join(h.config.Site.Close(), h.config.UDP.Close()) }
