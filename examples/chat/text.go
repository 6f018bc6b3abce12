package main

import "github.com/riposte-net/riposte"

// The limits on text, in bytes.
const (
	maxName = 24
	maxLine = 500
)

// plain drops whatever could steer a terminal or fake a line: escapes, line breaks, changes of direction.
func plain(text []byte) string { return riposte.Printable(string(text), len(text)) }
