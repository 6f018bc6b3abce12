package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/riposte-net/riposte/cmd/riposte/internal/proxy"
)

func printSummary(w io.Writer, s proxy.Summary, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(s)
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tup\tdown")
	for _, row := range []struct {
		name     string
		up, down int64
	}{
		{"packets in", s.Up.PacketsIn, s.Down.PacketsIn},
		{"packets out", s.Up.PacketsOut, s.Down.PacketsOut},
		{"bytes in", s.Up.BytesIn, s.Down.BytesIn},
		{"bytes out", s.Up.BytesOut, s.Down.BytesOut},
		{"lost", s.Up.Dropped.Loss, s.Down.Dropped.Loss},
		{"lost in outages", s.Up.Dropped.Outage, s.Down.Dropped.Outage},
		{"over the MTU", s.Up.Dropped.MTU, s.Down.Dropped.MTU},
		{"queue full", s.Up.Dropped.Queue, s.Down.Dropped.Queue},
		{"send errors", s.Up.SendErrors, s.Down.SendErrors},
	} {
		fmt.Fprintf(table, "%s\t%d\t%d\n", row.name, row.up, row.down)
	}
	fmt.Fprintf(table, "clients\t%d\nrefused packets\t%d\n", s.Clients, s.RefusedPackets)
	return table.Flush()
}
