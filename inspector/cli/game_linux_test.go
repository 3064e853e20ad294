package cli_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/cli"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

func windowSession(t *testing.T, o session.Options) *session.Session {
	t.Helper()
	o.Games = lanes.Scenes()
	o.PresetDir = t.TempDir()
	s, err := session.New(cli.ForWindow(o))
	must(t, err)
	must(t, s.Start())
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func pollUntil(t *testing.T, s *session.Session, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for s.Poll(); !done(); s.Poll() {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s\nnotice %v, output %q", what, s.Notices.Last(), s.Run.Lane().Output)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestTheWindowRefusesAtOnceWhatIsNoGame(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("my lua", 0o700))
	must(t, os.WriteFile("my lua/main.lua", nil, 0o600))
	must(t, os.WriteFile("frames.csv", []byte("1,2\n"), 0o700))
	must(t, os.WriteFile("locked", []byte("#!/bin/sh\n"), 0o600))
	s := windowSession(t, session.Options{})
	for text, want := range map[string]string{
		"my lua":            "try: love 'my lua'",
		"./nowhere":         "no such folder, file or program",
		"gone.html":         "no such folder or file",
		"./locked":          "chmod +x",
		"sh -c 'true":       "not closed",
		"true | true":       "needs a shell",
		"A=1 true":          "env NAME=value",
		"cd nowhere && pwd": "no such folder",
		"''":                "names no program",
	} {
		if err := s.Game.Attach(text); err == nil || !strings.Contains(err.Error(), want) || s.Game.Starting() {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for path, want := range map[string]bool{"frames.csv": false, "locked": true, "/bin/sh": true, "http://localhost:1": true, "": false} {
		if s.Game.LooksLikeGame(path) != want {
			t.Errorf("%q: want %v", path, want)
		}
	}
}

func TestACommandShowsItsOutputAndIsFoundAgainFromAnotherFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	script := "#!/bin/sh\nprintf '\\033[31mred\\033[0m\\n'; cat level >&2; exit 3\n"
	must(t, os.WriteFile("my game's", []byte(script), 0o700))
	must(t, os.WriteFile("level", []byte("no line break"), 0o600))
	s := windowSession(t, session.Options{})
	text := "./my game's"
	for range 2 {
		must(t, s.Game.Attach(text))
		pollUntil(t, s, "its end, and its output", func() bool {
			hasEnded := !s.Game.Starting() && s.Run.About().State == source.Ended
			return hasEnded && slices.Equal(s.Run.Lane().Output, []string{"red", "no line break"})
		})
		if about := s.Run.About(); about.Exit != "exit status 3" || !about.Failed || s.Run.Lane().OutputLines != 2 {
			t.Errorf("%+v", about)
		}
		text = s.Game.Text()
		t.Chdir(t.TempDir())
	}
}

// pageTiedToFrames moves a square by 2 px in each frame, on line 6.
const pageTiedToFrames = `<!doctype html><canvas></canvas><script>
const context = document.querySelector("canvas").getContext("2d");
let x = 0;
function draw() {
  x += 2;
  context.fillRect(x % 300, 10, 10, 10);
  requestAnimationFrame(draw);
}
draw();
console.log("%cready in %d", "color: red", 5, {lives: 3});
const first = Math.random();
console.log(first);
throw new Error("oops");
</script>`

func firstRandom(text string) string { return regexp.MustCompile(`0\.\d{6,}`).FindString(text) }

func TestTheWindowAttachesAndChecksAPage(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "index.html"), []byte(pageTiedToFrames), 0o600))
	const seed = 7
	s := windowSession(t, session.Options{Finder: cli.HeadlessFinder(seed)})
	must(t, s.Game.Attach(folder))
	pollUntil(t, s, "a named comb", func() bool {
		now, _ := s.Run.Lane().Now()
		combs := s.Run.Lane().Combs(now)
		if len(combs) != 1 || combs[0].Name != "index.html:6" {
			return false
		}
		return math.Abs(combs[0].Places[5]-5) < 0.01
	})
	pollUntil(t, s, "its console", func() bool {
		output := s.Run.Lane().Output
		return slices.Contains(output, "ready in 5 Object {lives: 3}") && slices.Contains(output, "Uncaught Error: oops") && firstRandom(strings.Join(output, " ")) != ""
	})
	must(t, s.Check.Play(30))
	pollUntil(t, s, "the modelled display", func() bool { return s.Check.Playing() == 30 })
	must(t, s.Check.Play(0))
	pollUntil(t, s, "the real display", func() bool { return s.Check.Playing() == 0 })

	// The copy tells its first random number by the name of a file that it does not find.
	attached := firstRandom(strings.Join(s.Run.Lane().Output, " "))
	must(t, os.WriteFile(filepath.Join(folder, "index.html"), []byte(strings.Replace(pageTiedToFrames, "throw", "new Image().src = first; //", 1)), 0o600))
	s.Check.Start()
	pollUntil(t, s, "the check", func() bool { return !s.Check.Running() })
	if r := s.Check.Result(); r == nil || r.Verdict != check.Differs || r.Game != folder {
		t.Fatalf("%+v, %v", r, s.Notices.Last())
	}
	if checked := firstRandom(strings.Join(s.Check.Result().Warnings, " ")); checked != attached || attached == "" {
		t.Errorf("with the seed %d, the attached page drew %q, and its copy %q", seed, attached, checked)
	}
}
