package schema_test

import (
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

func planFloat32(x *float32, steps int64, step float64) (*schema.Plan, error) {
	b := schema.NewBuilder(x)
	b.Scaled(unsafe.Pointer(x), schema.Number, -steps, steps, step)
	return b.Plan("test")
}

func TestFloat32HoldsEveryStepOfARangeThatIsAccepted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var x float32
		step, steps := rapid.Float64Range(1e-6, 1e3).Draw(t, "step"), rapid.Int64Range(1<<22, 1<<25).Draw(t, "steps")
		plan, err := planFloat32(&x, steps, step)
		if err != nil {
			if steps <= 1<<23 {
				t.Fatal(err)
			}
			return
		}
		for want := steps - 100; want <= steps; want++ {
			row := []int64{want}
			plan.Unpack(unsafe.Pointer(&x), row)
			if plan.Pack(row, unsafe.Pointer(&x)) != schema.Fine || row[0] != want {
				t.Fatalf("%d steps became %d", want, row[0])
			}
		}
	})
}

func TestFloat32IsRefusedOnlyPastWhatItHolds(t *testing.T) {
	for _, c := range []struct {
		steps int64
		step  float64
		holds bool
	}{{1 << 24, 1.0 / 64, true}, {1<<24 + 1, 1.0 / 64, false}, {0, 1e-9, true}, {10, 1e38, false}, {10, 1e-46, false}} {
		if _, err := planFloat32(new(float32), c.steps, c.step); (err == nil) != c.holds {
			t.Errorf("%d steps of %g: %v", c.steps, c.step, err)
		}
	}
}
