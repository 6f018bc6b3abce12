package inbox

import (
	"bytes"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

func TestKeepsCopiesOfTheOldestAndDropsTheRest(t *testing.T) {
	in := New(3)
	for round := range byte(4) {
		buf := []byte{0}
		for i := range byte(5) {
			buf[0] = 10*round + i
			in.Put(transport.Packet{Data: buf})
		}
		var got []byte
		in.Drain(func(p transport.Packet) { got = append(got, p.Data...) })
		if want := []byte{10 * round, 10*round + 1, 10*round + 2}; !bytes.Equal(got, want) {
			t.Fatalf("round %d: drained %v, want %v", round, got, want)
		}
		if len(in.Ready()) != 0 {
			t.Fatal("an empty inbox is ready")
		}
	}
}
