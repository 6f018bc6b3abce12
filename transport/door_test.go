package transport_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

// A doorstep is a client that has finished its handshake with a door.
type doorstep struct {
	config  transport.ServerConfig
	front   *transport.Server // whose door it is
	client  *transport.Client
	arrival *transport.Request
	now     time.Time
}

func tagged(tag int) (config transport.ServerConfig) {
	private.Edit(&config).Tag = tag
	return config
}

func asking(match string, config transport.ClientConfig) transport.ClientConfig {
	private.Edit(&config).Match = match
	return config
}

func knock(t *testing.T) *doorstep {
	d := &doorstep{now: time.Unix(1e9, 0)}
	var errs [3]error
	d.config.Key, errs[0] = transport.NewKey(nil)
	d.front, errs[1] = transport.NewServer(d.config)
	d.client, errs[2] = transport.NewClient(asking("blue", transport.ClientConfig{Hello: []byte("hi")}))
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	d.exchange(t)
	d.exchange(t)
	if a := d.arrival; a == nil || private.Get(a).Match != "blue" || string(a.Hello) != "hi" {
		t.Fatalf("the arrival is %+v", a)
	}
	return d
}

func (d *doorstep) exchange(t *testing.T) {
	d.now = d.now.Add(time.Second)
	d.client.Flush(d.now, func(p transport.Packet) {
		if a := private.Get(d.front).Receive(p); a != nil && d.arrival != nil {
			t.Error("the client arrived twice")
		} else if a != nil {
			d.arrival = a
		}
	})
	private.Get(d.front).Flush(d.now, d.client.Receive)
}

func (d *doorstep) server(t *testing.T, change func(*transport.ServerConfig)) *transport.Server {
	config := d.config
	change(&config)
	s, err := transport.NewServer(config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnArrivalGoesFromServerToServerUntilOneTakesIt(t *testing.T) {
	d := knock(t)
	full := d.server(t, func(c *transport.ServerConfig) {
		c.Admit = func(*transport.Request) error { return transport.ErrFull }
	})
	if err := private.Get(full).Welcome(d.arrival); !errors.Is(err, transport.ErrFull) {
		t.Fatalf("the full server said %v", err)
	}
	full.Flush(d.now, func(transport.Packet) { t.Error("the full server wrote to the client") })
	locked := d.server(t, func(c *transport.ServerConfig) { c.Password = "swordfish" })
	if private.Get(locked).Welcome(d.arrival) == nil {
		t.Fatal("a door with no password led to a server with one")
	}
	d.exchange(t) // the client repeats its proof meanwhile

	open := d.server(t, func(c *transport.ServerConfig) { private.Edit(c).Tag = 9 })
	if err := private.Get(open).Welcome(d.arrival); err != nil {
		t.Fatal(err)
	}
	if private.Get(open).Welcome(d.arrival) == nil {
		t.Error("one handshake made two connections")
	}
	private.Get(d.front).Refuse(d.arrival, errors.New("too late"), d.now)
	private.Get(d.front).Flush(d.now, func(transport.Packet) { t.Error("a client that was taken was refused too") })
	open.Flush(d.now, d.client.Receive)
	if d.client.Conn() == nil {
		t.Fatalf("the client is not connected: %v", d.client.Err())
	}
	tag, handshake := 0, false
	d.client.Flush(d.now.Add(time.Second), func(p transport.Packet) { tag, handshake, _ = private.Get(open).Peek(p.Data) })
	if handshake || tag != 9 {
		t.Errorf("the client's packets have the tag %d, and are handshakes: %v", tag, handshake)
	}
}

func TestADoorRepeatsARefusalThatWasLost(t *testing.T) {
	d := knock(t)
	private.Get(d.front).Refuse(d.arrival, errors.New("closed for lunch"), d.now)
	private.Get(d.front).Flush(d.now, func(transport.Packet) {})
	d.exchange(t)
	if err := d.client.Err(); !errors.Is(err, transport.ErrRefused) || !strings.Contains(err.Error(), "lunch") {
		t.Errorf("the client got %v", err)
	}
}
