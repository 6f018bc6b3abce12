package play

import (
	"fmt"
	"runtime/debug"
)

// A PanicError is a panic in a game's rules, or in anything else that a [Host] ran for its match.
type PanicError struct {
	Value any
	Stack []byte
}

// Error returns the value and the stack, as an uncaught panic prints them.
func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v\n\n%s", e.Value, e.Stack) }

// Guard calls f, and turns its panic into a [*PanicError].
func Guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return f()
}
