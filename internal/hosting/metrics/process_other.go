//go:build !linux

package metrics

// Process writes nothing, since its figures come from Linux's /proc.
func Process(*Page) {}
