package ripostetest

// NoChores leaves a match on the plain code. Fitting a better one takes longer than playing a short match.
func NoChores() Option { return func(s *settings) error { s.idle = true; return nil } }
