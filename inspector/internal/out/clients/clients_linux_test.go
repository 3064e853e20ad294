package clients_test

import (
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/clients"
	"github.com/loopscope/loopscope/loopcore"
)

// The test games print these in each update: alone, and after the patch below.
const (
	ownValues   = "step 10000 us, speed 250%, fps 60, time 100%"
	givenValues = "step 12500 us, speed 725%, fps 90, time 50%"
)

var patch = loopcore.Patch{"step": "12.5ms", "slow": "2", "fps": "90", "params.top_speed <x>": "7.25"}

func near(got, want float64) bool { return math.Abs(got-want) <= math.Abs(want)*1e-6 }

// scripted is an inspector that says only what the test writes.
type scripted struct {
	*game
	conn  net.Conn
	heard transcript
}

func script(t *testing.T, e engine) *scripted {
	command := e.command(t)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	must(t, listener.SetDeadline(time.Now().Add(patience)))
	s := &scripted{game: startGame(t, command, "ws://"+listener.Addr().String()+"/token")}
	s.conn, err = listener.Accept()
	must(t, err)
	t.Cleanup(func() { _ = s.conn.Close() })
	go func() { _, _ = io.Copy(&s.heard, s.conn) }() // It ends with the connection.
	s.awaitHeard("poison")
	return s
}

func (s *scripted) say(text string) {
	_, err := io.WriteString(s.conn, text)
	must(s.t, err)
}

func (s *scripted) awaitHeard(text string) {
	s.t.Helper()
	s.await(text, func() bool { return strings.Contains(s.heard.String(), text) })
}

const setLine = `{"type":"command","command":{"op":"set","patch":` +
	`{"step":"1/80","slow":"2","fps":"90","params.top_speed \u003cx\u003e":"7.25"}}}` + "\n"

// The games wait out the silence together, as it takes 10 s.
func TestASilentInspectorLetsTheGameGoUntilItSpeaksAgain(t *testing.T) {
	t.Parallel()
	games := []*scripted{script(t, sanitizedC), script(t, godot3)}
	for _, s := range games {
		s.say(setLine)
		s.awaitMore(givenValues, 1)
		s.say(`{"type":"command","command":{"op":"pause"}}` + "\n")
		s.awaitHeard(`"paused":true`)
	}
	for _, s := range games {
		s.awaitMore(ownValues, 1)
		s.say(`{"type":"alive"}` + "\n")
		s.awaitMore(givenValues, 1)
	}
}

func TestFramesCarryWhatTheGameMarked(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		in := inspectTestGame(t, e)
		in.until("20 updates", func(h heard) bool { return h.last().Tick >= 20 })
		in.set(loopcore.Patch{"params.blend": "1"})
		in.until("a blended frame", func(h heard) bool {
			return h.hasFrame(func(r loopcore.Report) bool { return r.Flags&loopcore.Blended != 0 && r.Alpha > 0 })
		})
		in.set(loopcore.Patch{"params.quit": "1"})
		h := in.awaitEnd()

		settings := h.status.Settings
		if h.name != "test game" || len(h.keys) != 3 || settings.Step.String() != "1/100" || settings.FPS != 60 || settings.Slow != 1 {
			t.Errorf("%q has the keys %v of %+v", h.name, h.keys, settings)
		}
		if h.isCutOff || h.frames[0].Flags&loopcore.Blended != 0 {
			t.Errorf("it is cut off: %v, and the first frame is %+v", h.isCutOff, h.frames[0])
		}
		var updates int64
		for i, r := range h.frames {
			updates += int64(r.Updates)
			if r.Index != int64(i+1) || r.Tick != updates || watched(r, "count") != float64(updates) {
				t.Fatalf("after %d updates, frame %d is %+v", updates, i+1, r)
			}
			if r.Updates == 0 {
				continue
			}
			timesAreRight := near(r.Step, 0.01) && near(r.Game.Seconds(), float64(updates)/100) && r.Update >= r.Zones[0].Length
			zonesAreRight := len(r.Zones) == 2*int(r.Updates) && r.Zones[1].Depth == 1 && r.Zones[1].Name == "a \"quoted\" \\ name\n\vé"
			if !timesAreRight || !zonesAreRight || !near(watched(r, "tiny"), -1.25e-20) {
				t.Fatalf("%+v", r)
			}
		}
	})
}

