package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// browserGame speaks the protocol by hand to "attach --headless", and then stays
// connected and silent. Frame gives the fields that follow a frame's times.
func browserGame(t *testing.T, flags string, first, last int, frame func(n int) string) (s summary, complaints string, err error) {
	inspector := command(t, "attach --headless "+flags, "--json")
	var out bytes.Buffer
	inspector.Stdout = &out
	pipe, _ := inspector.StderrPipe()
	if err := inspector.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(pipe)
	line, _ := lines.ReadString('\n')
	_, addr, _ := strings.Cut(strings.TrimSpace(line), "=")
	conn, _, err := websocket.Dial(t.Context(), addr, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	var frames []string
	for n := first; n <= last; n++ {
		frames = append(frames, fmt.Sprintf(`{"frame":%d,"time_ns":%d,"interval_ns":16666667,%s}`, n, n*16666667, frame(n)))
	}
	for _, m := range []string{`{"type":"hello","version":1,"name":"page"}`, `{"type":"frames","frames":[` + strings.Join(frames, ",") + `]}`} {
		if err := conn.Write(t.Context(), websocket.MessageText, []byte(m)); err != nil {
			t.Fatal(err)
		}
	}
	complaints, _ = lines.ReadString(0)
	err = inspector.Wait()
	if err := json.Unmarshal(out.Bytes(), &s); err != nil {
		t.Fatal(err, complaints)
	}
	return s, complaints, err
}

func TestTheProtocolsLeastFramesGiveNoFindingAndSilenceIsAHang(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.lsr")
	s, complaints, err := browserGame(t, "--duration 8s --record "+path, 1, 600, func(n int) string {
		return fmt.Sprintf(`"updates":1,"tick":%d,"update_ns":2000000`, n)
	})
	if s.Frames != 600 || len(s.Findings) > 0 || s.Judder != 0 || err == nil || !strings.Contains(complaints, "the game hangs") {
		t.Errorf("%+v: %v, %s", s, err, complaints)
	}
	if title := figures(t, "report", path).Application; title != "page" {
		t.Errorf("the recording is of %q", title)
	}
}

func TestAStepIsEnoughToFindABeatInAGameThatConnectsLate(t *testing.T) {
	t.Parallel()
	s, _, _ := browserGame(t, "--duration 8s", 6001, 6600, func(n int) string {
		return fmt.Sprintf(`"updates":%d,"tick":%d,"step_s":0.02`, n*5/6-(n-1)*5/6, n*5/6)
	})
	near(t, "game time", s.Game, 10)
	near(t, "judder", s.Judder, 50.0/9)
	if len(s.Findings) != 1 || s.Findings[0].ID != "beat" || s.Findings[0].Fix != nil {
		t.Errorf("%+v", s.Findings)
	}
}
