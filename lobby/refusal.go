package lobby

import (
	"fmt"

	"github.com/riposte-net/riposte/transport"
)

// A Refusal is why a request failed. With [errors.Is] it matches any other that has its code.
type Refusal struct {
	Code string `json:"code"`
	// Text is for people.
	Text string `json:"text"`
}

// The kinds of refusal.
var (
	ErrInvalid      = &Refusal{"invalid", "the request is malformed"}
	ErrNotFound     = &Refusal{"not-found", "there is no such match"}
	ErrFull         = &Refusal{"full", "the match is full"}
	ErrPassword     = &Refusal{"password", "the match needs a password"}
	ErrForbidden    = &Refusal{"forbidden", "that is not allowed"}
	ErrAccount      = &Refusal{"account", "the account was refused"}
	ErrLimit        = &Refusal{"limit", "too many requests"}
	ErrHostAlive    = &Refusal{"host-alive", "the match's host is not lost"}
	ErrNotSuccessor = &Refusal{"not-successor", "the host has not named this player as a successor"}
	ErrReplaced     = &Refusal{"replaced", "the match has a newer host"}
	ErrEnded        = &Refusal{"ended", "the match is over"}
	ErrUnavailable  = &Refusal{"unavailable", "the lobby cannot answer now: try again"}
)

func (r *Refusal) Error() string { return r.Text }

// Is reports whether target is a refusal of the same kind. ErrFull and ErrPassword also match package transport's, so a
// game need not know whether the lobby or the host refused.
func (r *Refusal) Is(target error) bool {
	other, ok := target.(*Refusal)
	return ok && other.Code == r.Code || target == transport.ErrFull && r.Code == ErrFull.Code ||
		target == transport.ErrPassword && r.Code == ErrPassword.Code
}

// Because returns a refusal of the same kind in other words.
func (r *Refusal) Because(format string, args ...any) *Refusal {
	return &Refusal{r.Code, fmt.Sprintf(format, args...)}
}
