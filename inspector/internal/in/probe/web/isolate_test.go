package web

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// reachingPage tries each way to the test's own two servers, and also loads a file of its own.
const reachingPage = `<canvas></canvas><script src="own.js"></script><script>
const other = "%s";
fetch("http://" + other + "/fetch", { mode: "no-cors" }).catch(() => {});
new Image().src = "http://" + other + "/image";
new WebSocket("ws://" + other + "/socket");
const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:%s" }] });
peer.createDataChannel("a");
peer.setLocalDescription();
requestAnimationFrame(function frame() { draw(); requestAnimationFrame(frame); });
</script>`

// reached plays that page until it has been heard in every way, or for some runs, and lists the ways.
func reached(t *testing.T, isolate bool, mostRuns int) (ways []string, runs int) {
	testneeds.Browser(t)
	var heard sync.Map
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { heard.Store(r.URL.Path, true) }))
	defer other.Close()
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = packets.Close() }()
	go func() {
		if _, _, err := packets.ReadFrom(make([]byte, 1)); err == nil {
			heard.Store("/udp", true)
		}
	}()
	page, _ := FindPage(folderWith(t, map[string]string{
		"index.html": fmt.Sprintf(reachingPage, strings.TrimPrefix(other.URL, "http://"), packets.LocalAddr()),
		"own.js":     `const draw = () => document.querySelector("canvas").getContext("2d").fillRect(0, 0, 9, 9);`,
	}))
	options := liveOptions
	options.Isolate = isolate
	b, err := StartBrowser(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	player, err := NewPlayer(b, page, liveOptions.Setup, probe.DefaultTimeout)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	all := []string{"/fetch", "/image", "/socket", "/udp"}
	for ; runs < mostRuns && len(ways) < len(all); runs++ {
		// The page throws unless its own file has loaded.
		if _, err := player.Play(t.Context(), probe.Plan{Start: time.Second, Watch: 3 * time.Second, Refresh: 240}); err != nil {
			t.Fatal(err)
		}
		ways = nil
		for _, way := range all {
			if _, ok := heard.Load(way); ok {
				ways = append(ways, way)
			}
		}
	}
	return ways, runs
}

func TestAnIsolatedPageReachesOnlyItsOwnFolder(t *testing.T) {
	ways, runs := reached(t, false, 50)
	if len(ways) != 4 {
		t.Fatalf("with no isolation it reached only %v, so the test shows nothing", ways)
	}
	if ways, _ := reached(t, true, runs+1); len(ways) > 0 {
		t.Errorf("it reached %v", ways)
	}
	address, _ := FindPage("http://127.0.0.1:1/")
	if _, err := NewPlayer(&Browser{options: Options{Isolate: true}}, address, liveOptions.Setup, probe.DefaultTimeout); err == nil {
		t.Error("an address is taken, though it has no folder")
	}
}
