package text

import (
	"strings"
	"unicode"
)

// Cut returns as many whole characters from the start of some text as fit in limit bytes. A character is what a reader
// sees as one: a letter with its accents, a syllable, a flag or a joined emoji.
//
// The rules are those of Unicode's grapheme clusters (UAX #29) that need no tables of their own, since every browser
// would have to download those.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end, previous, halfFlag := 0, rune(0), false
	for i, r := range s {
		if i > limit {
			break
		}
		endsFlag := halfFlag && isFlagLetter(r)
		if !endsFlag && !extends(r) && !joins(previous, r) {
			end = i
		}
		previous, halfFlag = r, isFlagLetter(r) && !endsFlag
	}
	return s[:end]
}

const nonJoiner, joiner = '\u200c', '\u200d'

func isFlagLetter(r rune) bool { return 0x1f1e6 <= r && r <= 0x1f1ff }

// extends reports whether a code point belongs to whatever is before it.
func extends(r rune) bool {
	return unicode.IsMark(r) || unicode.Is(extenders, r) // variation selectors and keycaps are marks
}

var extenders = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0e33, Hi: 0x0eb3, Stride: 0x80}, // the vowel am, in Thai and in Lao
		{Lo: 0x1160, Hi: 0x11ff, Stride: 1},    // Hangul vowels and final consonants
		{Lo: nonJoiner, Hi: joiner, Stride: 1},
		{Lo: 0xd7b0, Hi: 0xd7ff, Stride: 1}, // more of Hangul's
		{Lo: 0xff9e, Hi: 0xff9f, Stride: 1}, // the voicing of half-width katakana
	},
	R32: []unicode.Range32{
		{Lo: 0x1f3fb, Hi: 0x1f3ff, Stride: 1}, // skin tones
		{Lo: 0xe0020, Hi: 0xe007f, Stride: 1}, // tags, which spell the flag of a region
	},
}

// viramas make one shape of two consonants, in Devanagari, Bengali, Gujarati, Odia, Telugu, Malayalam, Burmese and Khmer.
const viramas = "\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d\u1039\u17d2"

// joins reports whether one code point holds on to the next.
func joins(previous, r rune) bool {
	switch {
	case r <= unicode.MaxASCII:
		return previous == '\r' && r == '\n'
	case 0x1100 <= previous && previous <= 0x115f || 0xa960 <= previous && previous <= 0xa97f: // Hangul first consonants
		return unicode.Is(unicode.Hangul, r)
	case strings.ContainsRune(viramas, previous):
		return unicode.IsLetter(r)
	}
	return previous == joiner
}
