package runner

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanic is what every PanicError wraps.
var ErrPanic = errors.New("panic")

// A PanicError is a panic in a game's rules, or in anything else that was run for its match.
type PanicError struct {
	Value any
	Stack []byte
}

// Error returns the value and the stack, as an uncaught panic prints them.
func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v\n\n%s", e.Value, e.Stack) }

func (e *PanicError) Unwrap() error { return ErrPanic }

// Recover calls f, and turns its panic into a [*PanicError].
func Recover(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return f()
}
