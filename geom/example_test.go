package geom_test

import (
	"fmt"
	"math"

	"github.com/riposte-net/riposte/geom"
)

func Example() {
	muzzle, target := geom.V2(0, 0), geom.V2(0, 60)
	end := muzzle.Add(geom.Polar(math.Pi/2, 100))
	along, hit := geom.SegmentCircle(muzzle, end, target, 10)
	fmt.Printf("%v, after %.0f", hit, along*100)
	// Output: true, after 50
}
