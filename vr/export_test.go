package vr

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
