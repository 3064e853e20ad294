package window

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// withFiles starts a window in a folder that has two recordings and a capture.
func withFiles(t *testing.T) headless {
	t.Chdir(t.TempDir())
	writeStallingRun(t, "before.lsr", true)
	writeStallingRun(t, "after.lsr", false)
	rows := "Application,MsBetweenPresents,MsBetweenDisplayChange,CPUBusy,GPUBusy\n" + strings.Repeat("game.exe,16.6,16.6,9,12\n", 300)
	must(t, os.WriteFile("capture.csv", []byte(rows), 0o644))
	return newHeadless(t, session.Options{})
}

// drop waits until what was dropped is on view, and has been judged if it has frames.
func (h headless) drop(t *testing.T, paths ...string) {
	t.Helper()
	run := h.session.Run
	number := run.Number()
	h.dropped = paths
	h.await(t, fmt.Sprint(paths), func() bool {
		return run.Number() != number && (run.About().State == source.Ended || h.session.Diagnosis.Findings().Frames > 0)
	})
	h.views.refresh()
	h.frames(2)
}

func TestEachJobHasItsLayoutAndNothingIsClipped(t *testing.T) {
	h := withFiles(t)
	for _, job := range []struct {
		name       string
		dropped    []string
		has, lacks []string
	}{
		{"our scene", nil, []string{"fps", "step", "slow", "preset", "Step back", "Code", "Start: Open a file"}, []string{"Zones", "Output"}},
		{"a recording", []string{"before.lsr"}, []string{"scrub", "Zones", "flame", "Heap, MB", "Next stall"}, []string{"fps", "preset", "Code"}},
		{"a capture", []string{"capture.csv"}, []string{"CPU and GPU time, ms", "Time on the display, ms"}, []string{"fps", "Pause", "Step frame", "updates"}},
		{"two files", []string{"before.lsr", "after.lsr"}, []string{"Before times", "After times", "Verdict"}, []string{"fps", "Pause", "Tune"}},
		{"a game", []string{"game"}, []string{"fps", "Pause", "Output", "Check every display"}, []string{"Step back", "scene", "Lanes"}},
		{"a game that crashed", []string{"crash"}, []string{"Restart", "Output"}, []string{"fps", "Timeline"}},
	} {
		h.io.SetDisplaySize(imgui.Vec2{X: 1280, Y: 800})
		h.prefs.Scale = 1
		if job.dropped != nil {
			h.drop(t, job.dropped...)
		}
		h.frames(3)
		for _, name := range slices.Concat(job.has, job.lacks) {
			if isOnView(name) != slices.Contains(job.has, name) {
				t.Errorf("%s: is %q on view? %v", job.name, name, isOnView(name))
			}
		}
		h.checkEveryTab(t, job.name)
	}
}

func (h headless) checkEveryTab(t *testing.T, job string) {
	for _, window := range []struct{ width, height, scale float32 }{{1280, 800, 1}, {1024, 600, 1}, {1280, 800, 2}, {2560, 1600, 2}} {
		h.io.SetDisplaySize(imgui.Vec2{X: window.width, Y: window.height})
		h.prefs.Scale = window.scale
		mainTabs, sideTabs := h.layout.mainTabs(), append(h.layout.sideTabs(), ui.Tab{})
		for i := range max(len(mainTabs), len(sideTabs)) {
			h.views.mainTab, h.views.sideTab = mainTabs[i%len(mainTabs)].Name, sideTabs[i%len(sideTabs)].Name
			h.frames(4)
			if clipped := spotsWith(ui.Clipped); len(clipped) > 0 {
				t.Errorf("%s, in %v, on %s and %s: %v", job, window, h.views.mainTab, h.views.sideTab, clipped)
			}
		}
	}
}

func (h headless) selectedFrame() int64 {
	report, _ := h.views.selected().chosen()
	return report.Index
}

func TestKeysAndTheZoneTableGoToStalls(t *testing.T) {
	h := withFiles(t)
	h.drop(t, "before.lsr")
	for _, press := range []struct {
		key   imgui.Key
		stall int64
	}{{imgui.KeyJ, 1}, {imgui.KeyJ, 2}, {imgui.KeyK, 1}, {imgui.KeyK, 7}, {imgui.KeyJ, 1}, {imgui.KeyJ, 2}} {
		h.key(press.key)
		if got := h.selectedFrame(); got != press.stall*stallEvery {
			t.Fatalf("at frame %d, and not at stall %d", got, press.stall)
		}
	}
	h.click(t, "Zones")
	isAbove := func(a, b string) bool { return ui.Spots["zones: "+a][0].Y < ui.Spots["zones: "+b][0].Y }
	if !isAbove("physics", "save > fsync") || !isAbove("save > fsync", "save") {
		t.Error("the zones are not in the order of their own time")
	}
	h.click(t, "zones: worst")
	if !isAbove("save", "save > fsync") || !isAbove("save > fsync", "physics") {
		t.Error("the zones are not in the order of their worst time")
	}
	h.click(t, "zones: save > fsync")
	if got := h.selectedFrame(); got != stallEvery {
		t.Errorf("the zone's worst frame is given as %d", got)
	}
	h.click(t, "Show zones")
	if !isOnView("Show stacks") {
		t.Error("the flame chart does not switch from the sampled stacks to the zones")
	}
	h.point("flame", 0.9, 0.2)
	h.io.AddMouseWheelEvent(0, 3)
	h.frames(3)
	zoomed := h.layout.zones.flame.view
	h.drag("flame", 0.3, 0.6)
	if panned := h.layout.zones.flame.view; zoomed.Span == 0 || zoomed.From == 0 || panned.From >= zoomed.From {
		t.Errorf("zoomed to %+v, and panned to %+v", zoomed, panned)
	}
}

