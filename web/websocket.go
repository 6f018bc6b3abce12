package web

import (
	"bufio"
	"context"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/riposte-net/riposte/transport"
)

// socketBuffer bounds what the kernel holds for a slow page. Left alone it would hold megabytes of stale snapshots.
const socketBuffer = 32 << 10

type socketCarrier struct {
	ctx  context.Context
	conn *websocket.Conn
}

// carry leaves a failure to the reader, which meets it too.
func (c *socketCarrier) carry(packet []byte) {
	_ = c.conn.Write(c.ctx, websocket.MessageBinary, packet)
}

func serveWebSocket(w http.ResponseWriter, r *http.Request, s *session) {
	if !s.claim(webSocket) {
		http.Error(w, "this session has had its WebSocket: start another", http.StatusConflict)
		return
	}
	// The origin has been checked, in the same way for both carriers.
	conn, err := websocket.Accept(shallowBuffer{w}, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(transport.MaxPacket)
	c := &socketCarrier{s.ctx, conn}
	for {
		_, packet, err := conn.Read(s.ctx)
		if err != nil {
			return
		}
		s.receive(c, packet)
	}
}

// shallowBuffer shrinks a connection's send buffer as it becomes a WebSocket, and leaves downloads their speed.
type shallowBuffer struct{ http.ResponseWriter }

func (w shallowBuffer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if tcp, ok := conn.(interface{ SetWriteBuffer(int) error }); ok {
		_ = tcp.SetWriteBuffer(socketBuffer)
	}
	return conn, buffered, err
}
