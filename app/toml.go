package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readTOML decodes a file of at most limit bytes, in UTF-8 or with a byte-order mark. A key that a struct has no field
// for is an error.
func readTOML(path string, limit int64, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if err != nil {
		return err
	}
	if int64(len(text)) > limit {
		return fmt.Errorf("%s is over the limit of %d kB", path, limit>>10)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: unknown key %.60q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf(`%s:%d: %s (TOML in UTF-8 is expected, such as count = 8, word = "text" or path = 'C:\a')`,
			path, line, cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}
