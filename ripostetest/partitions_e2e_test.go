//go:build e2e

package ripostetest_test

func init() { storms = 1000 }
