package widget

import (
	"slices"
	"testing"
)

func TestWrapBreaksAtSpacesAndNeverInsideACharacter(t *testing.T) {
	for text, want := range map[string][]string{
		"":            {""},
		"five5":       {"five5"},
		"five5 six":   {"five5", "six"},
		"go to a map": {"go to", "a map"},
		"ééééééé…":    {"ééééé", "éé…"},
	} {
		if got := Wrap(text, 5); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAFieldTakesOnlyWhatIsPrintableAndFits(t *testing.T) {
	f := Field{Limit: 6}
	f.Type("\b\ba\n\x1b\u202eé\b界界b")
	if f.Text != "a界b" {
		t.Errorf("the field holds %q", f.Text)
	}
}
