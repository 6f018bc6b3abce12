//go:build e2e

package browsertest

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A Mode is what a browser can do about WebRTC.
type Mode string

const (
	// WebRTC has the flag that lets Chromium use its loopback interface.
	WebRTC Mode = "webrtc"
	// NoFlags has none of Chromium's WebRTC flags, like a player's browser.
	NoFlags Mode = "no-flags"
	// NoWebRTC has no RTCPeerConnection, as with some privacy extensions.
	NoWebRTC Mode = "no-webrtc"
	// BlockedWebRTC negotiates but may not use UDP, as behind a strict firewall.
	BlockedWebRTC Mode = "blocked-webrtc"
)

// The size of a page, in CSS pixels and device pixels alike.
const (
	Width  = 1280
	Height = 720
)

// A Browser is a headless Chromium with a profile of its own, which ends with the test.
type Browser struct {
	t      *testing.T
	ctx    context.Context
	mode   Mode
	opened bool
}

// Launch starts a browser. Only a browser's front tab draws, so each player wants one.
func Launch(t *testing.T, mode Mode) *Browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Hidden tabs are slowed as they are for players.
		chromedp.Flag("disable-background-timer-throttling", false),
		chromedp.Flag("allow-loopback-in-peer-connection", mode == WebRTC),
	})
	if mode == BlockedWebRTC {
		options = append(options, chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"))
	}
	if path := os.Getenv("RIPOSTE_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatalf("start Chromium (install it, or set RIPOSTE_CHROMIUM): %v", err)
	}
	return &Browser{t: t, ctx: ctx, mode: mode}
}

// Open loads a link in a new front tab, and waits until the page is playing.
func (b *Browser) Open(url string) *Page {
	b.t.Helper()
	p := b.Load(url)
	p.AwaitPlaying()
	return p
}

// Load is Open without the wait, for pages that are not meant to get in. An uncaught exception fails the test.
func (b *Browser) Load(url string) *Page {
	b.t.Helper()
	p := &Page{t: b.t, ctx: b.ctx}
	if b.opened {
		var closeTab context.CancelFunc
		p.ctx, closeTab = chromedp.NewContext(b.ctx, chromedp.WithNewWindow(false))
		b.t.Cleanup(closeTab)
	}
	b.opened = true
	p.must(chromedp.Do(p.ctx, chromedp.EmulateViewport(Width, Height)))
	p.logConsole()
	if b.mode == NoWebRTC {
		_, err := chromedp.Call(p.ctx, page.AddScriptToEvaluateOnNewDocument,
			page.AddScriptToEvaluateOnNewDocumentParams{Source: "delete window.RTCPeerConnection"})
		p.must(err)
	}
	p.Front()
	p.must(chromedp.Do(p.ctx, chromedp.Navigate(url)))
	return p
}
