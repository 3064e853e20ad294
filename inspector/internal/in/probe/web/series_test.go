package web

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// playVector stands in for the rest of the probe, and gives its tracker one case of the contract in probe/series.go.
const playVector = `
Object.assign(LIMITS, vector.limits);
const canvas = new Surface("");
const blocks = new Map();
for (const { key, index } of vector.follow ?? []) {
  series.track(key, index);
}
series.searching = true;
vector.frames.forEach((frame, n) => {
  series.wiped.add(canvas);
  for (const { key, numbers } of frame.draws) {
    entry(blocks, key, () => new Block(key, vector.state?.includes(key) ? neverWiped : canvas)).add(numbers, 0, numbers.length);
  }
  series.sample();
  const got = Object.fromEntries(series.tracked.map((s) => [s.key + " " + s.index, Number.isNaN(s.value) ? null : s.value]));
  if (!require("node:util").isDeepStrictEqual(got, frame.want)) {
    console.log(vector.name + ", frame " + (n + 1) + ": got " + JSON.stringify(got));
  }
});`

func TestTheTrackerKeepsItsContract(t *testing.T) {
	testneeds.Program(t, "node")
	vectors, err := os.ReadFile("../testdata/tracker.json")
	if err != nil {
		t.Fatal(err)
	}
	tracker := joinScripts("maps", "series")
	node := exec.CommandContext(t.Context(), "node", "-")
	node.Stdin = strings.NewReader(`const config = { modelled: true }, takeStackTrace = () => [];
		for (const vector of ` + string(vectors) + ") {\n" + tracker + playVector + "}\nconsole.log('done');")
	if out, err := node.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != "done" {
		t.Errorf("%v\n%s", err, out)
	}
}
