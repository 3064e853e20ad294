package remote

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// These tests play a client that was written from docs/protocol.md alone.

// decodeFrames sends hello, and then the frames, each given by its fields.
func decodeFrames(t *testing.T, frames ...string) (received []loopcore.Report) {
	t.Helper()
	game := new(decoder)
	must(t, game.hello([]byte(`{"type":"hello","version":1.0}`)))
	data := `{"type":"frames","frames":[{` + strings.Join(frames, "},{") + `}]}`
	must(t, game.dispatch([]byte(data), Handler{Frame: func(r *loopcore.Report) { received = append(received, *r) }}))
	return received
}

func TestFloatsAreRoundedToWholeNumbers(t *testing.T) {
	r := decodeFrames(t, `"frame":1.0,"updates":1.0,"flags":64.0,"time_ns":16700000.000000002,"interval_ns":1.67e7,
		"zones":[{"name":"z","start_ns":0.4,"length_ns":99.5,"depth":0.0}],"events":[{"kind":2.0,"sum":7.0}]`)[0]
	if r.Time != 16700000 || r.Interval != 16700000 || r.Updates != 1 || r.Zones[0].Length != 100 || r.Events[0].Sum != 7 {
		t.Errorf("%+v", r)
	}
}

func TestWhatIsLeftOutIsWorkedOut(t *testing.T) {
	// Each way of telling 50 Hz steps on frames of 15 ms must give the same frames.
	for _, fields := range [][]string{
		{"frame", "time_ns", "interval_ns", "updates", "tick", "step_s"},
		{"frame", "time_ns", "updates", "tick", "step_s"},
		{"frame", "interval_ns", "updates", "tick", "step_s"},
		{"frame", "time_ns", "updates", "step_s"},
		{"frame", "interval_ns", "tick", "step_s"},
		{"display_ns", "game_ns", "step_s"},
		{"frame", "time_ns", "game_ns", "tick"},
	} {
		var frames []string
		for n := 1; n <= 9; n++ {
			tick := n * 3 / 4
			values := map[string]any{
				"frame": n, "time_ns": n * 15e6, "display_ns": n * 15e6, "interval_ns": 15e6,
				"updates": tick - (n-1)*3/4, "tick": tick, "step_s": 0.02, "game_ns": tick * 20e6,
			}
			var given []string
			for _, name := range fields {
				given = append(given, fmt.Sprintf("%q:%v", name, values[name]))
			}
			frames = append(frames, strings.Join(given, ","))
		}
		received := decodeFrames(t, frames...)
		updating, repeating := received[7], received[8]
		if updating.Judder != 5*time.Millisecond || updating.Updates != 1 || repeating.Judder != -15*time.Millisecond {
			t.Errorf("%v: %+v", fields, updating.Frame)
		}
		want := loopcore.Frame{Index: 9, Tick: 6, Time: 135e6, Interval: 15e6, Game: 120e6, Step: 0.02}
		f := repeating.Frame
		if got := (loopcore.Frame{Index: f.Index, Tick: f.Tick, Time: f.Time, Interval: f.Interval, Game: f.Game, Step: f.Step}); got != want {
			t.Errorf("%v: %+v", fields, got)
		}
	}
}

func TestNoJudderIsMadeUp(t *testing.T) {
	for _, fields := range []string{`"interval_ns":16e6,"step_s":0.02`, `"interval_ns":16e6,"updates":1`, `"updates":1,"step_s":0.02`} {
		if r := decodeFrames(t, fields, fields, fields)[2]; r.Judder != 0 {
			t.Errorf("%s: %+v", fields, r.Frame)
		}
	}
}

func TestAVariableStepIsSummed(t *testing.T) {
	var frames []string
	for n := range 600 {
		ms := 10 + n%7
		frames = append(frames, fmt.Sprintf(`"interval_ns":%de6,"updates":1,"step_s":%de-3`, ms, ms))
	}
	for _, r := range decodeFrames(t, frames...) {
		if r.Judder.Abs() > 1 || (r.Game-r.Time).Abs() > 1 {
			t.Fatalf("%+v", r.Frame)
		}
	}
}

func TestSkippedNumbersAreCountedAsMissed(t *testing.T) {
	r := decodeFrames(t, `"frame":1,"time_ns":10`, `"frame":5,"time_ns":50`)[1]
	if r.Missed != 3 || r.Interval != 10 || r.Flags&loopcore.Gap == 0 {
		t.Errorf("%+v", r.Frame)
	}
}

