//go:build linux && e2e

package main

import "testing"

func TestENetRunsBesideTheOthers(t *testing.T) {
	checkTransport(t, "enet", "floor", "kcp", "quic", "riposte")
	checkLatency(t, "enet", "kcp", "kcp_fec", "quic", "riposte")
}
