//go:build e2e && linux

package e2e

import (
	"os/exec"
	"testing"
)

func TestDesktopJoinsAServerAndIsRemembered(t *testing.T) {
	d := newDesk(t)
	server := d.launch(exec.CommandContext(t.Context(), built("soldier"), "serve", "--listen", "127.0.0.1:0",
		"--map", pit, "--password", "swordfish"))
	link := server.says(`http://\S+/`)
	d.fails("give the match's with --password", "join", link, "--name", "dot")

	first := d.start(d.command("join", link, "--password", "swordfish", "--name", "Zoë"))
	first.says("there will be no sound")
	server.says(`joined .*name=Zoë`)
	first.quit()
	server.says(`lost the connection.*name=Zoë`)

	second := d.start(d.command("join", link, "--password", "swordfish"))
	second.do("key", "Return") // the start screen offers the name
	server.says(`is back.*name=Zoë`)
}
