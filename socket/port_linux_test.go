//go:build !portable

package socket

import (
	"testing"
	"time"
)

func TestATickAllocatesNothing(t *testing.T) {
	for _, bind := range []string{"127.0.0.1:0", ":0"} {
		if n := testing.AllocsPerRun(20, echoes(t, bind, 100)); n != 0 {
			t.Errorf("bound to %s, a tick allocates %v times", bind, n)
		}
	}
}

func TestPacketsCarryTheirArrivalNotTheirDrain(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	client, addr := dial(t, "127.0.0.1", server)
	// The kernel turns stamping on a moment after the first socket asks for it.
	for range 1000 {
		send(t, client, addr, "early")
		time.Sleep(5 * time.Millisecond)
		drained := time.Now()
		if await(t, server, 1)[0].At.Before(drained) {
			return
		}
	}
	t.Fatal("every packet was stamped when it was drained")
}
