// Package text cuts what people type between characters, and makes it safe to show on one line.
package text

import (
	"strings"
	"unicode"
)

// Printable returns up to limit bytes from the start of some text, as one line with no space at its ends. It drops only
// what is not UTF-8 and what could steer a terminal or turn the text around it, so characters that are newer than Go's
// tables stay.
func Printable(s string, limit int) string {
	const byteOrderMark = '\ufeff'
	s = strings.Map(func(r rune) rune {
		switch {
		case Disruptive(r) && unicode.IsSpace(r) && r != '\r': // so that CR LF makes one space
			return ' '
		case Disruptive(r) || unicode.Is(unicode.Bidi_Control, r) || r == byteOrderMark:
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, ""))
	return strings.TrimSpace(Cut(strings.TrimSpace(s), limit))
}

// Blank puts a space for each code point that is [Disruptive], and leaves the rest of the text as it is.
func Blank(s string) string {
	return strings.Map(func(r rune) rune {
		if Disruptive(r) {
			return ' '
		}
		return r
	}, s)
}

// Disruptive reports whether a code point could break a line, steer a terminal or reverse the text after it.
func Disruptive(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}
