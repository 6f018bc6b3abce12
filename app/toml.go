package app

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// decodeTOML returns an error that names the file and the line.
func decodeTOML(path string, text []byte, into any) error {
	err := toml.Unmarshal(text, into)
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf(`%s:%d: %s (TOML in UTF-8 is expected, such as count = 8, word = "text" or path = 'C:\a')`,
			path, line, cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}
