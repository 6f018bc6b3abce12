# `go test ./...` needs only Go. `make check` adds everything that needs more; .ci/install gets those programs.

LINT := bin/golangci-lint
DESKTOP := games/soldier/desktop
WASM := GOOS=js GOARCH=wasm
WASM_EXEC := $(shell go env GOROOT)/lib/wasm/go_js_wasm_exec

.PHONY: check programs lint typescript race portable cross identical e2e bench desktop

check: programs lint typescript race portable cross identical e2e bench desktop

programs:
	.ci/install

$(LINT): tools/go.mod tools/go.sum
	go -C tools build -o ../$(LINT) github.com/golangci/golangci-lint/v2/cmd/golangci-lint

lint: $(LINT)
	go mod tidy -diff
	$(LINT) run ./...
	$(WASM) $(LINT) run --build-tags= ./lobby ./nat ./internal/rtc ./internal/script ./web/page/... ./web/bridge/... ./games/soldier/client/... ./games/swords/client/... ./examples/duel/client/... ./examples/swarm/client/... ./examples/ball/client/...
	$(LINT) run --build-tags=portable ./socket/...

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund
	touch $@

# A page is checked against types that are generated afresh.
typescript: tools/node_modules games/swords/page/node_modules
	go run ./games/swords bridge
	go run ./web/bridge/testdata bridge
	for project in $$(git ls-files '*/tsconfig.json'); do tools/node_modules/.bin/tsc -p $$project || exit; done
	tools/node_modules/.bin/oxlint --deny-warnings $$(git ls-files '*.ts')

# Only these packages have goroutines.
race:
	go test -race ./nat/... ./socket/... ./connect/... ./examples/chat/... ./play/... ./web/... ./app/... ./internal/inbox/...

portable:
	go test -tags portable ./socket/... ./connect/... ./play/... ./app/...

cross:
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...

# geom must give the same bits on every processor, and lobby the same JSON in a browser. An e2e test holds a
# whole match to the same bits.
identical:
	GOAMD64=v3 go test ./geom
	GOARCH=arm64 go test -exec qemu-aarch64 ./geom
	env -i PATH="$$PATH" HOME="$$HOME" $(WASM) go test -exec $(WASM_EXEC) ./geom ./lobby

# One package at a time: each starts browsers.
e2e:
	go test -tags e2e -p 1 $$(git grep -l '^//go:build.*e2e' -- '*_test.go' ':!bench' ':!$(DESKTOP)' | xargs -n1 dirname | sort -u | sed 's|^|./|')

# The benchmarks are a module of their own. Their tests run every peer for a moment, and assert nothing of speed.
bench: $(LINT)
	go -C bench mod tidy -diff
	cd bench && ../$(LINT) run ./...
	GOOS=darwin GOARCH=arm64 go -C bench vet ./...
	go -C bench test -tags e2e ./...

# The desktop client is a module of its own, since it needs cgo everywhere but on Windows.
desktop: $(LINT)
	go -C $(DESKTOP) mod tidy -diff
	cd $(DESKTOP) && $(CURDIR)/$(LINT) run ./...
	GOOS=windows GOARCH=amd64 go -C $(DESKTOP) vet .
	go -C $(DESKTOP) test -race ./internal/guest ./internal/stereo
	go -C $(DESKTOP) test -tags e2e ./...
