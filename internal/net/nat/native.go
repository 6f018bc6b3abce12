//go:build !js

package nat

import (
	"net"
	"time"
)

const (
	keepAlive = time.Second
	// disconnectTimeout is how long a path may be silent. A host that stalls for 2 seconds keeps its players.
	disconnectTimeout = 4 * time.Second
)

// newCarrier returns a data channel if a browser has offered one. A native end never offers one, so it is always the
// browser that chooses the path.
func newCarrier(p policy, r *carrierEvents, theirs description) (carrier, error) {
	if theirs.Offer != "" {
		return newChannel(p, r)
	}
	return newBare(p, r)
}

// canAnswer reports whether this platform can answer a description.
func canAnswer(theirs description) bool { return theirs.bare() || theirs.Offer != "" }

// allows keeps loopback and the other networks apart, so that a stranger cannot aim checks at this machine's own ports.
func (p policy) allows(ip net.IP) bool { return ip.IsLoopback() == p.loopback }
