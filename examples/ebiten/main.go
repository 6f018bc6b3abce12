// Command ebiten is a hunt for coins in the dark, which keeps Ebitengine's window and main loop. The arrow keys move.
//
//	go run .                        # hosts; add -listen :7777 to let other machines in
//	go run . -join 127.0.0.1:7777
package main

import (
	"flag"
	"image/color"
	"log"
	"strconv"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ebiten/internal/match"
	"github.com/riposte-net/riposte/examples/ebiten/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/socket"
)

var (
	arrows = map[ebiten.Key]geom.Vec2{
		ebiten.KeyLeft: {X: -1}, ebiten.KeyRight: {X: 1}, ebiten.KeyUp: {Y: -1}, ebiten.KeyDown: {Y: 1},
	}
	seats = [...]color.RGBA{{80, 160, 255, 255}, {255, 100, 100, 255}, {90, 220, 120, 255}, {210, 130, 255, 255}}
)

type window struct {
	client *match.Client
	view   *riposte.View[rules.World]
}

func (w *window) Update() (err error) {
	var in rules.Input
	for key, direction := range arrows {
		if ebiten.IsKeyPressed(key) {
			in.Move = in.Move.Add(direction)
		}
	}
	w.view, err = w.client.Frame(in)
	return err
}

func (w *window) Draw(screen *ebiten.Image) {
	if w.view == nil {
		ebitenutil.DebugPrint(screen, "Connecting...")
		return
	}
	disc := func(at geom.Vec2, radius float32, c color.Color) {
		vector.DrawFilledCircle(screen, float32(at.X), float32(at.Y), radius, c, false)
	}
	me, _ := w.view.World.Players.Get(w.view.Me)
	disc(me.Pos, rules.Sight, color.Gray{Y: 50})
	for _, coin := range w.view.World.Coins.All() {
		if coin.Pos.Dist(me.Pos) < rules.Sight {
			disc(coin.Pos, 4, color.RGBA{255, 210, 0, 255})
		}
	}
	for id, player := range w.view.World.Players.All() {
		disc(player.Pos, 8, seats[id.Seat()])
		ebitenutil.DebugPrintAt(screen, strconv.Itoa(player.Score), int(player.Pos.X)+10, int(player.Pos.Y)-20)
	}
}

func (w *window) Layout(int, int) (int, int) { return rules.Size, rules.Size }

func main() {
	listen := flag.String("listen", "127.0.0.1:7777", "the `address` to host at")
	join := flag.String("join", "", "the `address` of a host to join, instead of hosting")
	flag.Parse()
	if err := run(*listen, *join); err != nil {
		log.Fatal(err)
	}
}

func run(listen, join string) error {
	client, err := enter(listen, join)
	if err != nil {
		return err
	}
	defer client.Close()
	ebiten.SetWindowTitle("Coins")
	ebiten.SetWindowSize(rules.Size, rules.Size)
	ebiten.SetTPS(ebiten.SyncWithFPS) // one Update for each Draw: the client keeps the ticks
	return ebiten.RunGame(&window{client: client})
}

func enter(listen, join string) (*match.Client, error) {
	if join != "" {
		return match.Join(join)
	}
	udp, err := socket.Listen(listen)
	if err != nil {
		return nil, err
	}
	return match.Host(udp)
}
