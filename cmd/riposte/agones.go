package main

import (
	"cmp"
	"fmt"

	"github.com/riposte-net/riposte/internal/hosting/agones"
	"github.com/riposte-net/riposte/internal/hosting/cli"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

// agonesFlags let a lobby in a Kubernetes pod ask for game servers.
type agonesFlags struct {
	Agones        bool   `help:"When no match has room, ask Agones for a server in this pod's namespace."`
	AgonesAccount string `placeholder:"DIR" help:"Ask with this folder's token, ca.crt and namespace, not the pod's."`
}

func (f agonesFlags) configure(config *server.Config) error {
	if !f.Agones {
		if f.AgonesAccount != "" {
			return cli.Usagef("--agones-account needs --agones")
		}
		return nil
	}
	allocator, err := agones.NewAllocator(cmp.Or(f.AgonesAccount, agones.PodAccount))
	if err != nil {
		return fmt.Errorf("--agones: %w", err)
	}
	config.Allocate = allocator.Allocate
	return nil
}
