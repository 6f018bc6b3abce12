package cli

import (
	"errors"
	"fmt"
	"time"
)

type usageError struct{ error }

// Usagef returns the error for a mistake in a command's arguments.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// ExitStatus returns 2 after an error of Usagef, 1 after any other, and 0 after none.
func ExitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		return 2
	}
	return 1
}

// InRange returns an error of usage unless a flag's value is from lo to hi.
func InRange(flag string, value, lo, hi int) error {
	if value < lo || value > hi {
		return Usagef("%s must be from %d to %d, not %d", flag, lo, hi, value)
	}
	return nil
}

// Positive returns an error of usage unless a flag's length of time is above zero.
func Positive(flag string, d time.Duration) error {
	if d <= 0 {
		return Usagef("%s must be a length of time such as 30s, not %v", flag, d)
	}
	return nil
}