func TestFiguresFindingsAndExportsFollowTheSelection(t *testing.T) {
	h := withFiles(t)
	h.drop(t, "before.lsr")
	diagnosis := h.session.Diagnosis
	stallsFound := func() (count int) {
		h.await(t, "a judgement", func() bool { return diagnosis.Findings().Frames > 0 })
		for _, f := range diagnosis.Findings().Findings {
			count += len(f.Stalls)
		}
		return count
	}
	h.drag("frame times", 0.22, 0.48)
	frames := diagnosis.Selection()
	if frames.From < stallEvery || frames.From >= 2*stallEvery || frames.To <= 3*stallEvery || frames.To >= 4*stallEvery {
		t.Fatalf("the selection is %+v", frames)
	}
	if got := stallsFound(); got != 2 || diagnosis.Findings().Frames != frames.To-frames.From {
		t.Errorf("%d stalls in %d frames", got, diagnosis.Findings().Frames)
	}
	if caption := h.layout.header.gauges()[0].Caption; !strings.HasSuffix(caption, "selection") {
		t.Errorf("the first figure is of %q", caption)
	}

	h.click(t, "File")
	h.click(t, "Export CSV...")
	h.enter("part")
	h.await(t, "the export", func() bool { return strings.HasPrefix(h.session.Notices.Last().Text, "Saved") })
	data, err := os.ReadFile("part.csv")
	must(t, err)
	if rows := int64(bytes.Count(data, []byte("\n")) - 1); rows != frames.To-frames.From {
		t.Errorf("%d rows for %+v", rows, frames)
	}

	h.key(imgui.KeyEscape)
	if got := stallsFound(); got != 7 {
		t.Errorf("%d stalls with no selection", got)
	}
}

func TestFilesAndGamesAreRemembered(t *testing.T) {
	h := withFiles(t)
	h.click(t, "Start: Open a file")
	h.enter("missing.lsr")
	if !h.dialogs.isOpen() {
		t.Fatal("the dialog has closed on a file that is not there")
	}
	h.enter("before.lsr")
	h.await(t, "the file", func() bool { return h.session.Files.Shown() != nil })
	h.drop(t, "game")
	path, _ := filepath.Abs("before.lsr")
	if !slices.Equal(h.prefs.RecentFiles, prefs.Recent{path}) || !slices.Equal(h.prefs.RecentGames, prefs.Recent{"game"}) {
		t.Errorf("%+v", h.prefs)
	}
	h.click(t, "File")
	h.click(t, shortName(path))
	h.await(t, "the file again", func() bool { return h.session.Files.Shown() != nil })
}

func TestPanelsAreResizedHiddenAndReset(t *testing.T) {
	h := withFiles(t)
	h.frames(2)
	h.drag("left edge", 0.5, 6)
	h.click(t, "View")
	h.click(t, "Findings panel")
	if h.prefs.Left <= prefs.Defaults().Left || isOnView("Figures") {
		t.Errorf("%+v", h.prefs)
	}
	h.click(t, "View")
	h.click(t, "Reset the layout")
	if !h.prefs.Equal(prefs.Defaults()) || !isOnView("Figures") {
		t.Errorf("%+v", h.prefs)
	}
}

func TestOneUpdateIsPlainToSee(t *testing.T) {
	h := newHeadless(t, session.Options{Paused: true, Flags: loopcore.Patch{"clock": "modelled", "loop": "fixed", "fps": "20", "step": "1/50"}})
	v := h.views.selected()
	h.await(t, "the scene", func() bool { return v.Canvas.Width == h.session.Run.View().Width && len(v.Canvas.Shapes) > 0 })
	h.key(imgui.KeyPeriod)
	h.await(t, "the update", func() bool { return v.Status.Frame.Tick == 1 })
	stepping := h.layout.scene.stepping
	if len(stepping.moves) != 1 || math.Abs(stepping.moves[0]-2) > 0.01 || stepping.spent != 0.02 {
		t.Errorf("%+v", stepping)
	}
	if f := v.graph.Unfinished; f == nil || f.Updates != 1 || h.state().text != "Paused in frame 1" {
		t.Errorf("the frame in progress is %+v, and the header says %q", f, h.state().text)
	}
}

func TestAChordCountsIfCtrlGoesUpFirst(t *testing.T) {
	h := withFiles(t)
	h.io.AddKeyEvent(imgui.ModCtrl, true)
	h.frames(1)
	h.io.AddKeyEvent(imgui.KeyO, true)
	h.io.AddKeyEvent(imgui.ModCtrl, false)
	h.frames(1)
	if !h.dialogs.isOpen() {
		t.Error("Ctrl+O was lost")
	}
}
