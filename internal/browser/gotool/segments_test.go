package gotool

import "testing"

const header, custom = "\x00asm\x01\x00\x00\x00", "\x00\x02\x01x"

// It has "c" at 5, and "ab" at 1.
const pieces = "\x0b\x0e\x02" + "\x00\x41\x05\x0b\x01c" + "\x00\x41\x01\x0b\x02ab"

func TestSegmentsAreJoinedAndTheRestIsKept(t *testing.T) {
	const whole = "\x0b\x0c\x01" + "\x00\x41\x00\x0b\x06\x00ab\x00\x00c"
	if got := string(joinSegments([]byte(header + custom + pieces + custom))); got != header+custom+whole+custom {
		t.Errorf("got %q", got)
	}
}

func TestAnUnexpectedModuleIsLeftAlone(t *testing.T) {
	modules := []string{
		header + "\x0c\x01\x02" + pieces,                 // its segments are counted elsewhere
		header + "\x0b\x04\x01\x01\x01a",                 // a passive segment
		header + "\x0b\x08\x01\x00\x41\xff\x01\x0b\x01a", // mostly zeros
	}
	for n := range len(header + pieces) {
		modules = append(modules, (header + pieces)[:n])
	}
	for _, module := range modules {
		if got := string(joinSegments([]byte(module))); got != module {
			t.Errorf("%q became %q", module, got)
		}
	}
}
