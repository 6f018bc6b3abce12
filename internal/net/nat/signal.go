package nat

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/riposte-net/riposte/internal/net/json"
	"github.com/riposte-net/riposte/internal/net/rtc"
)

// MaxSignal is the size in bytes of the largest signal. A larger one is ignored.
const MaxSignal = 8 << 10

const (
	// A machine may have many addresses of its own, and they come first. They must leave room for those that a server
	// gives it.
	maxOwnCandidates, maxGivenCandidates = 16, 8
	maxCandidate                         = 200 // bytes
	maxRefusal                           = 200

	fromPlayer, fromHost = "player", "host"
)

// A signal is all that one end has to say of a call so far. Each one repeats those before it, so the go-between need
// keep neither order nor count.
type signal struct {
	// Call is the player's clock in milliseconds when it dialled. A later call replaces an earlier one.
	Call int64  `json:"call"`
	From string `json:"from"`
	description
	Candidates []string `json:"candidates,omitempty"`
	Refusal    string   `json:"refusal,omitempty"`
}

// A description is what one end needs of the other before they can check paths: ICE's credentials for bare packets, or
// an SDP offer or answer for a data channel.
type description struct {
	Ufrag  string `json:"ufrag,omitempty"`
	Pwd    string `json:"pwd,omitempty"`
	Offer  string `json:"offer,omitempty"`
	Answer string `json:"answer,omitempty"`
}

func (d description) bare() bool { return d.Ufrag != "" }

func (s signal) encode() []byte { return json.Marshal(&s) }

func decode(message []byte, from string) (s signal, ok bool) {
	if len(message) > MaxSignal || json.Unmarshal(message, &s) != nil {
		return s, false
	}
	s.Offer, s.Answer = rtc.WithoutCandidates(s.Offer), rtc.WithoutCandidates(s.Answer)
	return s, s.From == from && len(s.Refusal) <= maxRefusal && (s.description != description{} || s.Refusal != "")
}

// candidates are the addresses at which one end might be reached, as SDP writes them:
//
//	candidate:FOUNDATION COMPONENT udp PRIORITY ADDRESS PORT typ host|srflx|relay ...
//
// Checks are sent to each, so a peer may name only a few, and none that stands for many machines.
type candidates struct {
	lines      []string
	own, given int
}

// add reports whether the line is new and fit to use.
func (c *candidates) add(line string) bool {
	words := strings.Fields(line)
	if len(line) > maxCandidate || len(words) < 8 || !strings.EqualFold(words[2], "udp") ||
		!isUnicast(words[4]) || slices.Contains(c.lines, line) {
		return false
	}
	count, limit := &c.given, maxGivenCandidates
	if words[7] == "host" {
		count, limit = &c.own, maxOwnCandidates
	}
	if *count == limit {
		return false
	}
	*count++
	c.lines = append(c.lines, line)
	return true
}

func isUnicast(address string) bool {
	addr, err := netip.ParseAddr(address)
	if err != nil {
		return strings.HasSuffix(address, ".local") // a browser hides its addresses behind such names
	}
	return addr.IsGlobalUnicast() || addr.IsLoopback()
}
