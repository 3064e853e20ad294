package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/remote"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

// inspector is "attach --headless", for a test that plays the game's part. Its
// command is a launcher that lives until finish, so no test waits a fixed time.
type inspector struct {
	t       *testing.T
	cmd     *exec.Cmd
	address string
	out     bytes.Buffer
	stderr  *bufio.Reader
	stdin   io.Closer // The launcher reads this.
}

// launcherMain stands in for a game: it tells the test the address, and ends well when its input does.
func launcherMain() {
	fmt.Println(os.Getenv(remote.AddrVariable))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startInspector(t *testing.T, flags ...string) *inspector {
	t.Helper()
	in := &inspector{t: t, cmd: command(t, "attach --headless", slices.Concat(flags, []string{"--json", "--", "launcher"})...)}
	in.cmd.Stdout = &in.out
	pipe, err := in.cmd.StderrPipe()
	must(t, err)
	in.stdin, err = in.cmd.StdinPipe()
	must(t, err)
	must(t, in.cmd.Start())
	t.Cleanup(func() { _ = in.stdin.Close() })
	in.stderr = bufio.NewReader(pipe)
	_, err = fmt.Fscanln(in.stderr, &in.address)
	must(t, err)
	return in
}

// outcome is how the inspector ended.
type outcome struct {
	summary
	status     int
	complaints string
}

// finish ends the launcher, and with that the inspector.
func (in *inspector) finish() outcome {
	in.t.Helper()
	must(in.t, in.stdin.Close())
	return in.wait()
}

// await reads standard error up to a line with this text.
func (in *inspector) await(text string) {
	in.t.Helper()
	for line := ""; !strings.Contains(line, text); {
		var err error
		line, err = in.stderr.ReadString('\n')
		must(in.t, err)
	}
}

func (in *inspector) wait() outcome {
	in.t.Helper()
	complaints, _ := io.ReadAll(in.stderr)
	_ = in.cmd.Wait() // The status is in the outcome.
	o := outcome{status: in.cmd.ProcessState.ExitCode(), complaints: string(complaints)}
	if in.out.Len() > 0 {
		must(in.t, json.Unmarshal(in.out.Bytes(), &o.summary))
	}
	return o
}

// socketGame speaks the protocol by hand, over a WebSocket.
type socketGame struct {
	t    *testing.T
	conn *websocket.Conn
}

func (in *inspector) dial() socketGame {
	in.t.Helper()
	conn, _, err := websocket.Dial(in.t.Context(), in.address, nil)
	must(in.t, err)
	in.t.Cleanup(func() { _ = conn.CloseNow() })
	return socketGame{in.t, conn}
}

func (g socketGame) send(messages ...string) {
	g.t.Helper()
	for _, m := range messages {
		must(g.t, g.conn.Write(g.t.Context(), websocket.MessageText, []byte(m)))
	}
}

// leave returns when the inspector has read all that was sent, or has refused it.
func (g socketGame) leave() { _ = g.conn.Close(websocket.StatusNormalClosure, "") }

// verifyAsScene replays a recording of an attached game on a built-in scene.
func verifyAsScene(t *testing.T, path, scene string) {
	t.Helper()
	settings := loopcore.Defaults()
	settings.Scene = scene
	game, err := scenes.New(settings)
	must(t, err)
	must(t, recording.Verify(path, func() loopcore.Game { return game }))
}
