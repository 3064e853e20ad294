package remote

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/loopscope/loopscope/loopcore"
)

// version1Inspector returns all that an inspector of version 1 can say.
func version1Inspector(t *testing.T) []string {
	data, err := os.ReadFile("testdata/version1-inspector.jsonl")
	must(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestAVersion1GameHearsWhatItAlwaysDid(t *testing.T) {
	server, e := listen(t)
	conn, err := dial(t.Context(), server.Addr())
	must(t, err)
	defer func() { _ = conn.CloseNow() }()
	must(t, conn.Write(t.Context(), websocket.MessageText, []byte(`{"type":"hello","version":1}`)))
	e.await(t, "the connection", func() bool { return e.connected })
	server.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"slow": "5", "params.speed": "300"}})
	server.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{
		Slower: 90 * time.Second, Updates: 9000, Tick: 900000, Watch: "x", Level: 2, NotFinite: true,
	}})
	for _, op := range []loopcore.Op{loopcore.Resume, loopcore.Pause, loopcore.StepFrame, loopcore.StepUpdate} {
		server.Send(loopcore.Command{Op: op})
	}
	unheard := map[string]bool{}
	for _, line := range version1Inspector(t) {
		unheard[line] = true
	}
	for heard := 0; len(unheard) > 0; heard++ {
		_, data, err := conn.Read(t.Context())
		must(t, err)
		delete(unheard, strings.TrimSpace(string(data)))
		if heard > 20 {
			t.Fatalf("never heard %v", unheard)
		}
	}
}

func TestAGameObeysAVersion1Inspector(t *testing.T) {
	said := version1Inspector(t)
	inspector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		conn.SetReadLimit(maxMessage)
		for _, line := range said {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(line))
		}
		for err == nil {
			_, _, err = conn.Read(r.Context())
		}
	}))
	t.Cleanup(inspector.Close)
	t.Setenv(AddrVariable, "ws://"+inspector.Listener.Addr().String()+"/token")
	game := run(t, nil)
	game.await(t, "the settings, the pause and a step", func() bool {
		s := game.status
		return s.Paused && s.Settings.Slow == 5 && *s.Params[0].Value == 300 && s.Frame.Tick > 0
	})
}
