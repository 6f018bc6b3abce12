// Package maps holds the maps that come with Soldier Fight. Each can be played in every mode.
package maps

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
)

//go:embed *.tmj
var files embed.FS

// Names returns the built-in maps' names, in the order of the default rotation.
func Names() []string { return []string{"highfall", "frostgate", "cinder"} }

// Load returns the built-in map of a name, in any letter case, or else reads the file at that path.
func Load(nameOrPath string) (*mapfile.File, error) {
	if name := strings.ToLower(nameOrPath); slices.Contains(Names(), name) {
		data, err := files.ReadFile(name + ".tmj")
		if err != nil {
			return nil, err
		}
		return mapfile.Parse(name+".tmj", data)
	}
	f, err := mapfile.Load(nameOrPath)
	if err != nil && !strings.ContainsAny(nameOrPath, `./\`) {
		return nil, fmt.Errorf("%w, or one of %s", err, strings.Join(Names(), ", "))
	}
	return f, err
}
