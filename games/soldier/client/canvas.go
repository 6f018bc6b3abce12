//go:build js && wasm

package main

import (
	"image"
	"image/color"
	"math"
	"strconv"
	"syscall/js"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// canvas is a [paint.Backend] on Canvas2D. A call into JavaScript is slow, and slower with a string in it, so the
// context's methods are bound once and its state is set only when it changes.
type canvas struct {
	element, context                  js.Value
	drawImage, fillRect, setTransform js.Value
	workshop, workshopContext         js.Value // where images are made

	size      image.Point
	transform paint.Matrix
	opacity   float64
	fill      color.NRGBA
	styles    map[color.NRGBA]js.Value
}

var identity = paint.Shift(0, 0)

func newCanvas(element js.Value) *canvas {
	element.Get("style").Set("cursor", "none") // the front end draws its own
	context := element.Call("getContext", "2d", map[string]any{"alpha": false})
	bind := func(method string) js.Value { return context.Get(method).Call("bind", context) }
	workshop := js.Global().Get("OffscreenCanvas").New(1, 1)
	return &canvas{
		element: element, context: context,
		drawImage: bind("drawImage"), fillRect: bind("fillRect"), setTransform: bind("setTransform"),
		workshop: workshop, workshopContext: workshop.Call("getContext", "2d"),
		styles: map[color.NRGBA]js.Value{},
	}
}

// beginFrame forgets the context's state, which a resize resets.
func (c *canvas) beginFrame() {
	c.size = image.Pt(c.element.Get("width").Int(), c.element.Get("height").Int())
	c.transform, c.opacity, c.fill = paint.Matrix{}, -1, color.NRGBA{}
}

func (c *canvas) Size() image.Point { return c.size }

func (c *canvas) Draw(img paint.Image, m paint.Matrix, opacity float64) {
	b := img.(*bitmap)
	if m.X.Y == 0 && m.Y.X == 0 && m.X.X > 0 && m.Y.Y > 0 {
		c.set(identity, opacity)
		c.drawImage.Invoke(b.value, m.Origin.X, m.Origin.Y, m.X.X*float64(b.size.X), m.Y.Y*float64(b.size.Y))
		return
	}
	c.set(m, opacity)
	c.drawImage.Invoke(b.value, 0, 0)
}

func (c *canvas) Fill(r image.Rectangle, fill color.NRGBA) {
	c.set(identity, float64(fill.A)/255)
	fill.A = 255
	if fill != c.fill {
		c.fill = fill
		c.context.Set("fillStyle", c.style(fill))
	}
	c.fillRect.Invoke(r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func (c *canvas) set(m paint.Matrix, opacity float64) {
	if m != c.transform {
		c.transform = m
		c.setTransform.Invoke(m.X.X, m.X.Y, m.Y.X, m.Y.Y, m.Origin.X, m.Origin.Y)
	}
	if opacity != c.opacity {
		c.opacity = opacity
		c.context.Set("globalAlpha", opacity)
	}
}

// style returns a colour in CSS, without its alpha.
func (c *canvas) style(rgb color.NRGBA) js.Value {
	rgb.A = 0
	style, known := c.styles[rgb]
	if !known {
		style = js.ValueOf("rgb(" + strconv.Itoa(int(rgb.R)) + "," + strconv.Itoa(int(rgb.G)) + "," +
			strconv.Itoa(int(rgb.B)) + ")")
		c.styles[rgb] = style
	}
	return style
}

func (c *canvas) Upload(img *image.NRGBA) paint.Image {
	size := img.Rect.Size()
	c.resizeWorkshop(size)
	data := c.workshopContext.Call("createImageData", size.X, size.Y)
	js.CopyBytesToJS(data.Get("data"), img.Pix)
	c.workshopContext.Call("putImageData", data, 0, 0)
	return &bitmap{c.workshop.Call("transferToImageBitmap"), size}
}

func (c *canvas) Text(text string, size float64, fill color.NRGBA) paint.Image {
	w := c.workshopContext
	font := "bold " + strconv.Itoa(int(size)) + `px "Trebuchet MS", system-ui, sans-serif`
	outline := max(size/12, 1.2)
	w.Set("font", font)
	width := w.Call("measureText", text).Get("width").Float()
	box := image.Pt(int(math.Ceil(width+2*outline))+2, int(size*1.5)+2)

	c.resizeWorkshop(box)
	w.Set("font", font)
	w.Set("lineJoin", "round")
	w.Set("lineWidth", 2*outline)
	w.Set("strokeStyle", c.style(paint.Ink))
	w.Set("fillStyle", c.style(fill))
	x, baseline := math.Round(outline)+1, math.Round(float64(box.Y)/2+0.35*size)
	w.Call("strokeText", text, x, baseline)
	w.Call("fillText", text, x, baseline)
	return &bitmap{c.workshop.Call("transferToImageBitmap"), box}
}

func (c *canvas) resizeWorkshop(size image.Point) {
	c.workshop.Set("width", size.X)
	c.workshop.Set("height", size.Y)
}

// bitmap is an ImageBitmap.
type bitmap struct {
	value js.Value
	size  image.Point
}

func (b *bitmap) Size() image.Point { return b.size }
func (b *bitmap) Release()          { b.value.Call("close") }
