package captures

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	android6Header = "Flags,IntendedVsync,Vsync,OldestInputEvent,NewestInputEvent,HandleInputStart,AnimationStart,PerformTraversalsStart," +
		"DrawStart,SyncQueued,SyncStart,IssueDrawCommandsStart,SwapBuffers,FrameCompleted,"
	android14Header = "Flags,FrameTimelineVsyncId,IntendedVsync,Vsync,InputEventId,HandleInputStart,AnimationStart,PerformTraversalsStart," +
		"DrawStart,FrameDeadline,FrameStartTime,FrameInterval,SyncQueued,SyncStart,IssueDrawCommandsStart,SwapBuffers,FrameCompleted," +
		"DequeueBufferDuration,QueueBufferDuration,GpuCompleted,SwapBuffersCompleted,DisplayPresentTime,CommandSubmissionCompleted,"
	gfxinfoTitle = "Applications Graphics Acceleration Info:\nUptime: 5 Realtime: 5\n\n** Graphics info for pid 42 [com.example.game] **\n\n" +
		"Total frames rendered: 9\n50th percentile: 5ms\nProfile data in ms:\n\n"
)

// window writes the rows of a window on a display of 100 Hz. Times are in ms.
type window struct {
	now  int64
	rows []map[string]int64
}

func newWindow() *window { return &window{now: 5000} }

// frame draws a frame that the UI thread starts late, and then works on for longer than usual.
func (w *window) frame(flags, late, longer int64) *window {
	vsync := w.now + late
	end := vsync + longer
	row := map[string]int64{
		"IntendedVsync": w.now, "Vsync": vsync, "FrameStartTime": vsync, "HandleInputStart": vsync + 1, "FrameInterval": 10,
		"SyncQueued": end + 3, "SyncStart": end + 3, "SwapBuffers": end + 5, "DequeueBufferDuration": 1, "DisplayPresentTime": end + 20,
	}
	for name := range row {
		row[name] *= 1e6
	}
	row["Flags"] = flags
	row["OldestInputEvent"] = math.MaxInt64
	w.rows = append(w.rows, row)
	w.now = end + 10
	return w
}

func (w *window) play(frames int) *window {
	for range frames {
		w.frame(0, 0, 0)
	}
	return w
}

func (w *window) wait(ms int64) *window {
	w.now += ms
	return w
}

func blockOf(name, header string, rows []map[string]int64) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\tcom.example.game/com.example.game.%s/android.view.ViewRootImpl@1f (visibility=0)\n\n---PROFILEDATA---\n%s\n", name, header)
	for _, row := range rows {
		for _, column := range cellsOf(header) {
			fmt.Fprintf(&text, "%d,", row[column])
		}
		text.WriteString("\n")
	}
	return text.String() + "---PROFILEDATA---\n\n"
}

func dumpOf(rows []map[string]int64) string {
	return gfxinfoTitle + blockOf("Main", android14Header, rows)
}

func TestFramestatsTellsStallsFromPauses(t *testing.T) {
	for name, test := range map[string]struct {
		*window
		frames, note string
	}{
		"steady":                {newWindow().play(6), "5×10", ""},
		"a slow frame":          {newWindow().play(4).frame(0, 0, 100).play(2), "3×10 110 2×10", ""},
		"a late start":          {newWindow().play(4).frame(0, 3000, 0).play(2), "3×10 3010 2×10", ""},
		"a pause":               {newWindow().play(4).wait(1000).play(3), "5×10", "1 pause in which no frame was wanted, 1.01 s in all, is left out."},
		"a pause of one vsync":  {newWindow().play(4).wait(10).play(3), "5×10", "1 pause"},
		"a stall after a pause": {newWindow().play(4).wait(1000).frame(0, 100, 0).play(1), "3×10 105 10", "1 pause"},
		"a limiter":             {newWindow().play(4).wait(10).play(1).wait(10).play(1).wait(10).play(1), "3×10 3×20", "waited by choice"},
		"a new layout":          {newWindow().play(4).frame(1, 0, 500).play(2), "5×10", "The slowest flagged frame took 505 ms."},
		"a skipped frame":       {newWindow().play(4).frame(8, 0, -4000).wait(3990).play(2), "5×10", "1 row whose Flags are not 0 is left out."},
		"a ripple over a stall": {newWindow().play(4).frame(2, 0, 0).frame(2, 0, 0).wait(-20).frame(0, 20, 0), "3×10 30", "2 rows"},
	} {
		for version, header := range map[string]string{"6": android6Header, "14": android14Header} {
			t.Run(name+", Android "+version, func(t *testing.T) {
				expectFrames(t, gfxinfoTitle+blockOf("Main", header, test.rows), test.frames, test.note)
			})
		}
	}
}

