package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPlayerIsTheSameAfterARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "there")
	first, err := Open(dir)
	if err == nil {
		err = first.Remember("Zoë")
	}
	if err != nil {
		t.Fatal(err)
	}
	second, err := Open(dir)
	if err != nil || second.Key.Public() != first.Key.Public() || second.Name != "Zoë" {
		t.Fatalf("%v came back as %v, %v", first, second, err)
	}
	if other, err := Open(t.TempDir()); err != nil || other.Key.Public() == first.Key.Public() {
		t.Errorf("another folder gave %v, %v", other, err)
	}
}

// Players have files like these. Add cases, and change none.
func TestFilesOfTheFirstReleaseAreRead(t *testing.T) {
	const key = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"
	for _, around := range [][2]string{{"", "\n"}, {"", ""}, {"\ufeff", "\r\n"}} {
		p, err := Open(folderWith(t, map[string]string{
			"player.key": around[0] + key + around[1],
			"name.txt":   around[0] + "Ann" + around[1],
		}))
		if err != nil {
			t.Fatalf("%q: %v", around, err)
		}
		if text, _ := p.Key.MarshalText(); string(text) != key || p.Name != "Ann" {
			t.Errorf("%q: read %s and %q", around, text, p.Name)
		}
	}
}

func TestDamagedKeyIsNamedAndLeftAlone(t *testing.T) {
	for _, text := range []string{"", "AAECAwQF\n", strings.Repeat("A", 1<<20)} {
		dir := folderWith(t, map[string]string{keyFile: text})
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "player.key holds no key") {
			t.Errorf("%.20q: %v", text, err)
		}
		if after, _ := os.ReadFile(filepath.Join(dir, keyFile)); string(after) != text {
			t.Errorf("%.20q was rewritten", text)
		}
	}
}
