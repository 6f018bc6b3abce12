package interest_test

import (
	"fmt"
	"log"
	"math"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/interest"
)

// Ask the grid first, and the walls only about what it finds.
func Example() {
	walls, err := interest.NewWalls2D([][2]geom.Vec2{{geom.V2(10, -5), geom.V2(10, 5)}})
	if err != nil {
		log.Fatal(err)
	}
	var grid interest.Grid[string]
	grid.Add("in the open", geom.V2(0, 20))
	grid.Add("behind the wall", geom.V2(20, 0))
	grid.Add("far away", geom.V2(0, 500))

	eye := geom.V2(0, 0)
	for name, at := range grid.Near(eye, 100) {
		if walls.Clear(eye, at) {
			fmt.Println(name)
		}
	}
	// Output: in the open
}

// A larger sphere gives the fringe of a view.
func ExampleFrustum() {
	const body, fringe = 1, 5
	view := interest.NewFrustum(geom.V3(0, 0, 0), geom.Quat{W: 1}, math.Pi/2, 1, 0.1, 100)
	for _, at := range []geom.Vec3{geom.V3(0, 0, -10), geom.V3(14, 0, -10), geom.V3(0, 0, 10)} {
		if view.Sees(at, body+fringe) {
			fmt.Println(at, "fringe:", !view.Sees(at, body))
		}
	}
	// Output:
	// {0 0 -10} fringe: false
	// {14 0 -10} fringe: true
}
