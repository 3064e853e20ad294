package cli_test

import (
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

func TestCheckWritesBothDisplaysAsAGIFOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	testneeds.Browser(t)
	path := filepath.Join(t.TempDir(), "pair.gif")
	output, _ := command(t, "check -o", path, "missing").CombinedOutput()
	if _, err := os.Stat(path); err == nil || !strings.Contains(string(output), "could not be filmed: it got no verdict") {
		t.Errorf("of a game that is not there, it says %s", output)
	}
	output, _ = command(t, "check --displays 144 --duration 1s --input", "", "-o", path, "../../cmd/examples/browser").CombinedOutput()
	file, err := os.Open(path)
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	defer file.Close()
	animation, err := gif.DecodeAll(file)
	must(t, err)
	if len(animation.Image) != 60 || animation.Config.Width < 2*animation.Config.Height {
		t.Errorf("it has %d pictures of %d by %d px", len(animation.Image), animation.Config.Width, animation.Config.Height)
	}
}
