//go:build !js

package party

import (
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

// dialDirect returns nil for an address that is no use. That is no error, since there is still ICE.
func dialDirect(address string) (transport.Link, transport.Addr) {
	udp, server, err := socket.Dial(address)
	if err != nil {
		return nil, server
	}
	return udp, server
}
