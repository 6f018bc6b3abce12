package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/practice"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/vr"
)

// poseMatch is a match of Swords in virtual time. Unlike in ripostetest, frames can fall where a recording's do.
type poseMatch struct {
	authority        *riposte.Authority[practice.World, practice.Input]
	player, opponent *headset
	now              time.Time
	chance           *rand.Rand
	mistake          error

	judged, corrected, offences int // of the player
}

type headset struct {
	client   *riposte.Client[practice.World, practice.Input]
	path     *netsim.Path
	id       riposte.PlayerID
	frameAt  time.Time
	onFrame  func(*riposte.View[practice.World]) // it may bring frameAt forward or put it off
	up, down int                                 // bytes, with IP and UDP headers
}

const (
	headsetFrame = time.Second / 90
	udpHeaders   = 28
)

// newPoseMatch returns a match whose two players have been placed 2 m apart, and have yet to track.
func newPoseMatch(net netsim.Conditions, seed uint8) (*poseMatch, error) {
	source := rand.NewChaCha8([32]byte{seed})
	m := &poseMatch{now: time.Unix(1e9, 0), chance: rand.New(source)}
	report := func(err error) { m.mistake = cmp.Or(m.mistake, err) }
	var err error
	hosted := riposte.AuthorityConfig{Report: report}
	private.Edit(&hosted).Transport.Rand = source
	m.authority, err = riposte.NewAuthority(practice.Game(), hosted)
	if err != nil {
		return nil, err
	}
	if err := practice.Setup(m.authority.World()); err != nil {
		return nil, err
	}
	for i, h := range []**headset{&m.player, &m.opponent} {
		config := riposte.ClientConfig{Server: transport.Addr{Via: uint64(i + 1)}, Report: report}
		private.Edit(&config).Transport.Rand = source
		client, err := riposte.NewClient(practice.Game(), config)
		if err != nil {
			return nil, err
		}
		phase := time.Duration(m.chance.Int64N(int64(headsetFrame)))
		*h = &headset{client: client, path: netsim.NewPath(net, source.Uint64()), frameAt: m.now.Add(phase)}
	}
	m.run(5 * time.Second)
	if m.player.id == 0 || m.opponent.id == 0 {
		return nil, errors.Join(errors.New("the players could not join"), m.player.client.Err(), m.opponent.client.Err())
	}
	poses := &m.authority.World().Poses
	poses.Place(m.player.id, geom.V3(0, 0, 1), 0)
	poses.Place(m.opponent.id, geom.V3(0, 0, -1), 0)
	m.authority.OnTick(m.count)
	m.run(time.Second)
	return m, m.mistake
}

func (m *poseMatch) count() {
	poses := &m.authority.World().Poses
	for _, sample := range poses.Moves(m.player.id) {
		m.judged++
		if sample.Clamped || sample.Faults != 0 {
			m.corrected++
		}
	}
	for range poses.Offenders() {
		m.offences++
	}
}

// run takes ticks and frames in order of time.
func (m *poseMatch) run(d time.Duration) {
	headsets := [...]*headset{m.player, m.opponent}
	for end := m.now.Add(d); m.now.Before(end); m.now = m.authority.NextTick() {
		for _, h := range headsets {
			for h.frameAt.Before(m.now) {
				h.frame()
			}
			h.path.Up.Receive(m.now, m.authority.Receive)
		}
		m.authority.Update(m.now, func(p transport.Packet) {
			h := headsets[p.Addr.Via-1]
			h.down += len(p.Data) + udpHeaders
			h.path.Down.Send(p)
		})
		if chore := m.authority.Chore(); chore != nil {
			chore()
		}
	}
}

func (h *headset) frame() {
	now := h.frameAt
	h.path.Down.Receive(now, h.client.Receive)
	if v := h.client.Frame(now, practice.Input{}); v != nil {
		h.id = v.Me
		if h.onFrame != nil {
			h.onFrame(v)
		}
	}
	if h.frameAt.Equal(now) {
		h.frameAt = now.Add(headsetFrame)
	}
	h.client.Flush(now, func(p transport.Packet) {
		h.up += len(p.Data) + udpHeaders
		h.path.Up.Send(p)
	})
}

// holdStill tracks one pose, with 0.5 mm of noise on each axis of each device.
func (m *poseMatch) holdStill(v *riposte.View[practice.World]) {
	body := vr.Standing(geom.Vec3{}, 0)
	for _, p := range [...]*vr.Pose{&body.Head, &body.Hands[vr.Left].Pose, &body.Hands[vr.Right].Pose} {
		p.Pos = p.Pos.Add(geom.V3(m.chance.NormFloat64(), m.chance.NormFloat64(), m.chance.NormFloat64()).Scale(0.0005))
	}
	v.World.Poses.Track(v.Me, v.World.Poses.Now(), body)
}

// traffic lets time pass, and returns the bytes a second that the player sent and the opponent received.
func (m *poseMatch) traffic(d time.Duration) (up, down float64) {
	m.player.up, m.opponent.down = 0, 0
	m.run(d)
	return float64(m.player.up) / d.Seconds(), float64(m.opponent.down) / d.Seconds()
}
