//go:build linux

package trial

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/riposte-net/riposte/bench/internal/peer"
)

// peerVariable names the library of a process that is one end of a trial.
const peerVariable = "RIPOSTE_BENCH_PEER"

var roles = map[string]func(peer.Library, childArgs){
	"server":   runServer,
	"clients":  runClients,
	"receiver": runReceiver,
	"sender":   runSender,
}

// Child never returns in a process that a trial started, and does nothing in any other. Call it first.
func Child() {
	library, ok := peer.Libraries[os.Getenv(peerVariable)]
	if !ok {
		return
	}
	var o childArgs
	if len(os.Args) != 2+len(o.numbers()) || roles[os.Args[1]] == nil {
		check(fmt.Errorf("not started by a trial: unset %s", peerVariable))
	}
	for i, n := range o.numbers() {
		var err error
		*n, err = strconv.Atoi(os.Args[2+i])
		check(err)
	}
	roles[os.Args[1]](library, o)
}

// check ends a child at its first error, on whichever goroutine that is.
func check(err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Getenv(peerVariable), err)
		os.Exit(1)
	}
}

// say prints a line for the parent.
func say(line any) { check(json.NewEncoder(os.Stdout).Encode(line)) }

// listening is a server's first line.
type listening struct{ Port int }

func (o *childArgs) address() string { return "127.0.0.1:" + strconv.Itoa(o.port) }

// clock reads the time that all processes share.
func clock() time.Duration {
	var now unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return time.Duration(now.Nano())
}