func TestSlidersReachTheGameAndAreUndoneWhenTheInspectorDies(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		in := inspectTestGame(t, e)
		in.set(patch)
		in.awaitMore(givenValues, 1)
		in.until("the new settings", func(h heard) bool {
			s, r := h.status.Settings, h.last()
			return s.Step.String() == "1/80" && s.Slow == 2 && s.FPS == 90 && near(r.Step, 0.0125) && r.Slow == 2 && r.FPS == 90
		})
		in.set(loopcore.Patch{"params.top_speed <x>": "1001"})
		in.until("a refusal", func(h heard) bool { return strings.Contains(h.status.Reason, "cannot set") })
		in.set(loopcore.Patch{"step": "62.5hz", "slow": "1"})
		in.until("a step in hertz", func(h heard) bool { return math.Abs(h.status.Settings.Step.Rate()-62.5) <= 0.5 })
		in.pause()
		in.server.Close()
		in.awaitMore(ownValues, 3)
	})
}

func TestAStepIsOneUpdateOrOneFrame(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		in := inspectTestGame(t, e)
		// With the first step most frames have several updates, and with the second most have none.
		for _, step := range []string{"1/300", "1/20"} {
			in.set(loopcore.Patch{"step": step})
			before := in.pause().last()
			for range 3 {
				in.send(loopcore.StepUpdate)
			}
			updated := in.until("three updates", func(h heard) bool { return h.status.Frame.Tick >= before.Tick+3 }).last()
			in.send(loopcore.StepFrame)
			h := in.until("one frame", func(h heard) bool { return h.status.Frame.Index > updated.Index })
			stepped := h.frames[before.Index:]
			if updated.Tick != before.Tick+3 || updated.Updates != 1 || h.last().Index != updated.Index+1 || !h.status.Paused {
				t.Fatalf("from tick %d, the steps were %+v", before.Tick, stepped)
			}
			for _, r := range stepped {
				if r.Flags&loopcore.Stepped == 0 || watched(r, "count") != float64(r.Tick) {
					t.Errorf("%+v", r)
				}
			}
			in.send(loopcore.Resume)
			in.until("the game to go on", func(h heard) bool { return !h.status.Paused })
		}
	})
}

func TestEachBreakpointStopsTheGame(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		in := inspectTestGame(t, e)
		in.set(loopcore.Patch{"step": "1/300"})
		tick := in.pause().last().Tick + 7
		if r := in.stopAt(loopcore.Breakpoints{Tick: tick}, fmt.Sprint("reached tick ", tick)).last(); r.Tick != tick {
			t.Errorf("it stopped at tick %d, and not %d", r.Tick, tick)
		}
		r := in.stopAt(loopcore.Breakpoints{Watch: "count", Level: float64(tick) + 6.5}, "count crossed").last()
		if r.Tick != tick+7 || watched(r, "count") != float64(tick+7) {
			t.Errorf("from tick %d, it stopped at %+v", tick, r)
		}
		if r := in.stopAt(loopcore.Breakpoints{Updates: 2}, " updates").last(); r.Updates <= 2 {
			t.Errorf("%+v", r)
		}
		in.set(loopcore.Patch{"params.poison": "1"})
		if r := in.stopAt(loopcore.Breakpoints{NotFinite: true}, "health became").last(); !math.IsNaN(watched(r, "health")) || r.Updates != 1 {
			t.Errorf("%+v", r)
		}
		in.set(loopcore.Patch{"params.stall": "0.2"})
		const limit = 150 * time.Millisecond
		if r := in.stopAt(loopcore.Breakpoints{Slower: limit}, " took ").last(); r.Work() <= limit {
			t.Errorf("%+v", r)
		}
	})
}

func TestTimeThatALongFrameGivesUpIsCounted(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		in := inspectTestGame(t, e)
		in.set(loopcore.Patch{"params.stall": "0.2"})
		// Each game takes at most 0.1 s from one frame.
		in.until("dropped time", func(h heard) bool {
			r := h.last()
			return r.Dropped >= 90*time.Millisecond && r.Dropped < r.Interval
		})
	})
}

