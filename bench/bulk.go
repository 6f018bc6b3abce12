package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/riposte-net/riposte/bench/internal/message"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

func init() {
	register[bulkBench]("bulk", "A download beside a 60 Hz flow on a 2 Mbit/s link with a long queue, in virtual time.")
}

const (
	bulkLink     = "rtt=100ms,rate=2mbit,queue=1s"
	bulkCapacity = 2e6 / 8 // bytes a second
	bulkRate     = 60
	flowSize     = 200
	inputSize    = 32
	chunkSize    = 16 << 10
)

type bulkBench struct {
	Duration time.Duration `default:"30s" range:"1s,1h" help:"Virtual time that the download lasts."`
}

type bulkReport struct {
	VirtualTime bool `json:"virtual_time"`
	// Filled is the download's own bytes as a share of the link, from its start: headers and the flow do not count.
	Filled    float64 `json:"filled_share"`
	IdleP95   float64 `json:"idle_p95_ms"`
	LoadedP95 float64 `json:"loaded_p95_ms"`
	AddedP95  float64 `json:"added_p95_ms"`
	Delivered float64 `json:"flow_delivered_share"`
}

func (b *bulkBench) measure(ctx context.Context) (report, error) {
	ticks := int(b.Duration * bulkRate / time.Second)
	idle, err := runDownload(ctx, ticks, false)
	if err != nil {
		return nil, err
	}
	loaded, err := runDownload(ctx, ticks, true)
	if err != nil {
		return nil, err
	}
	r := &bulkReport{
		VirtualTime: true,
		Filled:      float64(loaded.chunksInTime*chunkSize) / b.Duration.Seconds() / bulkCapacity,
		IdleP95:     milliseconds(quantile(idle.delays, 0.95)),
		LoadedP95:   milliseconds(quantile(loaded.delays, 0.95)),
		Delivered:   float64(len(loaded.delays)) / float64(ticks),
	}
	r.AddedP95 = r.LoadedP95 - r.IdleP95
	return r, nil
}

func (r *bulkReport) table(w io.Writer) {
	fmt.Fprintf(w, "In virtual time, on %s:\n\n", bulkLink)
	fmt.Fprintf(w, "the download's share of the link\t%.1f%%\n", 100*r.Filled)
	fmt.Fprintf(w, "the flow's delay at p95, alone\t%.1f ms\n", r.IdleP95)
	fmt.Fprintf(w, "beside the download\t%.1f ms (%+.1f)\n", r.LoadedP95, r.AddedP95)
	fmt.Fprintf(w, "the flow's messages delivered\t%.2f%%\n", 100*r.Delivered)
}

// A download is a server that sends a client an unreliable message each tick, and perhaps all the reliable data that
// the connection takes. The client sends an input each tick. Both flush once a tick, as a game does.
type download struct {
	path       *netsim.Path
	server     *transport.Server
	client     *transport.Client
	conn       *transport.Conn // the server's
	epoch, now time.Time

	chunksSent, chunksReceived, chunksInTime int
	delays                                   []time.Duration
}

func runDownload(ctx context.Context, ticks int, loaded bool) (*download, error) {
	d, err := connectDownload()
	if err != nil {
		return nil, err
	}
	const drain = 2 * bulkRate // ticks for the last of the flow to get through a full queue
	for tick := range ticks + drain {
		if tick < ticks {
			d.chunksInTime = d.chunksReceived
			err = d.send(tick, loaded)
		}
		d.step()
		if err := cmp.Or(err, d.read(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	if len(d.delays) == 0 {
		return nil, errors.New("none of the flow's messages arrived")
	}
	return d, nil
}

func connectDownload() (*download, error) {
	conditions, err := netsim.Parse(bulkLink)
	if err != nil {
		return nil, err
	}
	d := &download{path: netsim.NewPath(conditions, 1), epoch: time.Unix(0, 0), now: time.Unix(0, 0)}
	d.server, err = transport.NewServer(transport.ServerConfig{Admit: func(r *transport.Request) error {
		d.conn = r.Conn
		return nil
	}})
	if err != nil {
		return nil, err
	}
	d.client, err = transport.NewClient(transport.ClientConfig{Server: transport.Addr{Via: 1}})
	if err != nil {
		return nil, err
	}
	for d.client.Conn() == nil && d.client.Err() == nil {
		d.step()
	}
	return d, d.client.Err()
}

func (d *download) step() {
	d.server.Flush(d.now, d.path.Down.Send)
	d.client.Flush(d.now, d.path.Up.Send)
	d.now = d.now.Add(time.Second / bulkRate)
	d.path.Up.Receive(d.now, d.server.Receive)
	d.path.Down.Receive(d.now, d.client.Receive)
}

func (d *download) send(tick int, loaded bool) error {
	var buf [chunkSize]byte
	h := message.Header{Number: tick, Sent: d.now.Sub(d.epoch)}
	err := cmp.Or(
		d.client.Conn().Send(transport.Unreliable(0), h.Fill(buf[:inputSize])),
		d.conn.Send(transport.Unreliable(0), h.Fill(buf[:flowSize])),
	)
	for loaded && err == nil {
		err = d.conn.Send(transport.Reliable(0), message.Header{Number: d.chunksSent}.Fill(buf[:]))
		if errors.Is(err, transport.ErrBusy) {
			return nil
		}
		d.chunksSent++
	}
	return err
}

func (d *download) read() error {
	for m, ok := d.conn.Receive(); ok; m, ok = d.conn.Receive() {
		if _, err := message.Verify(m.Data, inputSize); err != nil {
			return err
		}
	}
	conn := d.client.Conn()
	for m, ok := conn.Receive(); ok; m, ok = conn.Receive() {
		if err := d.take(m); err != nil {
			return err
		}
	}
	return cmp.Or(conn.Err(), d.conn.Err())
}

func (d *download) take(m transport.Message) error {
	if m.Channel == transport.Unreliable(0) {
		h, err := message.Verify(m.Data, flowSize)
		d.delays = append(d.delays, m.At.Sub(d.epoch)-h.Sent)
		return err
	}
	h, err := message.Verify(m.Data, chunkSize)
	if err == nil && h.Number != d.chunksReceived {
		return fmt.Errorf("chunk %d came in place of %d", h.Number, d.chunksReceived)
	}
	d.chunksReceived++
	return err
}
