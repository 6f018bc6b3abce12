package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/riposte-net/riposte/internal/text"
)

var characters = []string{
	"a", "é", "e\u0301\u0323", "小", "🦊", "\U0001FAE9", "👍🏽", "❤\ufe0f", "1\ufe0f\u20e3", "🇳🇿", "🇧🇷",
	"👩🏽\u200d🚀", "👨\u200d👩\u200d👧\u200d👦", "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
	"한", "\u1112\u1161\u11ab", "क्षि", "น้ำ", "ｶﾞ", "ی\u200c",
}

func TestCutFallsBetweenCharacters(t *testing.T) {
	for _, first := range characters {
		for _, second := range characters {
			both := first + second
			for limit := range len(both) + 1 {
				want := ""
				if limit == len(both) {
					want = both
				} else if limit >= len(first) {
					want = first
				}
				if got := text.Cut(both, limit); got != want {
					t.Fatalf("%+q in %d bytes is %+q, want %+q", both, limit, got, want)
				}
			}
		}
	}
}

func TestPrintableDropsOnlyWhatDisturbsALine(t *testing.T) {
	all := strings.Join(characters, "") + "\u3000\ue000."
	for typed, want := range map[string]string{
		all:                              all,
		"\ufeff Ann\r\n":                 "Ann",
		"one\r\ntwo\tthree\u2028four":    "one two three four",
		"\x1b[2J\x00\u009bbell\a":        "[2Jbell",
		"\u202eevil\u2066\u200f\xff\xc3": "evil",
	} {
		if got := text.Printable(typed, 512); got != want {
			t.Errorf("%+q became %+q, want %+q", typed, got, want)
		}
	}
}

func FuzzPrintable(f *testing.F) {
	f.Add(strings.Join(characters, " \n"), uint8(40))
	f.Fuzz(func(t *testing.T, typed string, limit uint8) {
		got := text.Printable(typed, int(limit))
		if len(got) > int(limit) || !utf8.ValidString(got) || strings.ContainsFunc(got, text.Disruptive) ||
			text.Printable(got, int(limit)) != got {
			t.Fatalf("%+q in %d bytes became %+q", typed, limit, got)
		}
	})
}
