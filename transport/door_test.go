package transport_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// A doorstep is a client that has finished its handshake with a door.
type doorstep struct {
	config  transport.ServerConfig
	door    *transport.Door
	client  *transport.Client
	arrival *transport.Arrival
	now     time.Time
}

func knock(t *testing.T) *doorstep {
	d := &doorstep{now: time.Unix(1e9, 0)}
	var errs [3]error
	d.config.Key, errs[0] = transport.NewKey(nil)
	d.door, errs[1] = transport.NewDoor(d.config)
	d.client, errs[2] = transport.NewClient(transport.ClientConfig{Match: "blue", Hello: []byte("hi")})
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	d.exchange(t)
	d.exchange(t)
	if a := d.arrival; a == nil || a.Match != "blue" || string(a.Hello) != "hi" {
		t.Fatalf("the arrival is %+v", a)
	}
	return d
}

func (d *doorstep) exchange(t *testing.T) {
	d.now = d.now.Add(time.Second)
	d.client.Flush(d.now, func(p transport.Packet) {
		if a := d.door.Receive(p); a != nil && d.arrival != nil {
			t.Error("the client arrived twice")
		} else if a != nil {
			d.arrival = a
		}
	})
	d.door.Flush(d.now, d.client.Receive)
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
	if err := full.Welcome(d.arrival); !errors.Is(err, transport.ErrFull) {
		t.Fatalf("the full server said %v", err)
	}
	full.Flush(d.now, func(transport.Packet) { t.Error("the full server wrote to the client") })
	locked := d.server(t, func(c *transport.ServerConfig) { c.Password = "swordfish" })
	if locked.Welcome(d.arrival) == nil {
		t.Fatal("a door with no password led to a server with one")
	}
	d.exchange(t) // the client repeats its proof meanwhile

	open := d.server(t, func(c *transport.ServerConfig) { c.Tag = 9 })
	if err := open.Welcome(d.arrival); err != nil {
		t.Fatal(err)
	}
	if open.Welcome(d.arrival) == nil {
		t.Error("one handshake made two connections")
	}
	d.door.Refuse(d.arrival, errors.New("too late"), d.now)
	d.door.Flush(d.now, func(transport.Packet) { t.Error("a client that was taken was refused too") })
	open.Flush(d.now, d.client.Receive)
	if d.client.Conn() == nil {
		t.Fatalf("the client is not connected: %v", d.client.Err())
	}
	var route transport.Route
	d.client.Flush(d.now.Add(time.Second), func(p transport.Packet) { route, _ = transport.Peek(p.Data) })
	if route.Handshake || route.Tag != 9 {
		t.Errorf("the client's packets have the route %+v", route)
	}
}

func TestADoorRepeatsARefusalThatWasLost(t *testing.T) {
	d := knock(t)
	d.door.Refuse(d.arrival, errors.New("closed for lunch"), d.now)
	d.door.Flush(d.now, func(transport.Packet) {})
	d.exchange(t)
	if err := d.client.Err(); !errors.Is(err, transport.ErrRefused) || !strings.Contains(err.Error(), "lunch") {
		t.Errorf("the client got %v", err)
	}
}
