// Package connect offers encrypted UDP connections through blocking calls, for programs that have no game loop.
//
//	conn, err := connect.Dial(ctx, "127.0.0.1:7777")
//	defer conn.Close()
//	err = conn.Send(ctx, transport.Reliable(0), []byte("hello"))
//	reply, err := conn.Receive(ctx)
//
// The other end calls [Listen] and [Listener.Accept]. [Dialer] and [ListenConfig] add keys, passwords and limits.
// Channels, messages and errors are those of package [transport].
//
// Every method is safe for concurrent use. A call that its context ends has done nothing, and leaves the connection
// usable. A listener runs one goroutine for all its connections, and a dialled connection runs one of its own.
package connect
