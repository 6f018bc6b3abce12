package inspector

import (
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
)

// maxGraphed is how many players of a live match come with their past, beside the chosen one. The rest come with their
// latest figures.
const maxGraphed = 64

// state is all that the page draws. page/state.ts declares it again.
type state struct {
	Title   string      `json:"title"`
	Matches []summary   `json:"matches"`
	Match   *matchState `json:"match"` // nil if there is none
	Run     *Run        `json:"run"`   // nil unless this is a report
}

type summary struct {
	ID     string `json:"id"`
	People int    `json:"people"`
	Work   series `json:"work"` // the latest mean
}

type matchState struct {
	ID       string       `json:"id"`
	Tick     riposte.Tick `json:"tick"`
	TickRate int          `json:"tickRate"`
	// The graphs have room for Width samples, of Period seconds each, and the last was taken at Seconds.
	Width   int     `json:"width"`
	Period  float64 `json:"period"`
	Seconds float64 `json:"seconds"`

	Work      series `json:"work"`
	Longest   series `json:"longest"`
	Down      series `json:"down"`
	Up        series `json:"up"`
	Connected series `json:"connected"`

	Players     []playerState `json:"players"`
	Traffic     trafficState  `json:"traffic"`
	Corrections causesState   `json:"corrections"`
}

type playerState struct {
	ID      riposte.PlayerID `json:"id"`
	Name    string           `json:"name"`
	Role    string           `json:"role"`
	Address string           `json:"address"`
	Imposed string           `json:"imposed"`

	Ping        series `json:"ping"`
	Jitter      series `json:"jitter"`
	Loss        series `json:"loss"`
	Missed      series `json:"missed"`
	Down        series `json:"down"`
	Up          series `json:"up"`
	Buffer      series `json:"buffer"`
	Corrections series `json:"corrections"`
}

func (m *Monitor) summary(id string) summary {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := summary{ID: id, Work: seriesOf(m.history.latest(1), func(s matchSample) float32 { return s.work })}
	for _, seated := range m.seats {
		if seated != nil && !seated.Bot {
			s.People++
		}
	}
	return s
}

// look returns a copy of what the monitor has, and keeps it watching for a while.
func (m *Monitor) look(id string, chosen riposte.PlayerID) *matchState {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.wanted = watchedSamples
	past := m.history.latest(keptSamples)
	s := &matchState{
		ID: id, Tick: m.tick, TickRate: m.rate,
		Width: keptSamples, Period: m.seconds(m.period), Seconds: m.seconds(m.elapsed),
		Work:      seriesOf(past, func(s matchSample) float32 { return s.work }),
		Longest:   seriesOf(past, func(s matchSample) float32 { return s.longest }),
		Down:      seriesOf(past, func(s matchSample) float32 { return s.down }),
		Up:        seriesOf(past, func(s matchSample) float32 { return s.up }),
		Connected: seriesOf(past, func(s matchSample) float32 { return s.connected }),
		Players:   []playerState{}, Traffic: m.traffic.state(), Corrections: m.causes.state(),
	}
	if m.simulated {
		s.Width = len(past)
	}
	graphed := 0
	for _, p := range slices.Concat(m.seats, m.departed) {
		switch {
		case p == nil:
		case p.Bot || graphed >= maxGraphed && p.ID != chosen && !m.simulated:
			s.Players = append(s.Players, p.state(1))
		default:
			s.Players, graphed = append(s.Players, p.state(keptSamples)), graphed+1
		}
	}
	return s
}

// player describes who has a seat now.
func (m *Monitor) player(id riposte.PlayerID) (playerState, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.find(id); s != nil {
		return s.state(0), true
	}
	return playerState{}, false
}

func (s *trackedPlayer) state(samples int) playerState {
	past := s.history.latest(samples)
	p := playerState{
		ID: s.ID, Name: s.Name, Role: Role(s.Player),
		Ping:        seriesOf(past, func(s playerSample) float32 { return s.ping }),
		Jitter:      seriesOf(past, func(s playerSample) float32 { return s.jitter }),
		Loss:        seriesOf(past, func(s playerSample) float32 { return s.loss }),
		Missed:      seriesOf(past, func(s playerSample) float32 { return s.missed }),
		Down:        seriesOf(past, func(s playerSample) float32 { return s.down }),
		Up:          seriesOf(past, func(s playerSample) float32 { return s.up }),
		Buffer:      seriesOf(past, func(s playerSample) float32 { return s.buffer }),
		Corrections: seriesOf(past, func(s playerSample) float32 { return s.corrections }),
	}
	if s.left {
		p.Role = "left"
	}
	if remote := s.stats.Addr.Remote; remote.IsValid() {
		p.Address = remote.String()
	}
	if s.imposed != (netsim.Conditions{}) {
		p.Imposed = s.imposed.String()
	}
	return p
}

// Role returns a word for a player's part in the match.
func Role(p riposte.Player) string {
	switch {
	case p.Bot:
		return "bot"
	case p.Away:
		return "away"
	case p.Spectator:
		return "watching"
	}
	return "playing"
}
