LINT_VERSION := v2.15.0
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/loopscope/lint-$(LINT_VERSION)
LINT := $(TOOLS)/golangci-lint
SHELL := bash
.SHELLFLAGS := -o pipefail -c

# Only these link giu. The rest are tested with -race, which would build it again.
GUI := ./widgets ./inspector ./inspector/internal/window ./inspector/internal/window/ui
PURE = $(shell go list ./... | grep -vE '/(widgets|inspector|window|window/ui|examples/embed)$$')
# These link Ebitengine. Their tests run the game as a process of its own, which -race would not see.
EBITENGINE = $(shell go list ./loopcore/ebitenscope ./cmd/examples/ebitengine)
# The tests of these mostly reckon, and would take minutes under -race. The commands' tests run their goroutines under it.
RECKONING = $(shell go list $(addprefix ./inspector/internal/,judge/findings judge/diff judge/check judge/film judge/trial classroom in/captures in/source game))
# So would these tests of the commands, which compare two films pixel by pixel, or compress the course.
SLOW_UNDER_RACE := 'TestEachReportLoadsByItself|TestCheckWritesBothDisplays|TestTheCourseWorksInABrowser'

SOURCES := cmd inspector loopcore presets widgets
C_FILES = $(shell find $(SOURCES) .ci/wine -name '*.[ch]')

# This is a module of its own.
API := cmd/internal/api

# giu's libraries need macOS 15.0. Without this, a program would demand the builder's own version.
export MACOSX_DEPLOYMENT_TARGET ?= 15.0

# The JavaScript tools. npm writes .package-lock.json last, so that marks a whole install.
JS := .ci/js
JS_TOOLS := $(JS)/node_modules/.bin
JS_INSTALLED := $(JS)/node_modules/.package-lock.json

.PHONY: run build test test-windows lint cross trials engines bench soak fuzz dist site pictures

run:
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		echo "There is no display, so here is a short live run in the terminal."; \
		CGO_ENABLED=0 go run ./cmd/loopscope run --live --duration 3s; \
	else \
		$(MAKE) --no-print-directory build && bin/loopscope $(ARGS); \
	fi

build:
	@bash .ci/packages run
	@echo "Building. The first build of the window takes about 5 minutes, and warns about imnodes."
	go build -o bin/ ./cmd/loopscope

test:
	@bash .ci/packages test
	go build ./...
	$(MAKE) --no-print-directory lint cross
	GORACE=atexit_sleep_ms=0 go test -race -tags nogui -timeout 20m -skip $(SLOW_UNDER_RACE) $(filter-out $(EBITENGINE) $(RECKONING),$(PURE))
	go test -tags nogui -run $(SLOW_UNDER_RACE) ./inspector/cli
	go test $(RECKONING)
	CGO_ENABLED=0 go test -count=1 $(EBITENGINE)
	go test $(GUI)
	cd $(API) && go test -count=1 .

test-windows:
	@bash .ci/packages wine
	@echo "The first build of the window for Windows takes about 10 minutes."
	xvfb-run --auto-servernum bash .ci/test-windows $(PURE)

# An npm package may hold Go files. The go tools skip .ci for its dot, but gofmt must be given its folders.
lint: $(LINT) $(JS_INSTALLED)
	@bash .ci/packages lint
	@unformatted=$$(gofmt -l $(SOURCES)); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	CGO_ENABLED=0 GOOS=windows go vet $(PURE)
	go run ./cmd/internal/plainlint $(SOURCES)
	$(LINT) run ./...
	cd $(API) && go vet . && $(LINT) run .
	clang-format --dry-run --Werror $(C_FILES)
	cppcheck --quiet --enable=warning,portability --error-exitcode=1 $(filter %.c,$(C_FILES))
	for project in $(JS)/tsconfig*.json; do $(JS_TOOLS)/tsc -p $$project || exit 1; done
	$(JS_TOOLS)/eslint -c $(JS)/eslint.config.js inspector cmd
	bash .ci/lint-loops

cross:
	for target in windows/amd64 windows/arm64 darwin/arm64 linux/arm64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build $(PURE) || exit 1; \
	done
	GOOS=js GOARCH=wasm go build ./loopcore/...
	GOOS=js GOARCH=wasm go vet ./inspector/internal/classroom/wasm

$(LINT):
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(JS_INSTALLED): $(JS)/package.json $(JS)/package-lock.json
	@bash .ci/packages lint
	cd $(JS) && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

# "make trials FIRST=5001" takes other pages.
trials:
	@bash .ci/packages test
	CGO_ENABLED=0 go test -v -run Generated -timeout 2h ./inspector/internal/game -pages 300 -first $(or $(FIRST),4001) | grep -vE '^(=== | *--- PASS)'

engines:
	@bash .ci/packages test
	CGO_ENABLED=0 go test -v -run EngineGames -timeout 1h ./inspector/internal/game -engines | grep -vE '^=== '

bench:
	@bash .ci/packages test
	go test -p 1 -run '^$$' -bench . -timeout 30m ./... | grep -vE '^(\?|ok|PASS|goos|goarch|pkg)'

soak:
	@bash .ci/packages test
	go test -run '^$$' -bench RealWindow -timeout 40m ./inspector/internal/window -soak 20m
	go test -v -run '^$$' -bench AttachedMemory -timeout 20m ./inspector/internal/in/probe/web -soak 10m

FUZZ := -fuzztime 3m -fuzzminimizetime 1s
fuzz:
	go test -run '^$$' -fuzz FuzzParse $(FUZZ) ./presets
	go test -run '^$$' -fuzz FuzzTable $(FUZZ) ./inspector/internal/in/captures
	go test -run '^$$' -fuzz FuzzJSON $(FUZZ) ./inspector/internal/in/captures
	go test -run '^$$' -fuzz FuzzChromeTrace $(FUZZ) ./inspector/internal/in/captures
	go test -run '^$$' -fuzz FuzzFramestats $(FUZZ) ./inspector/internal/in/captures
	go test -run '^$$' -fuzz FuzzGzip $(FUZZ) ./inspector/internal/in/captures
	go test -run '^$$' -fuzz FuzzRead $(FUZZ) ./loopcore/recording
	go test -run '^$$' -fuzz FuzzMessages $(FUZZ) ./loopcore/remote
	go test -run '^$$' -fuzz FuzzLines $(FUZZ) ./loopcore/remote
	go test -run '^$$' -fuzz FuzzPicture $(FUZZ) ./inspector/internal/in/gamepicture
	go test -run '^$$' -fuzz FuzzDrawn $(FUZZ) ./inspector/internal/in/source
	go test -run '^$$' -fuzz FuzzScript $(FUZZ) ./inspector/internal/in/probe
	go test -run '^$$' -fuzz FuzzRecorded $(FUZZ) ./inspector/internal/in/probe
	go test -run '^$$' -fuzz FuzzCollection $(FUZZ) ./inspector/internal/in/probe/web
	go test -run '^$$' -fuzz FuzzWatched $(FUZZ) ./inspector/internal/in/code
	go test -run '^$$' -fuzz FuzzRing $(FUZZ) ./inspector/internal/in/probe/native

# "make dist SYSTEM=windows" builds the Windows archive on Linux.
SYSTEM ?= $(GOOS)
dist:
	@bash .ci/packages $(if $(filter windows,$(SYSTEM)),windows,run)
	bash .ci/dist $(SYSTEM)

site:
	CGO_ENABLED=0 go run ./cmd/loopscope export course $(wildcard lessons/*.toml) -o dist/site

pictures: build
	@bash .ci/packages pictures
	bash .ci/pictures
