package admin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"

	"github.com/riposte-net/riposte/internal/net/async"
)

const maxRecording = time.Hour

// routeProfiles serves what go tool pprof and go tool trace ask for. Package net/http/pprof would also put itself on
// [http.DefaultServeMux], with the command line and any password in it.
func routeProfiles(mux *http.ServeMux) {
	mux.HandleFunc("GET /debug/pprof/{$}", listProfiles)
	mux.HandleFunc("GET /debug/pprof/{name}", serveProfile)
	mux.Handle("GET /debug/pprof/profile", recorder{pprof.StartCPUProfile, pprof.StopCPUProfile, "30"})
	mux.Handle("GET /debug/pprof/trace", recorder{trace.Start, trace.Stop, "1"})
}

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	for _, p := range pprof.Profiles() {
		fmt.Fprintf(w, "%s?debug=1\t%d\n", p.Name(), p.Count())
	}
	fmt.Fprint(w, "profile?seconds=30\ntrace?seconds=1\n")
}

func serveProfile(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.Error(w, "there is no such profile: see /debug/pprof/", http.StatusNotFound)
		return
	}
	if r.FormValue("seconds") != "" {
		http.Error(w, "this profile takes no seconds: fetch two, and compare them with -base", http.StatusBadRequest)
		return
	}
	if gc, _ := strconv.Atoi(r.FormValue("gc")); gc > 0 {
		runtime.GC()
	}
	debug, _ := strconv.Atoi(r.FormValue("debug"))
	w.Header().Set("Content-Type", "application/octet-stream")
	if debug > 0 {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	}
	_ = profile.WriteTo(w, debug) // it fails only if the client has gone
}

// A recorder serves what the runtime records over some seconds.
type recorder struct {
	start          func(io.Writer) error
	stop           func()
	defaultSeconds string
}

func (rec recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	length, err := time.ParseDuration(cmp.Or(r.FormValue("seconds"), rec.defaultSeconds) + "s")
	if err != nil || length <= 0 || length > maxRecording {
		http.Error(w, fmt.Sprint("seconds must be above 0, and at most ", maxRecording.Seconds()), http.StatusBadRequest)
		return
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + writeTimeout))
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := rec.start(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer rec.stop()
	async.Sleep(r.Context(), length)
}
