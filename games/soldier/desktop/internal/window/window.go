// Package window is a screen, a speaker and devices for the front end, on Ebitengine.
package window

import (
	"context"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/ebitengine/oto/v3"
	"github.com/hajimehoshi/ebiten/v2"

	_ "github.com/riposte-net/riposte/games/soldier/desktop/internal/display" // says so if there is none
	"github.com/riposte-net/riposte/games/soldier/desktop/internal/stereo"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// A Window is the program's only one. It appears when it is run.
type Window struct {
	screen  *screen
	devices *devices
	stream  stereo.Stream
	player  *oto.Player
}

// New returns a window that can be resized, and that F11 takes to and from the full screen.
func New(title string, fullScreen bool) *Window {
	const width, height = 1280, 720
	shrink := 1.0
	if w, h := ebiten.Monitor().Size(); w < width || h < height {
		shrink = 0.9 * min(float64(w)/width, float64(h)/height)
	}
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowSize(int(shrink*width), int(shrink*height))
	ebiten.SetWindowSizeLimits(width/4, height/4, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetFullscreen(fullScreen)
	ebiten.SetCursorMode(ebiten.CursorModeHidden)
	ebiten.SetTPS(ebiten.SyncWithFPS) // the match has its own clock
	return &Window{screen: newScreen(), devices: newDevices()}
}

// Screen returns what to draw on during a frame.
func (w *Window) Screen() paint.Backend { return w.screen }

// Devices returns the keyboard, mouse and gamepad.
func (w *Window) Devices() controls.Devices { return w.devices }

// OpenSpeaker returns the sound card, or nil and why there is none. Call it once.
func (w *Window) OpenSpeaker() (_ sound.Backend, err error) {
	w.player, err = playOnCard(&w.stream)
	if err != nil {
		return nil, err
	}
	return &w.stream, nil
}

// Run calls frame for each of the screen's frames, until that fails, the window is closed or ctx ends. Only the main
// goroutine may call it, once.
func (w *Window) Run(ctx context.Context, frame func(now time.Time) error) error {
	l := &loop{Window: w, done: ctx.Done(), frame: frame}
	options := &ebiten.RunGameOptions{X11ClassName: "Soldier Fight", X11InstanceName: "soldier-fight"}
	if err := ebiten.RunGameWithOptions(l, options); err != nil {
		return fmt.Errorf("the window failed: %w", err)
	}
	return l.err
}

// loop is the [ebiten.Game].
type loop struct {
	*Window
	done  <-chan struct{}
	frame func(time.Time) error
	err   error
}

func (l *loop) Update() error {
	select {
	case <-l.done:
		return ebiten.Termination
	default:
	}
	if l.err != nil {
		return ebiten.Termination
	}
	l.devices.poll(time.Now())
	if l.devices.Pressed("F11") {
		ebiten.SetFullscreen(!ebiten.IsFullscreen())
	}
	return nil
}

func (l *loop) Draw(target *ebiten.Image) {
	l.screen.target = target
	l.stream.Sustain()
	l.err = l.frame(time.Now())
}

// LayoutF gives the screen one pixel for each of the monitor's, so that nothing is stretched.
func (l *loop) LayoutF(width, height float64) (float64, float64) {
	density := ebiten.Monitor().DeviceScaleFactor()
	width, height = max(math.Round(width*density), 1), max(math.Round(height*density), 1)
	l.screen.size = image.Pt(int(width), int(height))
	return width, height
}

// Layout is never called, since there is LayoutF.
func (l *loop) Layout(width, height int) (int, int) { return width, height }
