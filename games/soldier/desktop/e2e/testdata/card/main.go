// Command card shows a test card in a window, and prints what the devices report.
package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/riposte-net/riposte/games/soldier/desktop/internal/window"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

func main() {
	w := window.New("Soldier Fight's test card", false)
	fmt.Printf("density %v\n", ebiten.Monitor().DeviceScaleFactor())
	screen, devices := w.Screen(), w.Devices()
	stripes := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	copy(stripes.Pix, []byte{255, 0, 0, 255, 0, 255, 0, 255, 255, 255, 255, 128})
	picture := screen.Upload(stripes)
	log.Fatal(w.Run(context.Background(), func(time.Time) error {
		size := screen.Size()
		screen.Fill(image.Rectangle{Max: size}, color.NRGBA{B: 200, A: 255})
		screen.Fill(image.Rectangle{Min: size.Sub(image.Pt(1, 1)), Max: size}, color.NRGBA{R: 200, A: 128})
		screen.Draw(picture, paint.Shift(11, 11), 1)
		screen.Draw(picture, paint.Shift(11, 21), 0.5)
		screen.Draw(picture, paint.Matrix{X: geom.V2(0, 1), Y: geom.V2(-1, 0), Origin: geom.V2(32, 11)}, 1)

		x, y := devices.Pointer()
		for _, name := range []string{"KeyA", "Digit1", "Space", "ShiftLeft", "ArrowUp", "Tab", "F3", "Mouse0", "Mouse2"} {
			if devices.Pressed(name) {
				fmt.Printf("%s at %v,%v\n", name, x, y)
			}
		}
		if typed := devices.Typed(); typed != "" {
			fmt.Printf("typed %q\n", typed)
		}
		return nil
	}))
}
