package agones

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const allocated = "Allocated"

// A gameServer is what the sidecar tells of this one.
type gameServer struct {
	// The documentation has the first name, and Protobuf's standard JSON the second.
	Meta      metadata `json:"object_meta"`
	CamelMeta metadata `json:"objectMeta"`

	Status struct {
		State, Address string
		Ports          []struct {
			Name string
			Port uint16
		}
	}
}

type metadata struct{ Labels map[string]string }

func (g gameServer) unwanted() bool {
	return cmp.Or(g.Meta.Labels[retireLabel], g.CamelMeta.Labels[retireLabel]) == "true"
}

// A Place is where players reach a server.
type Place struct {
	Host     string
	UDP, TCP uint16
}

var errNoAddress = errors.New("the GameServer has no address yet")

// place uses the port named game, or else the first. Agones splits one of protocol TCPUDP into NAME-tcp and NAME-udp.
func (g gameServer) place() (Place, error) {
	ports, name := map[string]uint16{}, ""
	for i, p := range g.Status.Ports {
		ports[p.Name] = p.Port
		if stem := strings.TrimSuffix(strings.TrimSuffix(p.Name, "-udp"), "-tcp"); i == 0 || stem == "game" {
			name = stem
		}
	}
	udp := cmp.Or(ports[name+"-udp"], ports[name])
	if udp == 0 {
		return Place{}, fmt.Errorf("the GameServer's ports are %v: give it one named game, of protocol TCPUDP", ports)
	}
	return Place{Host: g.Status.Address, UDP: udp, TCP: cmp.Or(ports[name+"-tcp"], udp)}, nil
}
