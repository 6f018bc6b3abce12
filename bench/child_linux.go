package main

import "github.com/riposte-net/riposte/bench/internal/trial"

// A trial starts this program, or its tests, again as each of its ends.
func becomeChild() { trial.Child() }
