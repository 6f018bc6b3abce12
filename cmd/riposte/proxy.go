package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/riposte-net/riposte/cmd/riposte/internal/proxy"
	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/internal/hosting/cli"
	"github.com/riposte-net/riposte/netsim"
)

const mostClients = 16384

type proxyCommand struct {
	Listen     string        `default:"127.0.0.1:7778" help:"Where clients connect; 0.0.0.0 lets other machines in."`
	To         string        `required:"" placeholder:"HOST:PORT" help:"The UDP server."`
	Net        string        `placeholder:"NET" help:"Each client's link: a preset, a list of settings, or trace=FILE."`
	Seed       uint64        `default:"1" help:"Decides which packets are lost and delayed."`
	MaxClients int           `default:"1024" help:"Drop the packets of any more clients than this."`
	Idle       time.Duration `default:"1m" help:"Forget a client after this long without a packet either way."`
	Duration   time.Duration `placeholder:"TIME" help:"Stop after this long, rather than at Ctrl-C."`
	JSON       bool          `name:"json" help:"Print the summary as one JSON object."`
}

func (proxyCommand) Help() string {
	return `Examples:

	riposte proxy --listen 127.0.0.1:7778 --to :7777 --net rtt=150ms,jitter=20ms,loss=5%
	riposte proxy --to :7777 --net down.rate=2mbit,queue=1s,outage=2s/30s
	riposte proxy --to :7777 --net trace=lte.down --duration 1m --json

Presets: perfect, lan, broadband, wifi, mobile, bad, awful, dsl, 3g, satellite, train.

Settings: rtt, jitter, loss, burst, dup, reorder, rate, queue, mtu, outage, trace. With "up." or "down." in front,
a setting applies to one direction.`
}

func (c proxyCommand) Run(ctx context.Context, out console) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	notes := out.serving(admin.Flags{})
	defer notes.Flush()
	config.Warn = func(text string) { notes.Note("%s", text) }
	socket, err := c.listen(config.Server)
	if err != nil {
		return err
	}
	if c.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Duration)
		defer cancel()
	}
	notes.Note("Relaying UDP from %v to %v over %v", socket.LocalAddr(), config.Server, config.Conditions)
	summary, err := proxy.Run(ctx, socket, config)
	return cmp.Or(err, printSummary(out.stdout, summary, c.JSON))
}

func (c proxyCommand) config() (proxy.Config, error) {
	config := proxy.Config{Seed: c.Seed, MaxClients: c.MaxClients, Idle: c.Idle}
	err := cmp.Or(cli.InRange("--max-clients", c.MaxClients, 1, mostClients), cli.Positive("--idle", c.Idle))
	if err == nil && c.Duration != 0 {
		err = cli.Positive("--duration", c.Duration)
	}
	if err != nil {
		return config, err
	}
	config.Conditions, err = netsim.Load(c.Net, os.Open)
	if err != nil {
		return config, cli.Usagef("--net: %w", err)
	}
	config.Server, err = resolve("--to", c.To)
	if err == nil && config.Server.Port == 0 {
		err = cli.Usagef("--to %s: want the server's port, such as 127.0.0.1:7777", c.To)
	} else if err == nil && config.Server.IP == nil {
		config.Server.IP = net.IPv4(127, 0, 0, 1)
	}
	return config, err
}

func (c proxyCommand) listen(server *net.UDPAddr) (*net.UDPConn, error) {
	addr, err := resolve("--listen", c.Listen)
	if err != nil {
		return nil, err
	}
	if addr.Port == server.Port && reaches(server.IP, addr.IP) {
		return nil, cli.Usagef("--to %s is the proxy itself: give --listen another port", c.To)
	}
	socket, err := net.ListenUDP("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return socket, nil
}

// resolve takes a missing host to mean every address, as a game does.
func resolve(flag, text string) (*net.UDPAddr, error) {
	addr, err := net.ResolveUDPAddr("udp", text)
	if err != nil {
		return nil, cli.Usagef("%s: %w: want HOST:PORT, such as 127.0.0.1:7777", flag, err)
	}
	return addr, nil
}

// reaches reports whether what is sent to one address may arrive at a socket that is bound to another.
func reaches(to, bound net.IP) bool {
	if to.Equal(bound) || to.IsUnspecified() {
		return true
	}
	if bound != nil && !bound.IsUnspecified() {
		return false
	}
	own, _ := net.InterfaceAddrs() // without the list, loopback is still caught
	for _, addr := range own {
		if network, ok := addr.(*net.IPNet); ok && network.IP.Equal(to) {
			return true
		}
	}
	return to.IsLoopback()
}
