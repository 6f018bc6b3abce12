package main

import (
	"strings"
	"unicode"
)

// The limits on text, in bytes.
const (
	maxName = 24
	maxLine = 500
)

// plain drops whatever could steer a terminal or fake a line: escapes, line breaks, changes of direction.
func plain(text []byte) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(string(text), ""))
}
