package riposte

import "github.com/riposte-net/riposte/internal/replica"

// Model returns the model that the authority has adopted, or nil, so that a test can act during a switch.
func (a *Authority[W, I]) Model() *replica.Model { return a.tuner.model }
