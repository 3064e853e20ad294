package stacks

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/loopcore"
)

func sample(ms float64, spent Spent, names ...string) Sample {
	s := Sample{MS: ms, Activity: Activity{Spent: spent}}
	for _, name := range names {
		owner := map[byte]Owner{'_': System, '*': Library}[name[0]]
		if owner == "" {
			owner = Author
		}
		s.Stack = append(s.Stack, Function{Name: name, Owner: owner})
	}
	return s
}

func TestAProfileComesBackWithItsNeighboursJoined(t *testing.T) {
	allocators := []Allocator{{Function{Name: "spawn", File: "a.js", Line: 3, Owner: Author}, 0.5}}
	got, ok := Decode(Profile{
		Samples:    []Sample{sample(4, Computing, "main", "load"), sample(4, Computing, "main", "load"), sample(2, File, "main", "load")},
		Usual:      []Sample{sample(1, Computing, "main"), sample(3, Waiting), sample(1, Computing, "main")},
		Allocators: allocators,
	}.Encode())
	want := Profile{
		Samples:    []Sample{sample(8, Computing, "main", "load"), sample(2, File, "main", "load")},
		Usual:      []Sample{sample(2, Computing, "main"), sample(3, Waiting)},
		Allocators: allocators,
	}
	if diff := cmp.Diff(want, got); !ok || diff != "" {
		t.Error(ok, diff)
	}
}

func TestALargeProfileFitsInAReportAndKeepsItsTime(t *testing.T) {
	var p Profile
	for i := range 5000 {
		p.Samples = append(p.Samples, sample(4, Computing, "main", fmt.Sprint(strings.Repeat("f", 50), i)))
	}
	r := loopcore.Report{Frame: loopcore.Frame{Index: 1}, Stacks: p.Encode()}
	decoded, _ := Decode(r.Stacks)
	var ms float64
	for _, s := range decoded.Samples {
		ms += s.MS
	}
	if err := r.Check(); err != nil || math.Abs(ms-20000) > 1 {
		t.Errorf("it has %v ms, and %v", ms, err)
	}
}

func TestMalformedStacksAreRefused(t *testing.T) {
	for _, text := range []string{"", "{", `{"samples":[{"ms":-1}]}`, `{"samples":[{"ms":1e300}]}`, `{"usual":[{"ms":1,"stack":[0]}]}`} {
		if _, ok := Decode([]byte(text)); ok {
			t.Errorf("%q is read", text)
		}
	}
	p, _ := Decode([]byte(`{"functions":[{"name":"a\u001b[2J\nb"}],"samples":[{"ms":1,"stack":[0]}]}`))
	if name := p.Samples[0].Stack[0].Name; name != "a\uFFFD[2J b" {
		t.Errorf("a name is read as %q", name)
	}
}

func TestTheFlameChart(t *testing.T) {
	p := Profile{Samples: []Sample{
		sample(4, Computing, "_start", "main", "*step", "*run", "load", "*parse", "*token", "*byte"),
		sample(6, Computing, "_start", "main", "*step", "*run", "load"),
		sample(5, Descheduled),
	}}
	var got []string
	for _, z := range p.BriefZones() {
		got = append(got, fmt.Sprintf("%d %s %v+%v", z.Depth, z.Name, z.Start, z.Length))
	}
	want := []string{
		"-1 computing 0s+10ms", "0 main 0s+10ms", "1 *step 0s+10ms", "2 load 0s+10ms", "3 *parse 0s+4ms", "4 *byte 0s+4ms", "-1 without the CPU 10ms+5ms",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(p.Zones()) != len(want)+3 {
		t.Error(diff, p.Zones())
	}
}

func TestEachFrameOfALongRunOfStallsIsLate(t *testing.T) {
	var pace Pace
	for range 300 {
		if pace.IsLate(33 * time.Millisecond) {
			t.Fatal("a frame at a steady 30 fps is late")
		}
	}
	for i := range 190 {
		if !pace.IsLate(62 * time.Millisecond) {
			t.Fatalf("stall %d is not late", i)
		}
	}
}
