package netsim

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxTitleLines = 20
	maxSendTime   = 200 * 365 * 24 * time.Hour // room for Unix times
)

// columns is the layout of a round-trip trace.
type columns struct {
	separator              rune
	send, roundTrip, count int
	headerLine             int // zero without a header
	buffer                 *bufio.Reader
}

// findColumns looks for the header, which may follow a title. Without one, there are two columns, and the first line
// decides the separator.
func findColumns(text string) columns {
	plain := columns{send: 0, roundTrip: 1, count: 2, buffer: bufio.NewReader(nil)}
	seen := 0
	for number, line := range contentLines(text) {
		c := columns{separator: separatorOf(line), headerLine: number, buffer: plain.buffer}
		names := c.split(strings.ToLower(line))
		for i, name := range names {
			names[i] = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "")
		}
		c.send, c.roundTrip, c.count = slices.Index(names, "sendms"), slices.Index(names, "rttms"), len(names)
		if c.send >= 0 && c.roundTrip >= 0 {
			return c
		}
		seen++
		if seen == 1 {
			plain.separator = c.separator
		} else if seen > maxTitleLines {
			break
		}
	}
	return plain
}

func separatorOf(line string) rune {
	for _, r := range "\t;|," {
		if strings.ContainsRune(line, r) {
			return r
		}
	}
	return ' '
}

// split returns nil if the line's quotes are broken. Each line is parsed alone, so that a stray quote is reported
// where it is.
func (c columns) split(line string) []string {
	if c.separator == ' ' {
		return strings.Fields(line)
	}
	c.buffer.Reset(strings.NewReader(line))
	r := csv.NewReader(c.buffer)
	r.Comma, r.TrimLeadingSpace = c.separator, c.separator != '\t'
	fields, err := r.Read()
	if err != nil {
		return nil
	}
	return fields
}

func (c columns) read(line string) (sent, roundTrip time.Duration, err error) {
	fields := c.split(line)
	if len(fields) <= max(c.send, c.roundTrip) || strings.Join(fields[min(c.count, len(fields)):], "") != "" {
		return 0, 0, fmt.Errorf("%.40q is not a row of %d values: want the columns send_ms,rtt_ms, or for a capacity "+
			"trace a name that ends in .down", line, c.count)
	}
	sent, ok := c.number(fields[c.send], maxSendTime)
	if !ok {
		return 0, 0, fmt.Errorf("send_ms is %.40q: want plain milliseconds, under the header send_ms,rtt_ms",
			fields[c.send])
	}
	roundTrip, ok = c.number(fields[c.roundTrip], 2*maxDelay)
	if !ok {
		return 0, 0, fmt.Errorf("rtt_ms is %.40q: want plain milliseconds from 0 to %d, or leave the row out",
			fields[c.roundTrip], 2*maxDelay.Milliseconds())
	}
	return sent, roundTrip, nil
}

// number takes a decimal comma too, unless it could be a thousands separator. Semicolons are the mark of a locale in
// which a point could be one.
func (c columns) number(field string, limit time.Duration) (time.Duration, bool) {
	field = strings.TrimSpace(field)
	if i := len(field) - len(",000"); i > 0 && (field[i] == ',' || field[i] == '.' && c.separator == ';') {
		return 0, false
	}
	return millis(strings.Replace(field, ",", ".", 1), limit)
}
