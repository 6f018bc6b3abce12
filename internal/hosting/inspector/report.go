package inspector

// A Run says what was simulated, and what came of it.
type Run struct {
	// Settings is a line for people, such as "8 players for 1m0s".
	Settings string `json:"settings"`
	// Figures are names with their values, in the order in which to show them.
	Figures [][2]string `json:"figures"`
}

// Report ends a simulated match, and returns its page: one file, which loads nothing.
func (m *Monitor) Report(title string, run Run) ([]byte, error) {
	m.mu.Lock()
	if m.sums.ticks > m.period/2 || m.elapsed == 0 && m.sums.ticks > 0 { // a shorter rest would be drawn as a spike
		m.sample()
	}
	m.mu.Unlock()
	return render(&state{Title: title, Matches: []summary{}, Match: m.look("", 0), Run: &run})
}
