// Package enet speaks the ENet 1.3 protocol, so that clients built on libenet or on Godot's ENetConnection can reach a
// Go program. This one echoes:
//
//	port, err := enet.Listen("127.0.0.1:7778", enet.Config{}, func(e enet.Event) {
//		if e.Kind == enet.Received {
//			e.Peer.Send(e.Channel, e.Delivery, e.Data)
//		}
//	})
//	for err == nil {
//		err = port.Service(10 * time.Millisecond)
//	}
//
// A [Host] is the protocol alone, with no socket, goroutine or clock. A [Port] is a Host on a UDP socket.
//
// ENet neither encrypts nor authenticates: whoever can see a connection's packets can read and forge them. Its optional
// compression and checksums are not supported.
package enet
