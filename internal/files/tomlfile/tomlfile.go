// Package tomlfile reads the TOML files that people write.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Decode returns an error that names the file and the line.
func Decode(path string, text []byte, into any) error {
	err := toml.Unmarshal(text, into)
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if lines := bytes.Split(text, []byte("\n")); line <= len(lines) && bytes.ContainsRune(lines[line-1], '\u00a0') {
			cause += ", on a line with a no-break space"
		}
		return fmt.Errorf(`%s:%d: %s (TOML in UTF-8 is expected, such as count = 8, word = "text" or path = 'C:\a')`,
			path, line, cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}

// CountKeys takes linear time, where the decoder's search for a repeated key does not.
func CountKeys(text []byte) (n int) {
	var count func(*unstable.Node)
	count = func(node *unstable.Node) {
		for ; node != nil; node = node.Next() {
			if node.Kind == unstable.Key {
				n++
			}
			count(node.Child())
		}
	}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		count(parser.Expression())
	}
	return n
}
