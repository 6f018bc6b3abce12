package mapfile

import (
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

// smallPMS is a map of one icy triangle, with one active spawn point and one that is not.
func smallPMS(t testing.TB) (b []byte) {
	vertex := func(x, y float32) []any {
		return []any{[4]float32{x, y}, [4]byte{1, 2, 3, 4}, [2]float32{}}
	}
	for _, part := range slices.Concat(
		[]any{int32(pmsVersion), [39]byte{4, 'C', 'a', 'f', 0xE9, '?'}, [25 + 8]byte{}, int32(77), [8]byte{}},
		[]any{int32(1)}, vertex(-90, 0), vertex(90, 0), vertex(0, 50), []any{[9]float32{}, arena.Ice},
		[]any{int32(100), int32(0), [2]uint16{1, 1}, [3]int32{}},
		[]any{int32(2), [4]int32{1, 5, -30, 1}, [4]int32{0, 9, -9, 0}, int32(1), [112]byte{}},
	) {
		var err error
		b, err = binary.Append(b, binary.LittleEndian, part)
		if err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func TestPMSIsReadInEitherLetterCaseDespiteTrailingBytes(t *testing.T) {
	f := mustParse(t, "SMALL.PMS", string(smallPMS(t))+"left over")
	if f.Name != "Café" || f.JetFuel != 77 || f.Counts != (Counts{Polygons: 1, SpawnCount: 2, Waypoints: 1}) {
		t.Errorf("got %q with fuel %d and %+v", f.Name, f.JetFuel, f.Counts)
	}
	if got := f.Triangles[0]; got.Kind != arena.Ice || got.Colors[2] != (color.NRGBA{R: 3, G: 2, B: 1, A: 4}) {
		t.Errorf("the triangle is %v", got)
	}
	if want := []arena.Spawn{{Pos: geom.V2(5, -30), Kind: arena.Team1}}; !slices.Equal(f.Starts, want) {
		t.Errorf("the starts are %v, want %v", f.Starts, want)
	}
}

func TestPMSCutOffAnywhereSaysSo(t *testing.T) {
	whole := smallPMS(t)
	for n := range whole {
		if _, err := Parse("a.pms", whole[:n]); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("%d of %d bytes: got %v", n, len(whole), err)
		}
	}
}

func TestPMSWithAnImpossibleCountIsRefused(t *testing.T) {
	for _, count := range []uint32{5001, 1 << 31} {
		b := smallPMS(t)
		binary.LittleEndian.PutUint32(b[88:], count)
		if _, err := Parse("a.pms", b); err == nil || !strings.Contains(err.Error(), "at most 5000") {
			t.Errorf("%d triangles: got %v", count, err)
		}
	}
}

func TestSoldatMapsHaveTheExpectedCounts(t *testing.T) {
	dir := realdata.Dir(t, "soldat-maps")
	table, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		f, err := Load(filepath.Join(dir, row[0]))
		if err != nil {
			t.Error(err)
			continue
		}
		for column, got := range map[string]int{
			"jet_fuel": f.JetFuel, "polygons": f.Polygons, "spawns": f.SpawnCount, "waypoints": f.Waypoints,
		} {
			if want := row[slices.Index(rows[0], column)]; fmt.Sprint(got) != want {
				t.Errorf("%s: %s is %d, want %s", row[0], column, got, want)
			}
		}
	}
}

func FuzzPMS(f *testing.F) {
	f.Add(smallPMS(f))
	f.Fuzz(func(t *testing.T, data []byte) { playableOrRefused(t, "fuzz.pms", data) })
}
