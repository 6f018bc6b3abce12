package shape

import (
	"reflect"
	"strings"
	"unicode"
)

// FieldName returns what the page calls a field, and whether it crosses at all. The first word goes into lower case:
// Pos is pos, HP is hp, IDs is ids, and URLPath is urlPath.
func FieldName(name, tag string) (string, bool) {
	letters, capitals := []rune(name), 0
	for capitals < len(letters) && unicode.IsUpper(letters[capitals]) {
		capitals++
	}
	if capitals == 0 || reflect.StructTag(tag).Get("bridge") == "-" {
		return "", false
	}
	if rest := letters[capitals:]; capitals > 1 && len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s" {
		capitals-- // the last one starts the next word
	}
	return strings.ToLower(string(letters[:capitals])) + string(letters[capitals:]), true
}
