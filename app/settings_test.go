package app_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/internal/testing/testgame"
)

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// settle returns a game's own flags as a settings file and some arguments leave them, with the file's folder as DIR.
func settle(t *testing.T, text string, args ...string) (string, error) {
	var flags struct {
		ScoreLimit int
		Round      time.Duration
		Motto      string
		Maps       []string `file:"or-name" aliases:"level"`
		Teams      bool
	}
	dir := t.TempDir()
	args = append([]string{"sim", "--players=1", "--duration=1ms", "--config",
		writeFile(t, filepath.Join(dir, "server.toml"), text)}, args...)
	program := app.Program[testgame.World, testgame.Input]{Game: testgame.New(), Flags: &flags}
	err := app.Run(t.Context(), program, args, new(bytes.Buffer), t.Output())
	return filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(flags), dir, "DIR")), err
}

func TestSettingsMeanTheSameHoweverTheyAreSaved(t *testing.T) {
	const plain = `# For Fridays.
score-limit = 7
round = "5m"
motto = "¡Olé!"
maps = ["yard", "mine/a,b.tmj"]
teams = true
listen = ":7777" # for serve, and nothing to sim
`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"plain":           plain,
		"byte-order mark": "\ufeff" + plain,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"other spellings": strings.NewReplacer("score-limit", "Score_Limit", "maps", "LEVEL").Replace(plain),
		"as in the flag":  strings.Replace(plain, `["yard", "mine/a,b.tmj"]`, `'yard,mine/a\,b.tmj'`, 1),
		"all in quotes":   strings.NewReplacer("= 7", `= "7"`, "true", `"Yes"`).Replace(plain),
	} {
		if got, err := settle(t, text); err != nil || got != "{7 5m0s ¡Olé! [yard DIR/mine/a,b.tmj] true}" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAReportThatTheSettingsNameIsWrittenBesideThem(t *testing.T) {
	settings := writeFile(t, filepath.Join(t.TempDir(), "sim.toml"), "report = 'run.html'")
	t.Chdir(t.TempDir())
	if _, err := run(t, "sim --players=1 --duration=1ms --config "+settings); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(settings), "run.html")); err != nil {
		t.Error(err)
	}
}

func TestFlagsWinOverTheSettingsFile(t *testing.T) {
	const text = "score-limit = 7\nmotto = 'hi'\nmaps = ['a', 'b']\nteams = true"
	got, err := settle(t, text, "--score-limit=0", "--maps=c.tmj", "--teams=false")
	if err != nil || got != "{0 0s hi [c.tmj] false}" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAMistakeInTheSettingsIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"teams = true\nmotto = hello":        "server.toml:2: ",
		`motto = "C:\maps"`:                  `path = 'C:\a'`,
		"motto = 'Ol\xe9'":                   "UTF-8",
		"score-limt = 7":                     `server.toml: unknown setting "score-limt"`,
		"config = 'other.toml'":              `unknown setting "config"`,
		"[server]\nteams = true":             `remove the heading or prefix "server"`,
		"score-limit = 1\nscore_limit = 2":   "are the same setting",
		"maps = 'a'\nlevel = 'b'":            "are the same setting",
		"score-limit = 7.5":                  `server.toml: score-limit: expected a valid 64 bit int but got "7.5"`,
		"score-limit = [1, 2]":               "one value, not a list",
		"round = 10":                         "missing unit",
		"motto = 1_000":                      "motto: it takes text",
		"net = 'loss=lots'":                  "server.toml: net: ",
		strings.Repeat("# padding\n", 30000): "over the limit of 256 kB",
	} {
		if _, err := settle(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestServeTakesItsSeatsPasswordAndKeyFromAFile(t *testing.T) {
	dir := t.TempDir()
	const text = "max-players = 1\npassword = 'swordfish'\nkey = 'server.key'"
	s := serve(t, "--config", writeFile(t, filepath.Join(dir, "server.toml"), text))
	for flags, want := range map[string]string{"--players 1": "password", "--players 2 --password swordfish": "1 of 1"} {
		if _, err := run(t, "bots --join "+s.addr+" "+flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "server.key")); err != nil {
		t.Error(err)
	}
}

func TestSettingsWithTooManyKeysOrAnInvisibleSpaceSaySo(t *testing.T) {
	for text, want := range map[string]string{
		"a = {" + strings.Repeat("b = 1,", 999) + "c = 1}": "has 1001 keys, and the limit is 1000",
		"seed = 1\nplayers =\u00a02":                       "no-break space",
	} {
		_, err := run(t, "sim --config "+writeFile(t, filepath.Join(t.TempDir(), "sim.toml"), text))
		wantError(t, err, want)
	}
}
