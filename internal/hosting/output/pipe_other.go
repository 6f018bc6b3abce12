//go:build !unix

package output

// SurviveClosedPipes does nothing, since only Unix kills a process for writing to one.
func SurviveClosedPipes() {}