func TestFramestatsReadsAlikeHoweverItWasSaved(t *testing.T) {
	text := dumpOf(newWindow().play(4).frame(0, 0, 20).rows)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for way, saved := range map[string]string{
		"CRLF":          strings.ReplaceAll(text, "\n", "\r\n"),
		"CR CR LF":      strings.ReplaceAll(text, "\n", "\r\r\n"),
		"blank lines":   strings.ReplaceAll(text, "\n", "\r\n\r\n"),
		"UTF-16, twice": utf16 + utf16,
		"gzip":          gzipped(text),
		"only the rows": text[strings.Index(text, "Flags,"):],
		"names swapped": strings.ReplaceAll(text, "FrameStartTime,FrameInterval", "FrameInterval,FrameStartTime"),
	} {
		t.Run(way, func(t *testing.T) {
			expectFrames(t, saved, "3×10 30", "")
			c, s := chosenStream(t, saved)
			if c.Format != "Android framestats" || s.RefreshHz != 100 || runsOf(t, s, ShownWatch) != "3×10 30" || runsOf(t, s, CPUWatch) != "3×2 22" {
				t.Errorf("%s at %v Hz: shown %s, CPU %s", c.Format, s.RefreshHz, runsOf(t, s, ShownWatch), runsOf(t, s, CPUWatch))
			}
		})
	}
}

func TestAnOldAndroidsRefreshRateIsGivenOnlyIfItsVsyncsShowIt(t *testing.T) {
	slow := newWindow()
	for range 9 {
		slow.play(1).wait(30)
	}
	for want, w := range map[float64]*window{100: newWindow().play(9), 0: slow} {
		if _, s := chosenStream(t, blockOf("Main", android6Header, w.rows)); s.RefreshHz != want {
			t.Errorf("got %v Hz, want %v", s.RefreshHz, want)
		}
	}
}

func TestRepeatedDumpsAreJoined(t *testing.T) {
	rows := newWindow().play(30).rows
	expectFrames(t, dumpOf(rows[:10])+dumpOf(rows[5:20])+dumpOf(rows[5:20]), "19×10", "")
	expectFrames(t, dumpOf(rows[:10])+dumpOf(rows[10:20]), "19×10", "")
	expectFrames(t, dumpOf(rows[:10])+dumpOf(rows[20:]), "18×10", "1 gap in which the file may lack frames, 110 ms in all, is left out.")

	// The last rows of a dump still have the times of older frames.
	early := newWindow().play(6).rows
	early[4]["DisplayPresentTime"] = 3000e6
	early[5]["SwapBuffers"] = 3000e6
	expectFrames(t, dumpOf(early), "4×10", "")
	for text, want := range map[string]string{dumpOf(early): "3×10 ?", dumpOf(early) + dumpOf(rows[2:8]): "7×10"} {
		if _, s := chosenStream(t, text); runsOf(t, s, ShownWatch) != want {
			t.Errorf("got %s, want %s", runsOf(t, s, ShownWatch), want)
		}
	}
}

func TestEachWindowIsAStream(t *testing.T) {
	text := gfxinfoTitle + blockOf("Menu", android14Header, newWindow().play(3).rows) + blockOf("Empty", android14Header, nil) +
		blockOf("Main", android14Header, newWindow().play(9).rows)
	c, s := chosenStream(t, text)
	if len(c.Streams) != 2 || s.String() != "com.example.game, process 42, swap chain Main@1f, 8 frames" {
		t.Errorf("%v of %v", s, c.Streams)
	}
}

func TestAnUnusableRowOfFramestatsIsNoSlowFrame(t *testing.T) {
	text := dumpOf(newWindow().play(7).rows)
	for damaged, want := range map[string]string{"": "it has 22 values, but its header has 23 names", "x,": `"x" is not`, "7,": "its times are out of order"} {
		c, s := chosenStream(t, strings.Replace(text, "5035000000,", damaged, 1))
		if runsOf(t, s, "") != "4×10" || !strings.Contains(c.Warning(), "line 17: "+want) {
			t.Errorf("%s; %s", runsOf(t, s, ""), c.Warning())
		}
	}
}

func TestFramestatsRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		gfxinfoTitle:                                "no framestats block",
		dumpOf(nil):                                 "SurfaceView",
		dumpOf(newWindow().frame(1, 0, 0).rows):     "no two frames in a row",
		"No process found for: com.example.game\n":  "package name",
		"Flags,IntendedVsync,FrameCompleted,\n":     "no Vsync column",
		android6Header + "\n0,1,2,\n":               "line 2: it has 3 values",
		gfxinfoTitle + strings.Repeat("x", maxLine): "over the limit",
	} {
		expectRefusal(t, text, want)
	}
}

func FuzzFramestats(f *testing.F) {
	rows := newWindow().frame(1, 0, 0).play(2).wait(50).frame(0, 20, 0).rows
	f.Add(dumpOf(rows))
	f.Add(blockOf("Main", android6Header, rows))
	fuzz(f)
}
