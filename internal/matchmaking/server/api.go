package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
)

// api serves JSON, within the limits and to the origins that the operator trusts.
func (s *Server) api(answer func(*http.Request, *quota) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.trusts(r) {
			s.refuse(w, refuseOrigin(r))
			return
		}
		var body any
		a, err := s.limiter.admit(clientAddr(r))
		if err == nil {
			body, err = answer(r, a)
		}
		if err != nil {
			s.refuse(w, err)
			return
		}
		writeJSON(w, http.StatusOK, body)
	}
}

func (s *Server) describe(*http.Request, *quota) (any, error) {
	return map[string]any{"key": s.key}, nil
}

func (s *Server) list(r *http.Request, _ *quota) (any, error) {
	f, err := readFilter(r.URL.Query())
	if err != nil {
		return nil, err
	}
	return s.matches.list(r.Context(), f)
}

func (s *Server) find(r *http.Request, a *quota) (any, error) {
	return s.lookUp(r, a, r.PathValue("id"))
}

func (s *Server) lookUp(r *http.Request, a *quota, code string) (match lobby.Match, err error) {
	err = a.guess(func() error {
		match, err = s.matches.find(r.Context(), code)
		return err
	})
	return match, err
}

func readFilter(query url.Values) (lobby.Filter, error) {
	free, badFree := strconv.Atoi(cmp.Or(query.Get("free"), "0"))
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), "0"))
	if badFree != nil || badLimit != nil {
		return lobby.Filter{}, wire.CodeInvalid.Because("free and limit must be whole numbers")
	}
	return lobby.Filter{
		Game: query.Get("game"), Version: query.Get("version"), Mode: query.Get("mode"), Map: query.Get("map"),
		Region: query.Get("region"), Free: free, Limit: limit, After: query.Get("after"),
	}, nil
}

// refusal returns what a client is told of an error. A store's failures are for the log alone.
func (s *Server) refusal(err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return s.counts.refused(refusal)
	}
	s.config.Log.Warn("request failed", "cause", err)
	return s.counts.refused(wire.CodeUnavailable.Because("%v", lobby.ErrUnavailable))
}

var statuses = map[wire.Code]int{
	wire.CodeInvalid: http.StatusBadRequest, wire.CodeForbidden: http.StatusForbidden,
	wire.CodeNotFound: http.StatusNotFound, wire.CodeLimit: http.StatusTooManyRequests,
}

func status(r *wire.Refusal) int { return cmp.Or(statuses[r.Code], http.StatusServiceUnavailable) }

func (s *Server) refuse(w http.ResponseWriter, err error) {
	refusal := s.refusal(err)
	writeJSON(w, status(refusal), map[string]any{"error": refusal})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
