// Package paint draws pictures and text on a small back end, such as a browser's canvas or a desktop window.
//
// All art is rasterised here, once for each size that it is shown at, so a back end only keeps images and copies them.
// That makes a frame a few hundred calls, and makes the game look the same everywhere.
package paint

import (
	"image"
	"image/color"
)

// Backend is a screen. Coordinates are device pixels from its top left corner.
type Backend interface {
	// Size returns the size of the screen, which may change between frames.
	Size() image.Point
	// Upload copies pixels into a new image.
	Upload(*image.NRGBA) Image
	// Text makes an image of one line in a bold sans-serif face, size pixels to the em, with a thin dark outline.
	// The line is centred in the image.
	Text(text string, size float64, c color.NRGBA) Image
	// Draw blends an image over the screen with an opacity from 0 to 1. The matrix takes its pixels to the screen's.
	Draw(img Image, m Matrix, opacity float64)
	// Fill blends a colour over a rectangle.
	Fill(r image.Rectangle, c color.NRGBA)
}

// Image is a picture that a back end keeps.
type Image interface {
	// Size returns the width and height in pixels.
	Size() image.Point
	// Release frees the image, which must not be drawn again.
	Release()
}
