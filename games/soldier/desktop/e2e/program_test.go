//go:build e2e && linux

package e2e

import (
	"image"
	"image/color"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jezek/xgb/xproto"
)

const pit = "../../client/testdata/pit.tmj"

var programs string // a folder

func built(name string) string { return filepath.Join(programs, name) }

func TestMain(m *testing.M) {
	var err error
	programs, err = os.MkdirTemp("", "desktop")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-buildvcs=false", "-o", programs, "..", "./testdata/card",
		"github.com/riposte-net/riposte/games/soldier")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("build: %v\n%s", err, out)
	}
	m.Run()
}

// A program is a run of the desktop client, the test card or the server.
type program struct {
	*desk
	cmd    *exec.Cmd
	output *transcript
	window xproto.Window
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// command returns the program with the desk's home, and with no sound card until the test plugs one in.
func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), built("desktop"), args...)
	cmd.Env = append(os.Environ(), "ALSA_CONFIG_PATH="+filepath.Join(d.home, "alsa.conf"))
	cmd.Args = append(cmd.Args, "--profile", filepath.Join(d.home, "profile"))
	return cmd
}

// launch starts a command, which the test's context must end.
func (d *desk) launch(cmd *exec.Cmd) *program {
	d.t.Helper()
	p := &program{desk: d, cmd: cmd, output: new(transcript)}
	p.cmd.Stdout, p.cmd.Stderr = p.output, p.output
	d.must(p.cmd.Start())
	d.t.Cleanup(func() {
		_ = p.cmd.Wait()
		d.t.Logf("%v:\n%s", cmd, p.output)
	})
	return p
}

// start launches a program with a window, waits for that, and gives it the keyboard.
func (d *desk) start(cmd *exec.Cmd) *program {
	d.t.Helper()
	p := d.launch(cmd)
	until(d.t, "a window", func() bool {
		out, _ := exec.Command("xdotool", "search", "--onlyvisible", "--name", "^Soldier Fight").Output()
		id, err := strconv.Atoi(strings.TrimSpace(string(out)))
		p.window = xproto.Window(id)
		return err == nil
	})
	p.sees("anything", func(picture *image.RGBA) bool { return !near(picture.RGBAAt(5, 5), color.RGBA{}) })
	p.do("windowfocus", "--sync", p.window)
	return p
}

// says waits for output that matches a pattern, and returns the match.
func (p *program) says(pattern string) (match string) {
	p.t.Helper()
	until(p.t, "the program to say "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindString(p.output.String())
		return match != ""
	})
	return match
}

func (p *program) sees(what string, ok func(*image.RGBA) bool) {
	p.t.Helper()
	until(p.t, "the window to show "+what, func() bool { return ok(p.look(p.window)) })
}

// quit clicks the window's close button, by sending what a window manager would, and expects a clean exit.
func (p *program) quit() {
	p.t.Helper()
	atom := func(name string) xproto.Atom {
		reply, err := xproto.InternAtom(p.x, false, uint16(len(name)), name).Reply()
		p.must(err)
		return reply.Atom
	}
	event := xproto.ClientMessageEvent{
		Format: 32, Window: p.window, Type: atom("WM_PROTOCOLS"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(atom("WM_DELETE_WINDOW")), 0, 0, 0, 0}),
	}
	p.must(xproto.SendEventChecked(p.x, false, p.window, 0, string(event.Bytes())).Check())
	p.must(p.cmd.Wait())
}
