package mapfile

import (
	"encoding/hex"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
)

// properties are the custom properties of a Tiled map, layer or object. A value is read from its text, so it does not
// matter which type the author gave the property.
type properties []struct {
	Name  string
	Value any
}

var separators = strings.NewReplacer("-", "_", " ", "_")

// keyword gives one spelling to a class or a property's name, however it was typed.
func keyword(s string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(s))) }

// text returns a property's value, or "" if it is not set.
func (ps properties) text(name string) string {
	for _, p := range ps {
		if keyword(p.Name) == name && p.Value != nil {
			return strings.TrimSpace(fmt.Sprint(p.Value))
		}
	}
	return ""
}

// integer stores the property in dst, if it is set.
func (ps properties) integer(name string, dst *int, lo, hi int) error {
	text := ps.text(name)
	if text == "" {
		return nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < lo || n > hi {
		return fmt.Errorf("property %s is %.40q: use a whole number from %d to %d", name, text, lo, hi)
	}
	*dst = n
	return nil
}

// team stores the property "team" in dst, if it is set.
func (ps properties) team(dst *int) error {
	if i := slices.Index([]string{"red", "blue"}, keyword(ps.text("team"))); i >= 0 {
		*dst = i + 1
		return nil
	}
	if err := ps.integer("team", dst, 0, 4); err != nil {
		return fmt.Errorf("%w, or red or blue", err)
	}
	return nil
}

// color stores the property in dst, if it is set.
func (ps properties) color(name string, dst *color.NRGBA) error {
	text := ps.text(name)
	if text == "" {
		return nil
	}
	c, ok := parseColor(text)
	if !ok {
		return fmt.Errorf("property %s is %.40q: use a colour, written #RRGGBB or #AARRGGBB", name, text)
	}
	*dst = c
	return nil
}

func parseColor(text string) (color.NRGBA, bool) {
	b, err := hex.DecodeString(strings.TrimPrefix(text, "#"))
	if len(b) == 3 {
		b = append([]byte{255}, b...)
	}
	if err != nil || len(b) != 4 {
		return color.NRGBA{}, false
	}
	return color.NRGBA{A: b[0], R: b[1], G: b[2], B: b[3]}, true
}
