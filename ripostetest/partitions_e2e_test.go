//go:build e2e

package ripostetest_test

import "testing"

func TestAThousandStorms(t *testing.T) {
	if testing.Short() {
		t.Skip("the plain tests run the first hundred")
	}
	weather(t, 1000)
}
