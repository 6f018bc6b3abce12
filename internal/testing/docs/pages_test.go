package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/riposte-net/riposte"

var checkout, _ = filepath.Abs("../../..")

// A page is a file of the manual, named from the top of the checkout.
type page struct{ name, text string }

// A block is fenced code. From is the file that a comment before it says it is taken from.
type block struct{ from, language, code string }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func manual(t *testing.T) (pages []page) {
	top, _ := filepath.Glob(checkout + "/*.md")
	docs, _ := filepath.Glob(checkout + "/docs/*/*.md")
	for _, path := range slices.Concat(top, []string{checkout + "/docs/README.md"}, docs) {
		pages = append(pages, page{strings.TrimPrefix(path, checkout+"/"), read(t, path)})
	}
	if len(pages) < 20 {
		t.Fatalf("the manual has only %d pages", len(pages))
	}
	return pages
}

var fence = regexp.MustCompile("(?ms)^(?:<!-- from (\\S+) -->\n)?```(\\w*)\n(.*?)^```$")

func (p page) blocks() (blocks []block) {
	for _, m := range fence.FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, block{m[1], m[2], m[3]})
	}
	return blocks
}

// beside returns the path of what the page names.
func (p page) beside(name string) string { return filepath.Join(checkout, filepath.Dir(p.name), name) }

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, p := range manual(t) {
		for _, m := range link.FindAllStringSubmatch(fence.ReplaceAllString(p.text, ""), -1) {
			target := p.beside(m[1])
			if m[1] == "" {
				target = filepath.Join(checkout, p.name)
			}
			if _, err := os.Stat(target); err != nil || m[2] != "" && !slices.Contains(anchors(read(t, target)), m[2]) {
				t.Errorf("%s: [%s leads nowhere", p.name, m[0])
			}
		}
	}
}

var heading, punctuation = regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)

func anchors(text string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}
