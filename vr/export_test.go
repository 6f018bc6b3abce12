package vr

import (
	"time"

	"github.com/riposte-net/riposte"
)

// Save returns what a checkpoint holds of the authority's memory.
func (p *Poses) Save() ([]byte, error) { return p.court.Get().AppendBinary(nil) }

// Restore replaces all of that memory.
func (p *Poses) Restore(data []byte) error { return p.court.Get().UnmarshalBinary(data) }

// SendRaw sends any bytes as a signal, as a modified client could.
func (p *Poses) SendRaw(data []byte) error { return p.line.Send(data) }

// Backdate makes a sample claim that the others were drawn so many grains earlier.
func (s *Sample) Backdate(grains uint16) {
	for i := range s.sightings {
		s.sightings[i].moment -= grains
	}
}

// Renew asks to be placed again, as a client does that has just started.
func (p *Poses) Renew(me riposte.PlayerID) error {
	where, _ := p.places.Get(me)
	return p.line.Send(begin(&p.local.Get().writer, kindRenew, where.Count).Bytes())
}

// SendHistory sends one signal with a sample for each second of a motion.
func (p *Poses) SendHistory(me riposte.PlayerID, motion func(seconds float64) Body) {
	var samples track
	for i := range maxBatch {
		samples = append(samples, pack(p.Now()+time.Duration(i)*time.Second, motion(float64(i))))
	}
	where, _ := p.places.Get(me)
	p.send(samples, where.Count)
}
