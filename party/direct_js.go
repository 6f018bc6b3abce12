package party

import "github.com/riposte-net/riposte/transport"

// dialDirect returns nil, since a browser has no UDP.
func dialDirect(string) (transport.Link, transport.Addr) { return nil, transport.Addr{} }
