//go:build e2e

package page_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

var absence = flag.Duration("absence", 0, "how much longer than a timeout tabs stay in the background")

// These tests spend their time waiting for timeouts, so they wait together.

func awaitLink(p *browsertest.Page, name string) {
	p.Until("play over "+name, func() bool { return p.Link() == name })
}

func TestLostCarriersAreReplaced(t *testing.T) {
	t.Parallel()
	m := serveLocally(t)
	ann := browsertest.Launch(t, browsertest.WebRTC).Open(m.url + "?name=Ann")
	awaitLink(ann, "webrtc")
	was := m.live(ann)

	m.udp.down.Store(true)
	awaitLink(ann, "websocket")
	m.sameSeat(ann, was)

	m.setDown(true)
	ann.Until("her to notice", ann.Resuming)
	m.await(ann, riposte.Dropped)
	m.setDown(false)
	start := time.Now()
	m.sameSeat(ann, was)
	t.Logf("live %v after the network came back", time.Since(start))
	awaitLink(ann, "webrtc")
	if ann.Resuming() {
		t.Error("she plays, but the page says that she is resuming")
	}
}

func TestTabsInTheBackgroundComeBack(t *testing.T) {
	t.Parallel()
	hiding, freezing := serveLocally(t), serve(t, "127.0.0.1", riposte.AuthorityConfig{Grace: time.Hour})
	browser := browsertest.Launch(t, browsertest.WebRTC)
	undecided := browser.Load(hiding.url)
	awaitStartScreen(undecided)
	hidden := browser.Open(hiding.url + "?name=Ann")
	ann := hiding.live(hidden)
	frozen := browser.Open(freezing.url + "?name=Bob")
	bob := freezing.live(frozen)
	browser.Load("about:blank")
	hidden.Until("the tab to be hidden", func() bool { return browsertest.Eval[bool](hidden, "document.hidden") })

	thaw := frozen.Freeze()
	freezing.await(hidden, riposte.Dropped) // so the hidden tab too has drawn nothing for longer than a timeout
	time.Sleep(*absence)
	start := time.Now()
	thaw()
	frozen.Front()
	freezing.sameSeat(frozen, bob)
	t.Logf("the frozen tab was live after %v", time.Since(start))

	start = time.Now()
	hidden.Front()
	hiding.sameSeat(hidden, ann)
	t.Logf("the hidden tab was live after %v", time.Since(start))
	if got := hiding.history(); !slices.Equal(got, []riposte.NoticeKind{riposte.Joined}) {
		t.Errorf("the hidden tab's match announced %v", got)
	}

	undecided.Front()
	undecided.Type("Cat\r")
	hiding.live(undecided)
}
