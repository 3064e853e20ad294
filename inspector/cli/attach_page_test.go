//go:build linux

package cli_test

import (
	"bufio"
	"bytes"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// attachedPageLimit ends an inspector whose page never sends enough frames.
const attachedPageLimit = "2m"

// recordPage attaches to a test page until it has sent some frames, presses
// Ctrl-C, and returns the recording's path. Nothing may be left behind.
func recordPage(t *testing.T, page string, frames int, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.lsr")
	temporary := browserTempDir(t)

	flags = append(flags, "--record", path, "--duration", attachedPageLimit, filepath.Join("testdata", "attach", page))
	cmd := command(t, "attach --headless --offline --size 640x200 --csv -", flags...)
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	rows := bufio.NewScanner(out)
	seen := 0
	for seen <= frames && rows.Scan() {
		seen++
	}
	if len(processesThatName(temporary)) == 0 {
		t.Errorf("no browser has its profile in %s", temporary)
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, out)
	if err := cmd.Wait(); err != nil || seen <= frames {
		t.Fatalf("after %d rows: %v\n%s", seen, err, &complaints)
	}
	checkNothingIsLeftIn(t, temporary)
	return path
}

// processesThatName returns the command lines that have a text in them.
func processesThatName(text string) (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		line, _ := os.ReadFile(path) // The process may have ended.
		if bytes.Contains(line, []byte(text)) {
			found = append(found, string(line))
		}
	}
	return found
}

func checkNothingIsLeftIn(t *testing.T, folder string) {
	t.Helper()
	// A process that was killed takes a moment to go.
	deadline := time.Now().Add(time.Minute)
	for len(processesThatName(folder)) > 0 {
		if time.Now().After(deadline) {
			t.Fatalf("these are left running: %q", processesThatName(folder))
		}
		time.Sleep(10 * time.Millisecond)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("these files are left: %v", left)
	}
}

func eachRecordedFrame(t *testing.T, path string, look func(*loopcore.Report)) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer func() { _ = file.Close() }()
	recorded, err := recording.Read(file)
	must(t, err)
	must(t, recorded.Each(func(r *loopcore.Report) error {
		look(r)
		return nil
	}))
}

func findingIDsOf(s summary) (ids []string) {
	for _, f := range s.Findings {
		ids = append(ids, f.ID)
	}
	return ids
}

func TestAnAttachedPageWithStepsAndNoInterpolationHasABeat(t *testing.T) {
	s := figures(t, "report", recordPage(t, "steps.html", 150, "--refresh", "60"))
	if !slices.Contains(findingIDsOf(s), "beat") {
		t.Errorf("%+v", s)
	}
	modelled := figures(t, "run --loop fixed --blend none --step 1/50 --fps 0 --refresh 60 --duration 10s")
	within(t, "judder", s.Judder, modelled.Judder, modelled.Judder/10)
}

func TestAnAttachedPageThatInterpolatesHasNoBeatOnAFasterDisplay(t *testing.T) {
	s := figures(t, "report", recordPage(t, "smooth.html", 150, "--refresh", "144"))
	near(t, "the usual frame time", s.FrameMS["p50"], 1000.0/144)
	if slices.Contains(findingIDsOf(s), "beat") || s.Judder > 0.1 {
		t.Errorf("%+v", s)
	}
}

func TestAnAttachedPageIsCappedAndSlowedFromItsFirstFrame(t *testing.T) {
	path := recordPage(t, "smooth.html", 20, "--refresh", "60", "--fps", "30", "--slow", "1.5")
	near(t, "the usual frame time", figures(t, "report", path).FrameMS["p50"], 1.5*1000/30)
	eachRecordedFrame(t, path, func(r *loopcore.Report) {
		if r.Slow != 1.5 || r.FPS != 20 {
			t.Errorf("frame %d has slow %v and a cap of %v", r.Index, r.Slow, r.FPS)
		}
	})
}

func TestAnAttachedPagesRecordingHasZonesAndPictures(t *testing.T) {
	var zones []string
	pictures := 0
	eachRecordedFrame(t, recordPage(t, "steps.html", 150), func(r *loopcore.Report) {
		for _, z := range r.Zones {
			zones = append(zones, strings.Repeat("> ", z.Depth)+z.Name)
		}
		if len(r.Picture) == 0 {
			return
		}
		pictures++
		size, err := jpeg.DecodeConfig(bytes.NewReader(r.Picture))
		if err != nil || max(size.Width, size.Height) > 400 {
			t.Errorf("frame %d has a picture of %dx%d: %v", r.Index, size.Width, size.Height, err)
		}
	})
	slices.Sort(zones)
	zones = slices.Compact(zones)
	if !slices.Equal(zones, []string{"> physics", "frame (fixed.js)"}) {
		t.Errorf("the zones are %q", zones)
	}
	if pictures == 0 {
		t.Error("no frame has a picture")
	}
}

func TestAnAttachedPageThatFailsFailsTheCommand(t *testing.T) {
	t.Parallel()
	for want, script := range map[string]string{
		"the page throws TypeError: Cannot read properties of null (reading 'y') at game.js:1": `let frames = 0; eachFrame(() => { if (frames++ > 9) null.y; });`,
		// No browser can make so long an array, so the page's process ends.
		"the page crashed": `let frames = 0; eachFrame(() => { if (frames++ > 9) "x".repeat(2 ** 28).split(""); });`,
	} {
		cmd := command(t, "attach --headless --offline --duration "+attachedPageLimit, writePage(t, script))
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("the game failed: "+want)) {
			t.Errorf("status %d, want 1 with %q\n%s", cmd.ProcessState.ExitCode(), want, out)
		}
	}
}
