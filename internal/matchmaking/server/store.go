package server

import (
	"context"
	"time"
)

// A Store holds what lobbies share. It knows nothing of matches, and may lose everything at any time. Any goroutine may
// call it.
type Store interface {
	// Get returns a record. If there is none, or it has expired, only its Key is set.
	Get(ctx context.Context, key string) (Record, error)
	// Swap stores a record under a new revision, and reports true, only if r.Revision is still the one that Get
	// returns. After an error the record may have been stored or not.
	Swap(ctx context.Context, r Record) (bool, error)
	// Scan returns, in the order of their keys, the first records after a key that have all of one or more tags.
	Scan(ctx context.Context, tags []string, after string, limit int) ([]Record, error)
	// Count returns how many records have a tag. It may include those that expired in the last second.
	Count(ctx context.Context, tag string) (int, error)

	// Publish sends a message to those who subscribe to a topic now. One publisher's messages stay in order.
	Publish(ctx context.Context, topic string, message []byte) error
	// Subscribe has deliver called for each message from when it returns until cancel. Deliver must not block, nor call
	// the Store. If messages may have been missed, lost is called in the same way, and deliver never again.
	Subscribe(ctx context.Context, topic string, deliver func(message []byte), lost func()) (cancel func(), err error)
}

// A Record is a value in a Store. Nobody changes its slices once it has been passed or returned.
type Record struct {
	Key string
	// Revision is zero for no record, and is never used twice for one key.
	Revision uint64
	Value    []byte
	Tags     []string
	Expires  time.Time
	// Announce has Swap publish an empty message with Key as its topic. It is one step, so that a lobby which dies
	// cannot leave a change untold. It is not stored.
	Announce bool
}
