package rtc

import "strings"

// WithoutCandidates removes the addresses from an offer or answer, so that a peer cannot aim checks at others by them.
func WithoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.Lines(sdp) {
		if !strings.Contains(line, "candidate") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
