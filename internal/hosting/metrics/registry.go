// Package metrics serves figures in Prometheus' text format, version 0.0.4. Prometheus' own client is not used, since
// importing it publishes the command line on [http.DefaultServeMux], by way of expvar.
package metrics

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// A Registry is the sources of a process's metrics. The zero value has none, and any goroutine may use it.
type Registry struct {
	mu      sync.Mutex
	sources []func(*Page)
}

// Add has a source write its metrics at each scrape, on any goroutine.
func (r *Registry) Add(source func(*Page)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sources = append(r.sources, source)
}

// Scrape returns every source's metrics.
func (r *Registry) Scrape() []byte {
	r.mu.Lock()
	sources := r.sources
	r.mu.Unlock()
	var page Page
	for _, source := range sources {
		source(&page)
	}
	return page.text.Bytes()
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write(r.Scrape())
}

// A Page is one scrape. The series of one name must be written one after another.
type Page struct {
	text bytes.Buffer
	name string // the latest
}

// A Label tells the series of one name apart.
type Label struct{ Name, Value string }

// Counter writes a figure that only grows.
func (p *Page) Counter(name, help string, value float64, labels ...Label) {
	p.describe(name, help, "counter")
	p.sample(name, value, labels...)
}

// Gauge writes a figure that may fall too.
func (p *Page) Gauge(name, help string, value float64, labels ...Label) {
	p.describe(name, help, "gauge")
	p.sample(name, value, labels...)
}

var (
	helpEscapes  = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	labelEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`)
)

func (p *Page) describe(name, help, kind string) {
	if name != p.name {
		fmt.Fprintf(&p.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, helpEscapes.Replace(help), kind)
	}
	p.name = name
}

func (p *Page) sample(name string, value float64, labels ...Label) {
	pairs := make([]string, len(labels))
	for i, l := range labels {
		pairs[i] = l.Name + `="` + labelEscapes.Replace(l.Value) + `"`
	}
	if len(pairs) > 0 {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintln(&p.text, name, number(value))
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
