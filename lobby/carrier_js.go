package lobby

import (
	"context"
	"errors"
	"sync"
	"syscall/js"
)

// A socket is the browser's WebSocket, in a page or a worker.
type socket struct {
	js.Value
	messages chan js.Value
	closed   chan struct{}
	closing  sync.Once
	listener js.Func
}

var socketEvents = []string{"onmessage", "onclose"}

// openCarrier returns before the socket is open, which is safe because the lobby speaks first.
func openCarrier(_ context.Context, url string) (_ carrier, err error) {
	defer catch(&err) // such as a ws: URL in an https page
	s := &socket{Value: js.Global().Get("WebSocket").New(url)}
	s.messages, s.closed = make(chan js.Value, 1024), make(chan struct{})
	s.listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].Get("type").String() == "message" && len(s.messages) < cap(s.messages) {
			s.messages <- args[0].Get("data")
		} else {
			s.close()
		}
		return nil
	})
	for _, event := range socketEvents {
		s.Set(event, s.listener)
	}
	return s, nil
}

func (s *socket) send(_ context.Context, m *Message) (err error) {
	defer catch(&err)
	s.Call("send", stringify(m))
	return nil
}

func (s *socket) receive(ctx context.Context) (*Message, error) {
	select {
	case text := <-s.messages:
		return parse(text)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		if len(s.messages) > 0 { // its last words may be the reason
			return parse(<-s.messages)
		}
		return nil, ErrUnavailable.Because("cannot connect, so check that the lobby is running and allows this page")
	}
}

func (s *socket) close() {
	s.closing.Do(func() {
		for _, event := range socketEvents {
			s.Set(event, nil)
		}
		s.listener.Release()
		s.Call("close")
		close(s.closed)
	})
}

// catch turns an exception, or a value of the wrong type, into an error.
func catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case error:
		*err = thrown
	default:
		*err = errors.New("the lobby sent a malformed message")
	}
}
