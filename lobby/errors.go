package lobby

import "github.com/riposte-net/riposte/internal/matchmaking/wire"

// Why a request was refused. A refusal has its own words, and matches one of these in [errors.Is]. ErrFull and
// ErrPassword also match package transport's, so a game need not know whether the lobby or the host refused.
var (
	ErrInvalid     error = wire.CodeInvalid.Because("the request is malformed")
	ErrNotFound    error = wire.CodeNotFound.Because("there is no such match")
	ErrFull        error = wire.CodeFull.Because("the match is full")
	ErrPassword    error = wire.CodePassword.Because("the match needs a password")
	ErrForbidden   error = wire.CodeForbidden.Because("that is not allowed")
	ErrAccount     error = wire.CodeAccount.Because("the account was refused")
	ErrLimit       error = wire.CodeLimit.Because("too many requests")
	ErrReplaced    error = wire.CodeReplaced.Because("the match has a newer host")
	ErrEnded       error = wire.CodeEnded.Because("the match is over")
	ErrUnavailable error = wire.CodeUnavailable.Because("the lobby cannot answer now: try again")
)
