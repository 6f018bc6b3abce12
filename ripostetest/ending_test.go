package ripostetest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/riposte-net/riposte/ripostetest"
)

// forgiving keeps a match's failure, and lets the test go on.
type forgiving struct {
	*testing.T
	failure string
}

func (f *forgiving) Fatalf(format string, args ...any) { f.failure = fmt.Sprintf(format, args...) }

func TestTimePassesAfterTheMatchHasEnded(t *testing.T) {
	for name, end := range map[string]func(*authority){
		"Abort":    func(a *authority) { a.Abort("broken") },
		"Close":    func(a *authority) { a.Close("over") },
		"Resign":   func(a *authority) { a.Resign() },
		"HandOver": func(a *authority) { a.HandOver() },
	} {
		f := &forgiving{T: t}
		m := ripostetest.NewMatch(f, ledgerGame(60))
		end(m.Authority())
		m.Run(time.Second)
		m.RunUntil(time.Minute, func() bool { return m.Client(0).Err() != nil })
		if f.failure != "" || m.Converged() == nil {
			t.Errorf("%s: the failure is %q, or the match converged with nobody in it", name, f.failure)
		}
		m.Join()
		if f.failure == "" {
			t.Errorf("%s: a player could still join", name)
		}
	}
}