func TestValuesAreTakenAsScriptsWriteThem(t *testing.T) {
	r := decodeFrames(t, `"frame":1,"zones":{},"watches":[{"name":"grounded","value":true}]`)[0]
	if r.Watches[0].Value != 1 {
		t.Errorf("%+v", r)
	}
	game := new(decoder)
	must(t, game.hello([]byte(`{"type":"hello","version":1,"status":{"settings":{"fps":30,"seed":7.0},"params":{}}}`)))
	if s := game.status; s.Settings.FPS != 30 || !s.OwnLoop || !slices.Equal(game.abilities.Keys, []string{"fps", "seed"}) {
		t.Errorf("%+v, %+v", s, game.abilities)
	}
}

func TestHelloSaysWhatTheGameCanDo(t *testing.T) {
	for can, want := range map[string]int{`,"can":[]`: 0, `,"can":{}`: 0, `,"can":["pause"]`: 1, ``: 6} {
		game := new(decoder)
		must(t, game.hello([]byte(`{"type":"hello","version":1`+can+`}`)))
		if len(game.abilities.Commands) != want {
			t.Errorf("%s: %v", can, game.abilities.Commands)
		}
	}
}

func TestABreakpointIsWorkedOutForAGameThatDoesNotSay(t *testing.T) {
	game := new(decoder)
	for _, c := range []struct {
		status string
		want   bool
	}{
		{`"paused":false,"reason":"no such key"`, false},
		{`"paused":true,"reason":"tick 5"`, true},
		{`"paused":true,"reason":"tick 5"`, true},
		{`"paused":true,"reason":"no such key"`, false},
	} {
		must(t, game.dispatch([]byte(`{"type":"status","status":{`+c.status+`}}`), Handler{}))
		if game.status.AtBreakpoint != c.want {
			t.Errorf("%s: %v", c.status, game.status.AtBreakpoint)
		}
	}
}

