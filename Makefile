LINT_VERSION := v2.15.0
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/loopscope/lint-$(LINT_VERSION)
LINT := $(TOOLS)/golangci-lint
SHELL := bash
.SHELLFLAGS := -o pipefail -c

# Only the GUI packages link giu, which takes about 5 minutes to compile. Other build flags, such as -race or
# -trimpath, repeat that build. So only the PURE packages, which are all the others, are tested with -race.
GUI := ./widgets ./inspector ./inspector/internal/window ./inspector/internal/window/ui
PURE = $(shell go list ./... | grep -vE '/(widgets|inspector|window|window/ui|examples/embed)$$')
# These packages link Ebitengine. Their tests run the game in a separate process, so -race would find nothing.
EBITENGINE = $(shell go list ./loopcore/ebitenscope ./cmd/examples/ebitengine)
# The tests of these packages are CPU-heavy, and would take minutes with -race. Their concurrent code still runs with
# -race, in the tests of inspector/cli.
CPU_HEAVY = $(shell go list $(addprefix ./inspector/internal/,judge/findings judge/diff judge/check judge/film judge/trial classroom in/captures in/source game))
# These tests of inspector/cli would also take minutes with -race. They run the guides, compare two films pixel by
# pixel, or compress the course.
SLOW_UNDER_RACE := 'TestTheGuidesCommands|TestEachReportLoadsByItself|TestCheckWritesBothDisplays|TestTheCourseWorksInABrowser'

SOURCES := cmd inspector loopcore presets widgets
C_FILES = $(shell find $(SOURCES) .ci/wine -name '*.[ch]')

# This folder is a separate Go module, so ./... does not include it.
API := cmd/internal/api

# giu's libraries need macOS 15.0. Without this setting, the program would require the macOS version that it was built
# on.
export MACOSX_DEPLOYMENT_TARGET ?= 15.0

# These are the JavaScript linters. npm writes .package-lock.json last, so that file shows that the install finished.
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

# The first build prints compiler warnings from imnodes, a C++ library that comes with giu. They are harmless.
build:
	@bash .ci/packages run
	@echo "Building. The first build of the window takes about 5 minutes, and warns about imnodes."
	go build -o bin/ ./cmd/loopscope

# This runs the linters and the tests on this system. For macOS and arm64 it only compiles the code (see "cross").
test:
	@bash .ci/packages test
	go build ./...
	$(MAKE) --no-print-directory lint cross
	GORACE=atexit_sleep_ms=0 go test -race -tags nogui -timeout 20m -skip $(SLOW_UNDER_RACE) $(filter-out $(EBITENGINE) $(CPU_HEAVY),$(PURE))
	go test -tags nogui -run $(SLOW_UNDER_RACE) ./inspector/cli
	go test $(CPU_HEAVY)
	CGO_ENABLED=0 go test -count=1 $(EBITENGINE)
	go test $(GUI)
	cd $(API) && go test -count=1 .

# This runs the Windows tests under Wine. It is not part of "make test".
test-windows:
	@bash .ci/packages wine
	@echo "The first build of the window for Windows takes about 10 minutes."
	xvfb-run --auto-servernum bash .ci/test-windows $(PURE)

# gofmt is given the source folders by name, because an npm package under .ci may contain Go files. The other Go tools
# skip .ci, as its name starts with a dot.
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

# This checks that the packages without the GUI compile for other systems. It runs no tests.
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

# This runs "check" on 300 generated pages. "make trials FIRST=5001" generates a different set.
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
