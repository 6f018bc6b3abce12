package lan

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/lobby"
)

const (
	// answerRate is the most answers in a second to one-shot queries. To the whole group, RFC 6762 allows one.
	answerRate = 200
	// surveyInterval is how soon a host notices that it is on another network.
	surveyInterval = 2 * time.Second
)

// A responder answers for one match. It shares the port with any others on the machine, and with the system's own.
type responder struct {
	match atomic.Pointer[lobby.Match]

	at       netip.AddrPort
	conn     *net.UDPConn
	options  *ipv4.PacketConn
	networks []network
	toOne    *rate.Limiter
	toAll    *rate.Limiter
	running  sync.WaitGroup
}

func respond(m lobby.Match, at netip.AddrPort) (*responder, error) {
	// Given a group's address, package net lets other sockets have the port too.
	conn, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp4", group.String())
	if err != nil {
		return nil, fmt.Errorf("answer multicast DNS: %w", err)
	}
	r := &responder{
		at: at, conn: conn.(*net.UDPConn), options: ipv4.NewPacketConn(conn),
		toOne: rate.NewLimiter(answerRate, answerRate), toAll: rate.NewLimiter(1, 1),
	}
	r.match.Store(&m)
	_ = r.options.SetMulticastTTL(hops)
	r.survey()
	r.running.Go(r.run)
	return r, nil
}

// survey joins the group on each network where the game's port is open.
func (r *responder) survey() {
	r.networks = r.networks[:0]
	for _, n := range networks() {
		if ip := r.at.Addr(); ip.IsUnspecified() || ip == n.own.Addr() {
			_ = r.options.JoinGroup(n.face, net.UDPAddrFromAddrPort(group)) // it fails if that has been done
			r.networks = append(r.networks, n)
		}
	}
	_ = r.conn.SetReadDeadline(time.Now().Add(surveyInterval))
}

func (r *responder) run() {
	for packet := make([]byte, largestPacket); ; {
		size, from, err := r.conn.ReadFromUDPAddrPort(packet)
		switch {
		case err == nil:
			r.hear(packet[:size], from)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			r.survey()
		}
	}
}

func (r *responder) hear(packet []byte, from netip.AddrPort) {
	n, near := networkOf(from.Addr(), r.networks)
	if !near {
		return
	}
	oneShot := from.Port() != group.Port()
	reply := answer(packet, *r.match.Load(), netip.AddrPortFrom(n.own.Addr(), r.at.Port()), oneShot)
	switch {
	case reply == nil:
	case oneShot && r.toOne.Allow():
		_, _ = r.conn.WriteToUDPAddrPort(reply, from)
	case !oneShot && r.toAll.Allow() && r.options.SetMulticastInterface(n.face) == nil:
		_, _ = r.conn.WriteToUDPAddrPort(reply, group)
	}
}

func (r *responder) close() {
	_ = r.conn.Close()
	r.running.Wait()
}
