package origin

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWhoIsAdmitted(t *testing.T) {
	set, err := Parse([]string{"https://Games.test:443/", "http://localhost:5173", "https://*.portal.test"})
	if err != nil {
		t.Fatal(err)
	}
	all, _ := Parse([]string{"*"})
	for origin, want := range map[string]bool{
		"https://games.test": true, "http://games.test": false, "https://games.test:8443": false,
		"http://localhost:5173": true, "http://localhost": false, "https://a.games.test": false,
		"https://html.portal.test": true, "https://a.b.portal.test": true, "https://portal.test": false,
		"https://myportal.test": false, "http://html.portal.test": false, "https://html.portal.test:8443": false,
		"https://html.portal.test.other.test": false, "https://other.test/.portal.test": false, "null": false,
	} {
		if set.Admits(origin) != want || !all.Admits(origin) || (Set{}).Admits(origin) {
			t.Errorf("%s: admitted by the list %v, by a star %v", origin, set.Admits(origin), all.Admits(origin))
		}
	}
	if !set.Names("https://games.test") || set.Names("https://html.portal.test") || all.Names("https://games.test") {
		t.Error("a star was taken for a name, or the reverse")
	}
}

func TestWhatIsNoOrigin(t *testing.T) {
	for _, text := range []string{
		"", "null", "games.test", "*.games.test", "ftp://games.test", "https://games.test/duel", "https://games.test?a",
		"https://ann@games.test", "https://*", "https://*.", "https://a*.test", "https://*.*.test", "https://bücher.test",
	} {
		if _, err := Parse([]string{text}); err == nil || !strings.Contains(err.Error(), "not an origin") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestOnlyAnAdmittedPageMayReadAnswers(t *testing.T) {
	for _, method := range []string{http.MethodGet, http.MethodOptions} {
		for admitted, want := range map[bool]string{true: "https://games.test", false: ""} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(method, "/", nil)
			r.Header.Set("Origin", "https://games.test")
			answered := Share(w, r, func(*http.Request) bool { return admitted })
			if h := w.Header(); h.Get("Access-Control-Allow-Origin") != want || h.Get("Vary") != "Origin" ||
				answered != (admitted && method == http.MethodOptions) {
				t.Errorf("%s, admitted %v: answered %v with %v", method, admitted, answered, h)
			}
		}
	}
}
