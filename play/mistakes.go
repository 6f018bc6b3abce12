package play

import (
	"fmt"
	"log"

	"github.com/riposte-net/riposte/internal/output"
)

// A mistakeLog takes the place of a missing Report. It writes to the standard logger, for which no tick or frame waits.
type mistakeLog struct{ *output.Queue }

func newMistakeLog() mistakeLog {
	return mistakeLog{output.NewQueue(standardLogger{}, func(lines int) {
		log.Printf("riposte: %d more mistakes in the rules were dropped, since the log was not being read", lines)
	})}
}

func (l mistakeLog) report(err error) { fmt.Fprintln(l, "riposte: mistake in the rules:", err) }

type standardLogger struct{}

func (standardLogger) Write(line []byte) (int, error) { return len(line), log.Output(1, string(line)) }
