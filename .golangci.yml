version: "2"

run:
  timeout: 20m

linters:
  enable:
    - depguard
    - errorlint
    - gocyclo
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 25
    errcheck:
      exclude-functions:
        - (*os.File).Close # of files that were only read
        - fmt.Fprintln # messages on standard error
        - fmt.Fprintf
    depguard:
      rules:
        timestep:
          list-mode: strict
          files: ["**/loopcore/timestep/*.go", "!$test"]
          allow: [$gostd]
        loopcore:
          list-mode: strict
          files: ["**/loopcore/*.go", "!$test"]
          allow: [$gostd, golang.org/x/sys, github.com/loopscope/loopscope/loopcore/timestep, github.com/loopscope/loopscope/loopcore/internal, github.com/loopscope/loopscope/loopcore/packed]
        below-the-widgets:
          files: ["**/loopcore/**", "**/presets/**"]
          deny:
            - pkg: github.com/loopscope/loopscope/widgets
              desc: imports go cmd -> inspector -> widgets, presets -> loopcore
        below-the-presets:
          files: ["**/loopcore/**", "**/widgets/**"]
          deny:
            - pkg: github.com/loopscope/loopscope/presets
              desc: imports go cmd -> inspector -> widgets, presets -> loopcore
        below-the-inspector:
          files: ["**/loopcore/**", "**/presets/**", "**/widgets/**"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector
              desc: imports go cmd -> inspector -> widgets, presets -> loopcore
        without-cgo:
          files: ["**/loopcore/**", "**/presets/**", "**/widgets/chart/**", "**/inspector/internal/**", "**/inspector/cli/**", "!**/inspector/cli/gui.go", "!**/inspector/internal/window/*.go", "!**/inspector/internal/window/ui/*.go"]
          deny:
            - pkg: github.com/AllenDang
              desc: only widgets and the window touch giu
            - pkg: github.com/loopscope/loopscope/widgets$
              desc: it needs cgo; use widgets/chart
            - pkg: github.com/loopscope/loopscope/inspector$
              desc: it needs cgo
            - pkg: github.com/loopscope/loopscope/inspector/internal/window$
              desc: it needs cgo; only cli/gui.go imports it
            - pkg: github.com/loopscope/loopscope/inspector/internal/window/ui$
              desc: it needs cgo
        browser-driver:
          files: [$all, "!**/inspector/internal/in/probe/web/*.go", "!$test"]
          deny:
            - pkg: github.com/chromedp
              desc: only in/probe/web drives a browser
        # Inside inspector/internal, each of these layers imports only those before it:
        # base, lanes, in, judge, out, game, progress, session, and then classroom or window.
        below-lanes:
          files: ["**/inspector/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/lanes
              desc: a layer imports only those before it; see docs/architecture.md
        below-in:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/in
              desc: a layer imports only those before it; see docs/architecture.md
        below-judge:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/judge
              desc: a layer imports only those before it; see docs/architecture.md
        below-out:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "**/inspector/internal/judge/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/out
              desc: a layer imports only those before it; see docs/architecture.md
        below-game:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "**/inspector/internal/judge/**", "**/inspector/internal/out/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/game
              desc: a layer imports only those before it; see docs/architecture.md
        below-progress:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "**/inspector/internal/judge/**", "**/inspector/internal/out/**", "**/inspector/internal/game/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/progress
              desc: a layer imports only those before it; see docs/architecture.md
        below-session:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "**/inspector/internal/judge/**", "**/inspector/internal/out/**", "**/inspector/internal/game/**", "**/inspector/internal/progress/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/session
              desc: a layer imports only those before it; see docs/architecture.md
        below-window:
          files: ["**/inspector/internal/base/**", "**/inspector/internal/lanes/**", "**/inspector/internal/in/**", "**/inspector/internal/judge/**", "**/inspector/internal/out/**", "**/inspector/internal/game/**", "**/inspector/internal/progress/**", "**/inspector/internal/session/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/classroom
              desc: a layer imports only those before it; see docs/architecture.md
            - pkg: github.com/loopscope/loopscope/inspector/internal/window
              desc: a layer imports only those before it; see docs/architecture.md
        judge-starts-nothing:
          files: ["**/inspector/internal/judge/**", "!$test"]
          deny:
            - pkg: github.com/loopscope/loopscope/inspector/internal/in/probe/
              desc: a verdict comes from a probe.Player, whatever plays the game
            - pkg: github.com/loopscope/loopscope/inspector/internal/in/process
              desc: only in/ and game start a process
            - pkg: os/exec
              desc: only in/ and game start a process
        flags-stay-in-cli:
          files: ["**/inspector/internal/**"]
          deny:
            - pkg: github.com/spf13
              desc: cli turns flags into plain values
  exclusions:
    rules:
      # What is deprecated as our own plumbing is still ours to use.
      - linters: [staticcheck]
        text: 'SA1019: (.*/)?\(?\*?(loopcore|remote|textfile|widgets|chart)\.'
      - linters: [staticcheck]
        text: 'SA1019: .*/(loopcore/packed|presets/textfile)"? is deprecated'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