func TestARefusalNamesTheField(t *testing.T) {
	for data, want := range map[string]string{
		`{"type":"frames","frames":[{"frame":1},{"time_ns":"soon"}]}`:          `frames[1]: time_ns must be a number`,
		`{"type":"frames","frames":[{"zones":[{"length_ns":1e30}]}]}`:          `frames[0]: zones.length_ns must be a number that fits`,
		`{"type":"frames","frames":[{"watches":[{"name":"x","value":"up"}]}]}`: `frames[0]: watches.value must be a number`,
		`{"type":"frames","frames":[{"frame":0}]}`:                             `frame counts from 1`,
		`{"type":"frames","frames":[{"render_ns":-1}]}`:                        `render_ns is negative`,
		`{"type":"frames","frames":[{"time_ns":9},{"time_ns":1}]}`:             `time_ns goes back`,
		`{"type":"frames","frames":[{"state":"?"}]}`:                           `state must be base64`,
		`{"type":"frames","frames":7}`:                                         `frames must be an array`,
		`{"type":"status","status":{"paused":"yes"}}`:                          `status.paused must be true or false`,
		`{"type":"status","status":{"settings":{"fps":true}}}`:                 `status.settings: fps true is not a number`,
		`[]`: `it must be a JSON object`,
	} {
		err := new(decoder).dispatch([]byte(data), Handler{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Go ") {
			t.Errorf("%s: %v", data, err)
		}
	}
}

// lineClient is a game with no WebSocket library.
type lineClient struct {
	net.Conn
	token   string
	answers *json.Decoder
}

func dialLines(t *testing.T, server *Server) lineClient {
	address, err := url.Parse(server.Addr())
	must(t, err)
	conn, err := net.Dial("tcp", address.Host)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return lineClient{conn, address.Path[1:], json.NewDecoder(bufio.NewReader(conn))}
}

func (c lineClient) hello() {
	fmt.Fprintf(c, "{\"type\":\"hello\",\"version\":1,\"token\":%q}\r\n\n", c.token)
}

func (c lineClient) await(t *testing.T, wanted string) (m message) {
	t.Helper()
	for m.Type != wanted {
		must(t, c.answers.Decode(&m))
	}
	return m
}

func TestLinesOverPlainTCP(t *testing.T) {
	for ending, wantCutOff := range map[string]bool{`{"type":"bye"}`: false, ``: true, `{"type":"fra`: true} {
		server, e := listen(t)
		game := dialLines(t, server)
		game.hello()
		game.await(t, typeWelcome)
		server.Send(loopcore.Command{Op: loopcore.Pause})
		if m := game.await(t, typeCommand); m.Command.Op != loopcore.Pause {
			t.Errorf("%+v", m.Command)
		}
		fmt.Fprintf(game, "{\"type\":\"frames\",\"frames\":[{\"interval_ns\":5}]}\n%s", ending)
		must(t, game.Conn.(*net.TCPConn).CloseWrite())
		e.await(t, "the end", func() bool { return e.frames == 1 && !e.connected })
		server.Close()
		if e.cutOff != wantCutOff || e.refusal != "" {
			t.Errorf("ending with %q: cut off %v, refused %q", ending, e.cutOff, e.refusal)
		}
	}
}

func TestLinesAreRefusedWithAReason(t *testing.T) {
	server, e := listen(t)
	for want, say := range map[string]func(lineClient){
		"wrong token": func(c lineClient) { fmt.Fprintln(c, `{"type":"hello","version":1}`) },
		"not JSON":    func(c lineClient) { fmt.Fprintln(c, "hello") },
		"tick must be": func(c lineClient) {
			c.hello()
			fmt.Fprintln(c, `{"type":"frames","frames":[{"tick":[]}]}`)
		},
	} {
		game := dialLines(t, server)
		say(game)
		if m := game.await(t, typeRefused); !strings.Contains(m.Reason, want) {
			t.Errorf("%s: the game heard %q", want, m.Reason)
		}
		e.await(t, want, func() bool { return strings.Contains(e.refusal, want) })
	}
	fmt.Fprintln(dialLines(t, server), "{"+strings.Repeat(" ", maxMessage+2))
	e.await(t, "the limit", func() bool { return strings.Contains(e.refusal, "over the limit") })
}

func TestASecondGameTakesThePlaceOfTheFirst(t *testing.T) {
	server, e := listen(t)
	first, second := dialLines(t, server), dialLines(t, server)
	first.hello()
	first.await(t, typeWelcome)
	second.hello()
	second.await(t, typeWelcome)
	server.Send(loopcore.Command{Op: loopcore.Pause})
	second.await(t, typeCommand)
	var m message
	for first.answers.Decode(&m) == nil {
		if m.Type == typeCommand {
			t.Error("the first game still gets commands")
		}
	}
	server.Close()
	if !e.cutOff {
		t.Error("nothing says that the first game was sent away in mid-run")
	}
}

func TestAGameThatObeysNothingLosesNoFrameNotEvenToTheNextGame(t *testing.T) {
	const frames = 3000
	server, e := listen(t)
	server.mu.Lock()
	server.handoverWait = time.Minute // A busy machine can take over a second to read so many.
	server.mu.Unlock()
	first := dialLines(t, server)
	fmt.Fprintf(first, `{"type":"hello","version":1,"token":%q,"can":[]}`+"\n", first.token)
	first.await(t, typeWelcome)
	e.await(t, "the first game", func() bool { return e.connected })
	// The inspector is stuck until the first game has gone and the second has come.
	e.Lock()
	if _, err := fmt.Fprint(first, strings.Repeat(`{"type":"frames","frames":[{}]}`+"\n", frames)+`{"type":"bye"}`+"\n"); err != nil {
		t.Error(err)
	}
	must(t, first.Close())
	second := dialLines(t, server)
	second.hello()
	e.Unlock()
	second.await(t, typeWelcome)
	e.with(func() {
		if e.frames != frames || e.cutOff {
			t.Errorf("%d frames, cut off %v", e.frames, e.cutOff)
		}
	})
}

func TestAStatusKeepsWhatItLeavesOut(t *testing.T) {
	game := new(decoder)
	must(t, game.hello([]byte(`{"type":"hello","version":1,"status":{"settings":{"fps":30},"params":[{"name":"x","value":1}]}}`)))
	must(t, game.dispatch([]byte(`{"type":"status","status":{"paused":true}}`), Handler{}))
	if s := game.status; !s.Paused || s.Settings.FPS != 30 || len(s.Params) != 1 || len(game.abilities.Keys) != 1 {
		t.Errorf("%+v, %+v", s, game.abilities)
	}
}

func TestWorkingOutGoesOnAfterARewindAGapAndALateStart(t *testing.T) {
	const step = `,"step_s":0.01`
	rewound := decodeFrames(t,
		`"frame":1,"time_ns":10e6,"updates":1`+step, `"frame":2,"time_ns":20e6,"updates":1`+step,
		`"frame":3,"time_ns":30e6,"updates":1`+step, `"frame":2,"time_ns":40e6,"updates":1,"flags":8`+step)[3]
	if rewound.Tick != 2 || rewound.Game != 20e6 || rewound.Interval != 10e6 {
		t.Errorf("after a rewind: %+v", rewound.Frame)
	}
	afterGap := decodeFrames(t, `"frame":1,"game_ns":10e6`+step, `"frame":9,"game_ns":90e6`+step)[1]
	if afterGap.Updates != 1 || afterGap.Tick != 9 {
		t.Errorf("after a gap: %+v", afterGap.Frame)
	}
	late := decodeFrames(t, `"tick":5000`+step, `"tick":5001`+step)
	if late[0].Updates != 0 || late[1].Updates != 1 || late[1].Game != 10e6 {
		t.Errorf("after a late start: %+v", late)
	}
}
