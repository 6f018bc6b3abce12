package netsim

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readText returns a file as UTF-8, without a byte order mark, and with \n at the ends of its lines.
func readText(name string, open opener) (string, error) {
	file, err := open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxTraceBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxTraceBytes {
		return "", fmt.Errorf("larger than %d MiB: cut the trace short, since it loops", maxTraceBytes>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || strings.ContainsRune(text, 0) {
		return "", errors.New("not a text file: unpack it, or save it as CSV in UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// contentLines yields the lines with their numbers, leaving out comments and those with only spaces and separators.
// A comment has a space after its #, unlike a spreadsheet's #N/A.
func contentLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			content := strings.Trim(line, " \t\n,;|\"")
			isComment := content == "#" || strings.HasPrefix(content, "# ")
			if content != "" && !isComment && !yield(number, strings.Trim(line, " \n")) {
				return
			}
		}
	}
}
