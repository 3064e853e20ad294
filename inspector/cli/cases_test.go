package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// These are timestep problems of kinds that game developers report, reduced to
// numbers. The right answers are arithmetic.

const (
	usual   = "run --loop fixed --refresh 60 "
	vectors = "../../loopcore/timestep/testdata/"
)

func TestSlowPhysicsJudders(t *testing.T) {
	s := figures(t, usual+"--step 50hz --blend none")
	near(t, "the share of frames with no update", s.PerFrame[0]/s.Frames, 1.0/6)
	near(t, "judder", s.Judder, 5.56)
	within(t, "interpolated judder", figures(t, usual+"--step 50hz").Judder, 0, 1e-5)
}

func TestFastLogicDoublesFrames(t *testing.T) {
	near(t, "double frames a second", figures(t, usual+"--step 64hz --blend none").PerFrame[2]/10, 4)
}

func TestASkipEveryQuarterMinute(t *testing.T) {
	c := columns(t, loopscope(t, usual+"--refresh 59.94 --blend none --duration 60s --csv -"))
	var doubles []float64
	for i, n := range c["updates"] {
		if n == 2 {
			doubles = append(doubles, c["time_ms"][i]/1000)
		}
	}
	if len(doubles) != 3 {
		t.Fatalf("double frames at %v s", doubles)
	}
	near(t, "their interval", (doubles[2]-doubles[0])/2, 16.7)
}

func TestTimerNoiseFlutters(t *testing.T) {
	s := figures(t, usual+"--jitter 0.5ms --blend none")
	within(t, "the share of odd frames", (s.PerFrame[0]+s.PerFrame[2])/s.Frames, 0.5, 0.05)
	s = figures(t, usual+"--jitter 0.5ms --blend none --loop smooth")
	within(t, "smooth's odd frames", s.Frames-s.PerFrame[1], 0, 0)
}

func TestASimpleCapMissesItsRate(t *testing.T) {
	for _, c := range []struct{ fps, refresh, simple float64 }{{60, 144, 48}, {60, 75, 37.5}, {25, 60, 20}} {
		line := fmt.Sprintf("%s--fps %v --refresh %v", usual, c.fps, c.refresh)
		near(t, line+", throttled", figures(t, line+" --loop throttled").FPS, c.simple)
		near(t, line, figures(t, line).FPS, c.fps)
	}
}

func TestTheSpiralOfDeathSettles(t *testing.T) {
	c := columns(t, loopscope(t, usual+"--update-cost 20ms --duration 60s --csv -"))
	last := len(c["frame"]) - 1
	near(t, "the last frame", c["frame_ms"][last], 1200)
	near(t, "game speed", (c["game_ms"][last]-c["game_ms"][last-20])/(c["time_ms"][last]-c["time_ms"][last-20]), 0.833)
}

func TestAnUpdateLimitSlowsTheGame(t *testing.T) {
	s := figures(t, usual+"--step 1ms --max-updates 8")
	near(t, "updates a second", s.UPS, 480)
	near(t, "speed", s.Game/s.Duration, 0.48)
}

func TestAHugeDeltaIsDropped(t *testing.T) {
	c := columns(t, loopscope(t, "run --loop fixed --csv - --frames "+vectors+"stalls.csv"))
	within(t, "updates", c["updates"][399], 60, 0)
	within(t, "dropped ms", c["dropped_ms"][399], 50700, 50)
}

func TestPerFrameFollowsTheDisplay(t *testing.T) {
	s := figures(t, usual+"--loop per-frame --refresh 165")
	near(t, "speed", s.Game/s.Duration, 2.75)
}

func TestShotsTunnel(t *testing.T) {
	const line = usual + "--scene bullet --step 16ms --param size=25 --param wall=40 --param speed="
	for speed, want := range map[float64]float64{4000: 0, 4062: 0, 5000: 1 - 65/80.0, 8125: 0.5, 20000: 1 - 65/320.0} {
		s := figures(t, line+fmt.Sprint(speed)).Scene
		within(t, fmt.Sprint("the share that tunnels at ", speed), s["tunnelled"]/s["shots"], want, min(want, 0.015))
		if s["shots"] < 100 {
			t.Errorf("only %v shots", s["shots"])
		}
	}
	within(t, "swept shots that tunnel", figures(t, line+"20000 --param collision=swept").Scene["tunnelled"], 0, 0)
}

