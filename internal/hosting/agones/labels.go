// Package agones speaks to Agones from both sides. A [Sidecar] is a game server's REST link to it, and an [Allocator]
// is how a lobby asks it for a server.
//
// A server labels itself with what it would list, and a lobby selects by the labels of a player's filter. So neither
// needs to know of fleets, and a player of one build is never given a server of another.
package agones

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"github.com/riposte-net/riposte/lobby"
)

// sdkPrefix is what Agones puts before the keys of the labels that a server gives itself.
const sdkPrefix = "agones.dev/sdk-"

// retireLabel is what a Fleet's allocationOverflow puts on the allocated servers that it no longer wants.
const retireLabel = "riposte-retire"

var fitsLabel = regexp.MustCompile(`^[[:alnum:]]([-_.[:alnum:]]{0,61}[[:alnum:]])?$`)

// labels has one for each text that a filter sets. A text that Kubernetes would refuse is replaced by its hash.
func labels(prefix string, f lobby.Filter) map[string]string {
	all := map[string]string{}
	for name, text := range map[string]string{
		"game": f.Game, "version": f.Version, "mode": f.Mode, "map": f.Map, "region": f.Region,
	} {
		if text == "" {
			continue
		}
		if !fitsLabel.MatchString(text) {
			sum := sha256.Sum256([]byte(text))
			text = hex.EncodeToString(sum[:16])
		}
		all[prefix+"riposte-"+name] = text
	}
	return all
}
