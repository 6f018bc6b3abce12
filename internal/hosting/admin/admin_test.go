package admin_test

import (
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/hosting/admin"
)

const token = "a-long-enough-secret"

func open(t *testing.T, flags admin.Flags) *admin.Site {
	t.Helper()
	site, err := admin.Open(flags, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	site.Mount(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "mounted") }))
	return site
}

// ask sends a request such as "GET /metrics" to the site, with headers such as "Origin: null".
func ask(t *testing.T, site *admin.Site, line string, headers ...string) (int, string) {
	t.Helper()
	method, path, _ := strings.Cut(line, " /")
	request, err := http.NewRequestWithContext(t.Context(), method, site.URL()+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value
		}
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(body)
}

func TestProbesFollowTheChecksAndNeedNoToken(t *testing.T) {
	site := open(t, admin.Flags{AdminToken: token})
	var stuck, draining atomic.Bool
	failsIf := func(flag *atomic.Bool, reason string) func() error {
		return func() error {
			if flag.Load() {
				return errors.New(reason)
			}
			return nil
		}
	}
	site.Health(failsIf(&stuck, "stuck"))
	site.Ready(failsIf(&draining, "draining"))
	expect := func(health, readiness string) {
		t.Helper()
		for probe, want := range map[string]string{"GET /healthz": health, "GET /readyz": readiness} {
			status, body := ask(t, site, probe, "Host: pod.test")
			if body != want+"\n" || (status == http.StatusOK) != (want == "ok") {
				t.Errorf("%s: got %d %q, want %q", probe, status, body, want)
			}
		}
	}
	expect("ok", "starting")
	site.Started()
	expect("ok", "ok")
	draining.Store(true)
	expect("ok", "draining")
	stuck.Store(true)
	expect("stuck", "stuck")
}

func TestTokenGuardsAllButTheProbes(t *testing.T) {
	site := open(t, admin.Flags{AdminToken: token})
	basic := func(text string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(text)) }
	for line, content := range map[string]string{
		"GET /metrics": "go_goroutines", "GET /debug/pprof/goroutine?debug=1": "goroutine profile", "POST /x": "mounted",
	} {
		for given, admitted := range map[string]bool{
			"Bearer " + token: true, basic("anyone:" + token): true,
			"": false, "Bearer": false, "Bearer " + token[1:]: false, token: false, basic(token + ":"): false,
		} {
			status, body := ask(t, site, line, "Authorization: "+given, "Host: game.test")
			if strings.Contains(body, content) != admitted || (status == http.StatusUnauthorized) == admitted {
				t.Errorf("%s with %q: got %d %.40q", line, given, status, body)
			}
		}
	}
	if status, _ := ask(t, site, "POST /x", "Authorization: Bearer "+token, "Origin: http://other.test"); status != 403 {
		t.Errorf("another site's page used a remembered password, and got %d", status)
	}
	if status, _ := ask(t, site, "GET /debug/pprof/cmdline", "Authorization: Bearer "+token); status != 404 {
		t.Errorf("the command line got status %d", status)
	}
}

func TestWithoutATokenOtherSitesAreRefused(t *testing.T) {
	site := open(t, admin.Flags{})
	const crossSite, link = "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"
	for _, c := range []struct {
		line    string
		headers []string
		want    int
	}{
		{"GET /metrics", nil, 200},
		{"GET /metrics", []string{"Host: localhost:9"}, 200},
		{"GET /metrics", []string{"Host: [::1]:9"}, 200},
		{"POST /x", []string{"Origin: " + strings.TrimSuffix(site.URL(), "/")}, 200},
		{"GET /", []string{crossSite, link}, 200},
		{"GET /", []string{crossSite, "Sec-Fetch-Dest: iframe"}, 403},
		{"POST /", []string{crossSite, link}, 403},
		{"GET /debug/pprof/heap", []string{crossSite, link}, 403},
		{"GET /metrics", []string{"Sec-Fetch-Site: same-site"}, 403}, // such as the game's page, on another port
		{"POST /x", []string{"Origin: null"}, 403},
		{"GET /metrics", []string{"Host: rebound.test", "Sec-Fetch-Site: same-origin"}, 403},
		{"GET /metrics", []string{"Host: 127.0.0.1.rebound.test"}, 403},
	} {
		if status, body := ask(t, site, c.line, c.headers...); status != c.want {
			t.Errorf("%s with %q: got %d %.60q, want %d", c.line, c.headers, status, body, c.want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, flags := range map[string]admin.Flags{
		"HOST:PORT or off":  {Admin: "9090"},
		"add --admin-token": {Admin: ":9090"},
		"not 5":             {AdminToken: "short"},
		"line break":        {AdminToken: token + "\n"},
	} {
		if err := flags.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, which lacks %q", flags, err, want)
		}
	}
	taken := strings.Trim(strings.TrimPrefix(open(t, admin.Flags{}).URL(), "http:"), "/")
	if _, err := admin.Open(admin.Flags{Admin: taken}, slog.Default()); err == nil {
		t.Error("a port was opened twice")
	}
}

func TestOffStillAnswersForHealth(t *testing.T) {
	site, stuck := open(t, admin.Flags{Admin: "off"}), errors.New("stuck")
	site.Health(func() error { return stuck })
	if site.URL() != "" || !errors.Is(site.Healthy(), stuck) {
		t.Errorf("the URL is %q, and the health %v", site.URL(), site.Healthy())
	}
}

func TestJSONLogsDurationsAndNamedValuesAsTextDoes(t *testing.T) {
	var log strings.Builder
	admin.Flags{Log: "json"}.Logger(&log).Info("a", "wait", time.Minute, "day", time.Monday, "n", 7, "cause", io.EOF)
	const want = `"level":"INFO","msg":"a","wait":"1m0s","day":"Monday","n":7,"cause":"EOF"}`
	if !strings.Contains(log.String(), want) {
		t.Errorf("logged %s", &log)
	}
}

func TestProfilesAreServedAsGosToolsAskForThem(t *testing.T) {
	const gzip = "\x1f\x8b"
	site := open(t, admin.Flags{})
	for path, want := range map[string]string{
		"": "allocs", "heap?gc=1": gzip, "profile?seconds=0.01": gzip, "trace?seconds=0.01": "go 1.",
		"profile?seconds=1e9": "seconds must be", "heap?seconds=1": "this profile takes no seconds",
	} {
		if status, body := ask(t, site, "GET /debug/pprof/"+path); !strings.HasPrefix(body, want) {
			t.Errorf("%s: got %d %.40q", path, status, body)
		}
	}
}