func TestJumpHeightDependsOnTheStep(t *testing.T) {
	const line = usual + "--scene jump --param speed=600 --param gravity=1200 "
	for integrator, apexes := range map[string][]float64{
		"--param integrator=euler": {160, 155, 152.5}, "": {140, 145, 147.5}, "--param integrator=verlet": {150, 150, 150},
	} {
		for i, rate := range []string{"30", "60", "120"} {
			for _, way := range []string{" --step 1/", " --loop variable --refresh "} {
				within(t, integrator+way+rate, figures(t, line+integrator+way+rate).Scene["apex_px"], apexes[i], 0.001)
			}
		}
	}
}

func TestPressesVanish(t *testing.T) {
	const line = usual + "--scene input --step 30hz --refresh 120 --param read="
	s := figures(t, line+"frame").Scene
	within(t, "the share seen", s["presses_seen"]/s["presses"], 0.25, 0.01)
	s = figures(t, line+"latched").Scene
	if s["presses"] < 100 || s["presses_seen"] != s["presses"] {
		t.Errorf("latched: %v", s)
	}
	s = figures(t, usual+"--scene input --step 120hz --loop smooth").Scene
	within(t, "presses doubled", s["presses_doubled"], s["presses"], 0)
}

func TestAFloat32ClockStops(t *testing.T) {
	s := figures(t, usual+"--scene drift --step 1/30 --param start=1048576").Scene
	within(t, "the float32 clock", s["clock_s"], 0, 0)
	near(t, "the exact clock", s["exact_clock_s"], 10)
}

func TestSlowMotionKeepsThePhysics(t *testing.T) {
	apex := func(flags string) float64 {
		return figures(t, usual+"--scene jump --duration 60s "+flags).Scene["apex_px"]
	}
	within(t, "the apex at slow 5", apex("--slow 5"), apex(""), 0)
	within(t, "Godot's apex at slow 5", apex("--slow 5 --loop godot3"), 149, 0.01)
}

func TestNothingIsWrong(t *testing.T) {
	for _, refresh := range []string{"60", "59.94", "144"} {
		near(t, "updates a second at "+refresh, figures(t, "run --jitter 0.5ms --refresh "+refresh).UPS, 60)
	}
}

// wantCured checks that a run has just one finding, and that its fix is as given and clears it.
func wantCured(t *testing.T, line, id, fix string) {
	t.Helper()
	s := figures(t, line)
	if ids(s) != id {
		t.Fatalf("%s: found %q, want %q", line, ids(s), id)
	}
	flags := asFlags(s.Findings[0].Fix)
	if left := ids(figures(t, line, flags...)); strings.Join(flags, " ") != fix || left != "" {
		t.Errorf("%s: the fix is %v, and leaves %q", line, flags, left)
	}
}

func TestACameraFollowsMoreTightlyOnAFastDisplay(t *testing.T) {
	const line = usual + "--scene camera --loop variable --param follow=0.1 "
	for refresh, gap := range map[string]float64{"30": 20.6, "60": 4.24, "144": 0.0508} {
		perFrame := line + "--param smoothing=per-frame --refresh " + refresh
		near(t, "the per-frame gap at "+refresh, figures(t, perFrame).Scene["gap_percent"], gap)
		wantCured(t, perFrame, "frame-dependent", "--param smoothing=exponential")
	}
	// At 75 Hz, no frame falls on the half second.
	for _, refresh := range []string{"30", "60", "75", "144"} {
		s := figures(t, line+"--param smoothing=exponential --refresh "+refresh)
		near(t, "the exponential gap at "+refresh, s.Scene["gap_percent"], 4.24)
	}
}

