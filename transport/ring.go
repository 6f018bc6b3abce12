package transport

// ring is a queue whose items keep the numbers that they were pushed under: head is the oldest, and tail the next.
type ring[T any] struct {
	items      []T // a power of two long
	head, tail uint64
}

const (
	minRing  = 4
	keptRing = 256 // an empty ring that has grown past this gives its memory back
)

func (r *ring[T]) len() int       { return int(r.tail - r.head) }
func (r *ring[T]) at(n uint64) *T { return &r.items[n&uint64(len(r.items)-1)] }
func (r *ring[T]) front() *T      { return r.at(r.head) }

func (r *ring[T]) push(item T) {
	if r.len() == len(r.items) {
		old := *r
		r.items = make([]T, max(minRing, 2*len(old.items)))
		for n := r.head; n < r.tail; n++ {
			*r.at(n) = *old.at(n)
		}
	}
	*r.at(r.tail) = item
	r.tail++
}

func (r *ring[T]) pop() T {
	var zero T
	item := *r.front()
	*r.front() = zero
	r.head++
	if r.head == r.tail && len(r.items) > keptRing {
		r.items = nil
	}
	return item
}

// byteQueue is a queue of bytes, addressed by their position in all that was ever pushed.
type byteQueue struct {
	buf   []byte
	base  uint64 // the position of buf[0]
	start int    // the index in buf of the oldest byte
}

// keptBytes is the largest buffer that is kept for reuse once it is empty.
const keptBytes = 128 << 10

func (q *byteQueue) len() int { return len(q.buf) - q.start }

// push appends data and returns its position.
func (q *byteQueue) push(data []byte) uint64 {
	if q.start >= q.len() && (q.len() == 0 || len(q.buf)+len(data) > cap(q.buf)) {
		q.base += uint64(q.start)
		q.buf = q.buf[:copy(q.buf, q.buf[q.start:])]
		q.start = 0
	}
	position := q.base + uint64(len(q.buf))
	q.buf = append(q.buf, data...)
	return position
}

func (q *byteQueue) at(position uint64, size int) []byte { return q.buf[position-q.base:][:size] }

// pop removes the oldest bytes, which stay valid until the next push.
func (q *byteQueue) pop(size int) []byte {
	data := q.buf[q.start:][:size:size]
	q.start += size
	if q.len() == 0 && cap(q.buf) > keptBytes {
		*q = byteQueue{base: q.base + uint64(q.start)}
	}
	return data
}
