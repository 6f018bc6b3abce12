package transport

import (
	"errors"
)

// Why a message was not sent.
var (
	ErrTooLarge = errors.New("too large")
	ErrBusy     = errors.New("the send queue is full: try again after a flush")
)

// Why a connection ended, or never began.
var (
	ErrTimeout   = errors.New("timed out")
	ErrClosed    = errors.New("connection closed")
	ErrServerKey = errors.New("the server's key is not the expected one")
)

// The reasons of a [Refusal].
var (
	ErrFull     = errors.New("the server is full")
	ErrVersion  = errors.New("the server runs another version")
	ErrPassword = errors.New("wrong password")
	ErrRefused  = errors.New("refused")
)

// Refusal is a server's answer to a client that it will not take. It matches its Reason and ErrRefused in errors.Is.
type Refusal struct {
	// Reason is ErrFull, ErrVersion, ErrPassword or ErrRefused.
	Reason error
	// Detail is text for the player, and replaces the Reason's own. The client gets the first 512 bytes.
	Detail string
}

// Error returns text such as "refused: the match is full (16 of 16)".
func (r *Refusal) Error() string {
	switch {
	case r.Detail != "":
		return "refused: " + r.Detail
	case r.Reason == nil || errors.Is(r.Reason, ErrRefused):
		return "refused"
	}
	return "refused: " + r.Reason.Error()
}

// Is reports whether target is the Reason or ErrRefused.
func (r *Refusal) Is(target error) bool { return target == ErrRefused || errors.Is(r.Reason, target) }

// Closed is the error of a connection that one end closed. It matches ErrClosed in errors.Is.
type Closed struct {
	// Reason is the text given to Close. The peer gets the first 512 bytes.
	Reason string
	ByPeer bool
	// Incomplete is set if the peer gave up on reliable messages that it had queued.
	Incomplete bool
}

// Error returns text such as "closed by the peer: kicked".
func (c *Closed) Error() string {
	text := "closed"
	if c.ByPeer {
		text = "closed by the peer"
	}
	if c.Incomplete {
		text += " before all its messages came"
	}
	if c.Reason != "" {
		text += ": " + c.Reason
	}
	return text
}

// Unwrap returns ErrClosed.
func (c *Closed) Unwrap() error { return ErrClosed }
