package redis

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	goredis "github.com/redis/go-redis/v9"

	"github.com/riposte-net/riposte/lobby"
)

// A connection is a pool for commands and one socket for all subscriptions. It is never mended, since messages may have
// been missed: it fails as a whole, and tells every subscriber.
type connection struct {
	client  *goredis.Client
	feed    *goredis.PubSub
	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	// writing keeps commands on the feed in the order of the changes that called for them. Deliveries do not wait
	// for it.
	writing sync.Mutex

	mu          sync.Mutex
	channels    map[string]*channel
	unconfirmed []*channel // in the order in which Redis will answer
}

type channel struct {
	subscribers map[*subscriber]bool
	confirmed   chan struct{}
}

type subscriber struct {
	deliver func([]byte)
	lost    func()
}

func newConnection(options *goredis.Options) *connection {
	own := *options
	c := &connection{client: goredis.NewClient(&own), channels: map[string]*channel{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.feed = c.client.Subscribe(c.life)
	return c
}

// err is a refusal, so that a lobby does not log it again for every request.
func (c *connection) err() error {
	if c.life.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: Redis is lost: %w", lobby.ErrUnavailable, context.Cause(c.life))
}

// fail may be called more than once. The first cause stands.
func (c *connection) fail(cause error) {
	c.end(cause)
	c.mu.Lock()
	for _, ch := range c.channels {
		for s := range ch.subscribers {
			s.lost()
		}
		clear(ch.subscribers)
	}
	c.mu.Unlock()
	_, _ = c.client.Close(), c.feed.Close() // they fail only if closed already
}

// listen relies on the store's checks for something to hear.
func (c *connection) listen() {
	for {
		received, err := c.feed.ReceiveTimeout(c.life, checkInterval+requestTimeout)
		if err != nil {
			c.fail(err)
			return
		}
		c.take(received)
	}
}

func (c *connection) take(received any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch m := received.(type) {
	case *goredis.Subscription:
		if m.Kind == "subscribe" && len(c.unconfirmed) > 0 {
			close(c.unconfirmed[0].confirmed)
			c.unconfirmed = c.unconfirmed[1:]
		}
	case *goredis.Message:
		if ch := c.channels[m.Channel]; ch != nil {
			message := []byte(m.Payload)
			for s := range ch.subscribers {
				s.deliver(message)
			}
		}
	}
}

// subscribe returns once Redis has confirmed, so that whatever any lobby publishes next is heard.
func (c *connection) subscribe(ctx context.Context, name string, s *subscriber) (cancel func(), err error) {
	cancel = func() { c.remove(name, s) }
	select {
	case <-c.add(name, s):
	case <-c.life.Done():
	case <-ctx.Done():
		err = ctx.Err()
	}
	err = cmp.Or(c.err(), err)
	if err != nil {
		cancel()
		return nil, err
	}
	return cancel, nil
}

func (c *connection) add(name string, s *subscriber) (confirmed <-chan struct{}) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	ch, known := c.channels[name]
	if !known {
		ch = &channel{map[*subscriber]bool{}, make(chan struct{})}
		c.channels[name] = ch
		if c.life.Err() == nil {
			c.unconfirmed = append(c.unconfirmed, ch)
		}
	}
	ch.subscribers[s] = true
	c.mu.Unlock()
	if !known {
		c.write(c.feed.Subscribe, name)
	}
	return ch.confirmed
}

func (c *connection) remove(name string, s *subscriber) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	ch, known := c.channels[name]
	if known {
		delete(ch.subscribers, s)
	}
	last := known && len(ch.subscribers) == 0
	if last {
		delete(c.channels, name)
	}
	c.mu.Unlock()
	if last {
		c.write(c.feed.Unsubscribe, name)
	}
}

func (c *connection) write(command func(context.Context, ...string) error, name string) {
	if c.life.Err() != nil {
		return
	}
	if err := command(c.life, name); err != nil {
		c.fail(err)
	}
}