func TestACameraThatMultipliesByDTOvershootsAfterALongFrame(t *testing.T) {
	overshoot := func(flags string) float64 {
		return figures(t, usual+"--scene camera --loop variable --duration 2s "+flags).Scene["overshoot_percent"]
	}
	// The stall is in the frame before the second jump, so one frame of 0.25 s covers 1.5 times the gap.
	const stall = " --hitch 250ms --hitch-every 1s"
	near(t, "the overshoot", overshoot("--param smoothing=times-dt"+stall), 50)
	within(t, "that with no stall", overshoot("--param smoothing=times-dt"), 0, 0)
	within(t, "that of exponential", overshoot("--param smoothing=exponential"+stall), 0, 0)
}

func TestAFollowedPlayerShakes(t *testing.T) {
	const line = usual + "--scene camera --step 50hz --refresh 144"
	// The player moves 6 px in each of 50 updates, and swings there and back by half of that.
	within(t, "the shake", figures(t, line).Scene["shake_px"], 6*50.0/144, 0.1)
	within(t, "the interpolated shake", figures(t, line+" --param position=interpolated").Scene["shake_px"], 0, 0.001)
	wantCured(t, line, "beat", "--param position=interpolated")
	if found := ids(figures(t, usual+"--scene camera --hitch 300ms --hitch-every 1.1s")); found != "hitch" {
		t.Errorf("with stalls, and steps that match the frames: found %q", found)
	}
}

func TestAPerfectTimerGivesAPerfectPattern(t *testing.T) {
	for step, pattern := range map[string][]float64{"1/60": {1}, "1/30": {0, 1}} {
		updates := columns(t, loopscope(t, usual+"--blend none --csv - --step "+step))["updates"]
		within(t, "frames", float64(len(updates)), 600, 0)
		for i, n := range updates {
			if n != pattern[i%len(pattern)] {
				t.Fatalf("at step %s, frame %d ran %v updates", step, i+1, n)
			}
		}
	}
	if found := ids(figures(t, usual+"--blend none")); found != "" {
		t.Errorf("found %q", found)
	}
}

func TestEnginesJudderByDefault(t *testing.T) {
	for preset, judder := range map[string]float64{"unity": 5.56, "bevy": 1.94} {
		line := "run " + preset + " --refresh 60"
		near(t, preset+"'s judder", figures(t, line).Judder, judder)
		wantCured(t, line, "beat", "--blend interpolate")
	}
}

func TestFramesFromAFileGiveTheOriginalsUpdates(t *testing.T) {
	const file = vectors + "120hz-hitches.csv"
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")
	for i, title := range strings.Split(rows[0], ",")[1:] {
		var want []float64
		for _, row := range rows[1:] {
			if n, err := strconv.ParseFloat(strings.Split(row, ",")[i+1], 64); err == nil {
				want = append(want, n)
			}
		}
		got := columns(t, loopscope(t, "run --csv - --frames "+file+" --loop "+strings.Replace(title, " ", " --", 1)))["updates"]
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s differs", title)
		}
	}
}

func TestTheSameSeedGivesTheSameBytes(t *testing.T) {
	const line = "run --scene swarm --param count=20 --refresh 144 --jitter 1ms --hitch 40ms --hitch-every 1s --duration 3s --csv - --seed "
	if first := loopscope(t, line+"7"); !bytes.Equal(first, loopscope(t, line+"7")) || bytes.Equal(first, loopscope(t, line+"8")) {
		t.Error("the seed does not decide the run")
	}
}

func TestCtrlCLeavesCompleteFiles(t *testing.T) {
	testneeds.Interrupt(t)
	cmd := command(t, "run --live --duration 1h --csv -")
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(pipe)
	header, _ := out.ReadBytes('\n')
	first, _ := out.ReadBytes('\n')
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(out)
	all := bytes.Join([][]byte{header, first, rest}, nil)
	if err := cmd.Wait(); err != nil || len(columns(t, all)["frame"]) == 0 || !bytes.HasSuffix(all, []byte("\n")) {
		t.Errorf("%v, having written %q", err, all)
	}
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	var complaints bytes.Buffer
	cmd := command(t, "run --duration 8000h --csv - --presets", filepath.Join(t.TempDir(), "none"))
	cmd.Stderr = &complaints
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = pipe.Close()
	if err := cmd.Wait(); err != nil || complaints.Len() > 0 {
		t.Errorf("%v: %s", err, &complaints)
	}
}
