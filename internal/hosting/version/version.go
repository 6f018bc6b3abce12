// Package version says what a program was built from.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

const library = "github.com/riposte-net/riposte"

// Line returns the answer to --version, such as "coins v1.2.0 (Riposte v0.1.0, go1.26.8, linux/amd64)". The go command
// takes a module's version from git.
func Line(program string) string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	riposte := ""
	for _, m := range info.Deps {
		if m.Path == library {
			riposte = "Riposte " + cmp.Or(m.Replace, m).Version + ", "
		}
	}
	return fmt.Sprintf("%s %s (%s%s, %s/%s)", program, cmp.Or(info.Main.Version, "(devel)"), riposte,
		runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
