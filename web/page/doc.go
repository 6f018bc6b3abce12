// Package page is the browser's half of package web: a js/wasm program uses it to join the match that served it.
//
//	canvas, keys := page.Canvas(), page.NewControls()
//	page.Join(rules.Game).Run(
//		func() rules.Input { return rules.Input{Fire: keys.Held("Mouse0")} },
//		func(v *riposte.View[rules.World]) { draw(canvas, v) },
//	)
//
// The page's link may carry ?name=NAME, and after a # also key=KEY, to pin the server's key, and password=TEXT.
//
// The package calls the browser's own APIs, to keep the download small, and has content only when built for js/wasm.
package page
