//go:build e2e && linux

package e2e

import (
	"image"
	"net/http"
	"testing"

	"github.com/riposte-net/riposte/internal/browsertest"
)

// frame is what the browser client reports.
type frame struct {
	Soldiers map[string]soldier
}

type soldier struct {
	X, Y          float64
	Grounded      bool
	Kills, Deaths int
}

// watch waits until a page shows someone's soldier in some state.
func watch(page *browsertest.Page, name, doing string, ok func(soldier) bool) soldier {
	return browsertest.Await(page, name+" to "+doing, func(f frame) bool {
		s, present := f.Soldiers[name]
		return present && ok(s)
	}).Soldiers[name]
}

// redSoldier returns the column of a red uniform in the band between the HUD's top and bottom.
func redSoldier(picture *image.RGBA) (x int, found bool) {
	size, pixels := picture.Rect.Size(), 0
	for row := size.Y * 2 / 5; row < size.Y*2/3; row++ {
		for column := range size.X {
			if c := picture.RGBAAt(column, row); c.R > 140 && c.R/2 > max(c.G, c.B) {
				x, pixels = x+column, pixels+1
			}
		}
	}
	return x / max(pixels, 1), pixels >= 10
}

// hold keeps a key or a mouse button down while something is awaited.
func (p *program) hold(device string, key any, await func()) {
	p.do(device+"down", key)
	await()
	p.do(device+"up", key)
}

// point moves the mouse to shares of the window's width and height.
func (p *program) point(x, y float64) {
	size := p.look(p.window).Rect.Size()
	p.do("mousemove", "--window", p.window, int(x*float64(size.X)), int(y*float64(size.Y)))
}

// pageLink returns the link that a host printed, once it has built the browser client.
func (p *program) pageLink() string {
	link := p.says(`http://\S+/`)
	reply, err := http.Head(link + "client.wasm")
	p.must(err)
	p.must(reply.Body.Close())
	return link
}

func TestDesktopHostsAndFightsABrowser(t *testing.T) {
	d := newDesk(t)
	sounded := d.plugInSpeaker()
	dot := d.start(d.command("--listen", "127.0.0.1:0", "--bots", "0", "--mode", "team", "--map", pit))
	ann := browsertest.Launch(t, browsertest.NoWebRTC).Open(dot.pageLink() + "?name=ann")
	ann.Resize(320, 180, 1) // to spare the CPU
	watch(ann, "ann", "be the first, and so red", func(s soldier) bool { return s.Grounded })

	d.keepScreenshot("start")
	dot.do("type", "dot")
	dot.do("key", "Return")
	start := watch(ann, "dot", "stand", func(s soldier) bool { return s.Grounded })

	// They run to opposite walls, and each sees the other go.
	dot.point(0.5, 0.8)
	dot.hold("key", "a", func() { watch(ann, "dot", "run", func(s soldier) bool { return s.X < 50 }) })
	ann.KeyDown("KeyD")
	dot.sees("ann far to the right", func(picture *image.RGBA) bool {
		x, found := redSoldier(picture)
		return found && x > picture.Rect.Dx()*7/10
	})
	ann.KeyUp("KeyD")
	dot.hold("mouse", 3, func() { watch(ann, "dot", "fly", func(s soldier) bool { return s.Y < start.Y-10 }) })
	watch(ann, "dot", "land", func(s soldier) bool { return s.Grounded })

	dot.point(0.95, 0.5)
	dot.hold("mouse", 1, func() {
		watch(ann, "dot", "kill", func(s soldier) bool { return s.Kills > 0 })
		d.keepScreenshot("fight")
	})
	until(t, "sound", sounded)

	dot.quit()
	ann.AwaitText("closed the match")
}