func TestAStuckInspectorCostsFramesAndNeverStopsTheGame(t *testing.T) {
	t.Parallel()
	for _, e := range []engine{sanitizedC, godot3} {
		in := inspectTestGame(t, e)
		func() {
			in.stuck.Lock()
			defer in.stuck.Unlock()
			in.set(loopcore.Patch{"params.flood": "1"})
			// Each such frame is half a megabyte, and together they overfill the client's buffer and the system's.
			in.awaitMore("flooded", 40)
			in.set(loopcore.Patch{"params.flood": "0"})
		}()
		h := in.until("lost frames", func(h heard) bool {
			return slices.ContainsFunc(h.frames, func(r loopcore.Report) bool { return r.Missed > 0 })
		})
		mostZones := 0
		for _, r := range h.frames {
			mostZones = max(mostZones, len(r.Zones))
			if watched(r, "count") != float64(r.Tick) || slices.ContainsFunc(r.Zones, hasBrokenName) {
				t.Fatalf("%s: frame %d is spoilt", e.name, r.Index)
			}
		}
		if mostZones != loopcore.MaxZones {
			t.Errorf("%s: the fullest frame has %d zones", e.name, mostZones)
		}
	}
}

func hasBrokenName(z loopcore.Zone) bool { return strings.ContainsRune(z.Name, '\uFFFD') }

func TestAGameRunsAloneWithNoInspector(t *testing.T) {
	withEachEngine(t, func(t *testing.T, e engine) {
		for _, address := range []string{"", "ws://127.0.0.1/no-port"} {
			g := startGame(t, e.command(t), address)
			g.awaitMore(ownValues, 3)
			if complains := strings.Contains(g.output.String(), "loopscope:"); complains != (address != "") {
				t.Errorf("with the address %q, it printed:\n%s", address, g.output.String())
			}
		}
	})
}

func TestTheHeaderSurvivesLinesThatItCannotRead(t *testing.T) {
	t.Parallel()
	s := script(t, sanitizedC)
	for length := range len(setLine) - 1 {
		s.say(setLine[:length] + "\n")
	}
	s.say(strings.Repeat("[", 200_000) + "\n")
	s.say(setLine)
	s.say(`{"type":"command","command":{"op":"set","patch":{"step":"1/0","slow":"1e99999999999999999999","fps":"` + strings.Repeat("9", 999) + `"}}}` + "\n")
	s.say(`{"later":[{"type":"}\""}], "type" : "command", "command":{"patch":{"params.poison":"1"},"op":"set"}}` + "\n")
	s.awaitHeard(`"NaN"`)
	s.awaitMore(givenValues, 1)
	s.say(`{"type":"refused","reason":"it is \"\u00e9\u20ac\""}` + "\n")
	s.await("the reason", func() bool { return strings.Contains(s.output.String(), `refused this game: it is "é€"`) })
}

func TestGodotsPhysicsServerStepsWithTheGame(t *testing.T) {
	t.Parallel()
	in := inspectTestGame(t, godot3)
	in.set(loopcore.Patch{"fps": "30"})
	before := in.pause().last()
	for range 3 {
		in.send(loopcore.StepUpdate)
		in.send(loopcore.StepFrame)
	}
	tick := in.until("the steps", func(h heard) bool { return h.status.Frame.Index >= before.Index+6 }).last().Tick
	in.set(loopcore.Patch{"slow": "2"})
	h := in.stopAt(loopcore.Breakpoints{Tick: tick + 30}, "reached")
	// The body moves one pixel in each step of the server, which comes after the game's update.
	for _, r := range h.frames[before.Index-1:] {
		if x := watched(r, "body"); math.Abs(x-float64(r.Tick-1)) > 0.1 {
			t.Fatalf("at tick %d, the body is at %v", r.Tick, x)
		}
	}
}

func TestGodotsTimersStandStillInAPause(t *testing.T) {
	t.Parallel()
	in := inspectTestGame(t, godot3)
	before := in.pause().last()
	// Each answer takes the engine's loop at least one more turn, of 10 ms or longer.
	for _, fps := range []float64{70, 80, 90} {
		in.set(loopcore.Patch{"fps": fmt.Sprint(fps)})
		in.until("an answer", func(h heard) bool { return h.status.Settings.FPS == fps })
	}
	in.send(loopcore.StepFrame)
	in.send(loopcore.StepFrame)
	after := in.until("two frames", func(h heard) bool { return h.last().Index == before.Index+2 }).last()
	// The timer is a float32, which rounds by far less than this in two frames.
	const toleranceSeconds = 0.001
	if ran := watched(before, "timer and play") - watched(after, "timer and play"); math.Abs(ran) > toleranceSeconds || after.Slow != 1 {
		t.Errorf("the timer ran for %v s more than the game, which is slowed by %v", ran, after.Slow)
	}
}

