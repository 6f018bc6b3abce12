//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// waitLimit is how long a test waits for a condition. It only ends tests that have failed.
const waitLimit = time.Minute

// A desk is an X server without a window manager, and a home folder. The test's programs inherit the server.
type desk struct {
	t    *testing.T
	x    *xgb.Conn
	root xproto.Window
	home string
}

// newDesk makes a screen so small that the window must shrink to fit, which keeps software rendering cheap.
func newDesk(t *testing.T) *desk {
	t.Helper()
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "960x540x24")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("start Xvfb (.ci/install gets it): %v", err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	number, _ := bufio.NewReader(out).ReadString('\n')
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))

	d := &desk{t: t, home: t.TempDir()}
	xgb.Logger.SetOutput(io.Discard) // it remarks that the server has no password
	d.x, err = xgb.NewConn()
	d.must(err)
	t.Cleanup(d.x.Close)
	d.root = xproto.Setup(d.x).DefaultScreen(d.x).Root
	return d
}

func (d *desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func until(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !ok(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// setDensity sets the pixels to a point, as a desktop's settings do.
func (d *desk) setDensity(density float64) {
	setting := fmt.Appendf(nil, "Xft.dpi:\t%v\n", 96*density)
	d.must(xproto.ChangePropertyChecked(d.x, xproto.PropModeReplace, d.root, xproto.AtomResourceManager,
		xproto.AtomString, 8, uint32(len(setting)), setting).Check())
}

// do works the keyboard, the mouse or the window with xdotool, and returns what that printed.
func (d *desk) do(args ...any) string {
	d.t.Helper()
	cmd := exec.Command("xdotool")
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("%v: %v: %s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// look returns what a window shows.
func (d *desk) look(window xproto.Window) *image.RGBA {
	d.t.Helper()
	box, err := xproto.GetGeometry(d.x, xproto.Drawable(window)).Reply()
	d.must(err)
	reply, err := xproto.GetImage(d.x, xproto.ImageFormatZPixmap, xproto.Drawable(window), 0, 0, box.Width, box.Height,
		1<<24-1).Reply()
	d.must(err)
	picture := image.NewRGBA(image.Rect(0, 0, int(box.Width), int(box.Height)))
	for i := 0; i < len(picture.Pix); i += 4 {
		bgr := reply.Data[i:]
		copy(picture.Pix[i:], []byte{bgr[2], bgr[1], bgr[0], 255})
	}
	return picture
}

// keepScreenshot saves the whole screen, where `go test -artifacts` keeps it.
func (d *desk) keepScreenshot(name string) {
	file, err := os.Create(filepath.Join(d.t.ArtifactDir(), name+".png"))
	d.must(err)
	defer file.Close()
	d.must(png.Encode(file, d.look(d.root)))
}
