//go:build !linux

package main

// The benchmarks on real sockets, which start child processes, need Linux.
func becomeChild() {}