func TestWhatAGodotGameChoosesItselfStays(t *testing.T) {
	t.Parallel()
	in := inspectTestGame(t, godot3)
	in.set(loopcore.Patch{"slow": "4", "params.own scale": "1"})
	in.awaitMore("step 5000 us", 1)
	in.until("both factors", func(h heard) bool { return h.last().Slow == 8 })
	in.server.Close()
	in.awaitMore("step 5000 us, speed 250%, fps 60, time 50%", 1)

	in = inspectTestGame(t, godot3)
	in.set(loopcore.Patch{"params.own pause": "1"})
	in.until("its own pause", func(h heard) bool { return h.status.Paused && !h.status.AtBreakpoint })
	in.send(loopcore.Resume)
	in.set(loopcore.Patch{"fps": "90"})
	h := in.until("an answer", func(h heard) bool { return h.status.Settings.FPS == 90 })
	if !h.status.Paused || !strings.Contains(h.status.Reason, "paused itself") {
		t.Errorf("%+v", h.status)
	}
}

// Godot 4 is not run here, so its autoload must at least keep in step with the one that is.
func TestBothAutoloadsHaveTheSameFunctionsAndConstants(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^(func \w+|const .*)`)
	tested, _ := clients.Find("godot3")
	untested, _ := clients.Find("godot4")
	declared := declaration.FindAllString(untested.Source, -1)
	for _, want := range declaration.FindAllString(tested.Source, -1) {
		if !slices.Contains(declared, want) {
			t.Errorf("godot4 lacks %s", want)
		}
	}
}

func TestEachAutoloadIsAPlainScriptForItsOwnEngine(t *testing.T) {
	for name, unwanted := range map[string]string{
		"godot3": `(?m)^\s*#(if|end)|Godot 4|Packed\w+Array|is_empty`,
		"godot4": `(?m)^\s*#(if|end)|Godot 3|Pool\w+Array|\.empty\(|target_fps|iterations_per_second|pause_mode|TYPE_REAL`,
	} {
		client, _ := clients.Find(name)
		if found := regexp.MustCompile(unwanted).FindAllString(client.Source, -1); found != nil {
			t.Errorf("%s has %q", name, found)
		}
	}
}

// Godot 4 is not run here, so this holds its script to what the engine's manual asks for.
func TestGodot4TurnsAnHDRPictureToSRGB(t *testing.T) {
	client, _ := clients.Find("godot4")
	// The engine converts only an 8-bit image. A direct call would fail before Godot 4.4, which lacks the method.
	inOrder := regexp.MustCompile(`(?s)convert\(Image.FORMAT_RGB8\).*has_method\("linear_to_srgb"\).*call\("linear_to_srgb"\).*save_jpg_to_buffer`)
	if !inOrder.MatchString(client.Source) {
		t.Errorf("the script does not match %s", inOrder)
	}
}

// writeExample writes the manual's first block in a language to a file.
func writeExample(t *testing.T, language, path string) {
	page, err := os.ReadFile("../../../../docs/clients.md")
	must(t, err)
	_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
	example, _, _ := strings.Cut(rest, "```")
	must(t, os.WriteFile(path, []byte(example), 0o644))
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "example")
	writeExample(t, "c", program+".c")
	must(t, compile("gcc -std=c99", program+".c", program))
	project := godotProject(t)
	writeExample(t, "gdscript", filepath.Join(project, "game.gd"))
	for _, command := range [][]string{{program}, {"godot3-server", "--path", project}} {
		inspect(t, command).until("the example to move", func(h heard) bool {
			hasMoved := h.hasFrame(func(r loopcore.Report) bool { return watched(r, "x") > 0 && len(r.Zones) > 0 })
			return hasMoved && hasParam(h, "speed") && len(h.keys) == 3
		})
	}
}
