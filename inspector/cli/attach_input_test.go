//go:build linux

package cli_test

import (
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

func TestAttachPlaysAScriptOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	testneeds.Browser(t)
	// Its error ends the run, and shows that the script got past the title.
	page := writePage(t, `setTimeout(() => {
		const start = document.body.appendChild(Object.assign(document.createElement("button"), { id: "start" }));
		start.onclick = () => requestAnimationFrame(() => { throw new Error("the level began"); });
	}, 300);`)
	const guard = "attach --headless --offline --size 320x200 --fail-on hitch --duration " + attachedPageLimit
	for _, c := range []struct{ line, script, want string }{
		{guard, "0s click #start", "the level began"},
		{guard, "0.1s click #play", `--input: at 100ms there is no "#play" to click`},
		{guard, "0s click 500,20", "--input: at 0s the click at 500,20 is outside the page, which is 320 by 200 px"},
		{guard + " --duration 100ms", "1m press Space", "the run ended before the last step of --input"},
		{"attach --headless --browser none", "1s press Space", "--input"},
	} {
		out, err := command(t, c.line, "--input", c.script, page).CombinedOutput()
		if err == nil || !strings.Contains(string(out), c.want) {
			t.Errorf("%s: %v\n%s", c.script, err, out)
		}
	}
}
