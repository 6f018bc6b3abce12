package inspector

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"sync"
	"text/template"

	"github.com/evanw/esbuild/pkg/api"
)

var (
	//go:embed page/*.ts
	scripts embed.FS
	//go:embed page/page.html
	skeleton string
	//go:embed page/page.css
	style string
)

// render returns the page with its script and style inside it. Given no state, the page asks for one every second.
func render(s *state) ([]byte, error) {
	script, err := bundle()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(s) // which escapes <, so no name can end the element that holds it
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = template.Must(template.New("").Parse(skeleton)).Execute(&page, map[string]string{
		"Script": script, "ScriptHash": hash(script), "Style": lines(style), "StyleHash": hash(lines(style)),
		"State": string(data),
	})
	return page.Bytes(), err
}

// lines ends lines as a browser does before it takes a hash. A checkout on Windows may end them otherwise.
func lines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// bundle compiles the script on first use. It reads no disk, so it works in a program that is far from its source.
var bundle = sync.OnceValues(func() (string, error) {
	const namespace = "inspector"
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"main.ts"}, Bundle: true, Format: api.FormatESModule, Target: api.ES2022,
		TsconfigRaw: "{}", MinifyWhitespace: true, MinifySyntax: true,
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				return api.OnResolveResult{Path: path.Base(args.Path), Namespace: namespace}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				source, err := scripts.ReadFile("page/" + args.Path)
				return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
			})
		}}},
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("compile the inspector's page: %s", result.Errors[0].Text)
	}
	return string(result.OutputFiles[0].Contents), nil
})
