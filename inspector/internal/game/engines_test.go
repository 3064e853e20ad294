package game_test

import (
	"flag"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

var engines = flag.Bool("engines", false, "install Phaser, three.js, PixiJS and Vite with npm, and check the games in testdata/engines")

// The mouse goes to the canvas first, and then back and forth.
const enginePlay = "0.2s down ArrowRight; 0.6s up ArrowRight; 0.8s move -500,-200; 0.9s move 40,0; 1s move 40,0; 1.1s move -40,0"

var cureMark = regexp.MustCompile(`(?m)^([ \t]*).* // want [\w-]+; cure: (.*)$`)

func runIn(t *testing.T, folder string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

// sourcesIn has each TypeScript file of a game, by its path from the game's folder.
func sourcesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(folder), "src/*.ts")
	must(t, err)
	sources := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join(folder, path))
		must(t, err)
		sources[path] = string(text)
	}
	return sources
}

// serveWithVite returns the address of a dev server, which ends with the test.
func serveWithVite(t *testing.T, project, name string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	must(t, listener.Close())
	cmd := exec.CommandContext(t.Context(), "node", "node_modules/vite/bin/vite.js", name, "--host", "127.0.0.1", "--port", port, "--strictPort")
	cmd.Dir = project
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	address := "http://127.0.0.1:" + port + "/"
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(address); err == nil {
			must(t, response.Body.Close())
			return address
		}
	}
	t.Fatal("Vite did not start")
	return ""
}

// "make engines" runs this. It needs the network, for npm.
// It checks three small TypeScript games, on Phaser, three.js and PixiJS, from Vite's dev server and from its
// minified build. Each game has every kind of fault.
func TestEngineGamesAreRightFromViteAndFromItsBuild(t *testing.T) {
	if !*engines {
		t.Skip("give -engines to run it")
	}
	project := t.TempDir()
	must(t, os.CopyFS(project, os.DirFS(filepath.Join("testdata", "engines"))))
	runIn(t, project, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")
	for _, name := range []string{"phaser", "three", "pixi"} {
		folder := filepath.Join(project, name)
		faulty := sourcesIn(t, folder)
		checkBuilt := func(t *testing.T, wantsPatch bool) summary.Check {
			runIn(t, project, "node", "node_modules/vite/bin/vite.js", "build", name, "--sourcemap")
			return checkPage(t, filepath.Join(folder, "dist"), playWith(t, enginePlay, wantsPatch))
		}
		checkServed := func(t *testing.T, wantsPatch bool) summary.Check {
			return checkPage(t, serveWithVite(t, project, name), playWith(t, enginePlay, wantsPatch))
		}
		write := func(change func(string) string) {
			for path, text := range faulty {
				must(t, os.WriteFile(filepath.Join(folder, path), []byte(change(text)), 0o600))
			}
		}
		for how, checkGame := range map[string]func(*testing.T, bool) summary.Check{"built": checkBuilt, "served": checkServed} {
			t.Run(name+" "+how+" faulty", func(t *testing.T) {
				write(strings.Clone)
				r := checkGame(t, true)
				if diff := cmp.Diff(wantedLines(faulty), slices.Sorted(slices.Values(namedLines(r)))); diff != "" {
					t.Errorf("lines (-want +got):\n%s", diff)
				}
				applyProvedPatch(t, folder, r)
				runIn(t, project, "node", "node_modules/typescript/bin/tsc", "--noEmit")
				r = checkBuilt(t, false)
				if r.Verdict != check.Same {
					t.Errorf("built from the patched source, it is %s: %s", r.Verdict, r.Summary)
				}
			})
			t.Run(name+" "+how+" cured", func(t *testing.T) {
				write(func(text string) string { return cureMark.ReplaceAllString(text, "$1$2") })
				if r := checkGame(t, false); r.Verdict != check.Same {
					t.Errorf("%s: %s %q", r.Verdict, r.Summary, namedLines(r))
				}
			})
		}
	}
}
