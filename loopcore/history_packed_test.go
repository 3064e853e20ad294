package loopcore_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
)

// scramble gives every field a random value, so that one which packing forgets is noticed.
func scramble(v reflect.Value, random *rand.Rand) {
	switch {
	case v.CanInt():
		v.SetInt(int64(random.Uint64()))
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("name ", random.IntN(300)))
	case v.Kind() == reflect.Slice:
		length := random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			scramble(v.Index(i), random)
		}
	default:
		for i := range v.NumField() {
			scramble(v.Field(i), random)
		}
	}
}

func sameReport(a, b loopcore.Report) bool {
	return a.Frame == b.Frame && a.Memory == b.Memory &&
		slices.Equal(a.Watches, b.Watches) && slices.Equal(a.Zones, b.Zones) && slices.Equal(a.Events, b.Events) &&
		slices.Equal(a.State, b.State) && slices.Equal(a.Picture, b.Picture) && slices.Equal(a.Stacks, b.Stacks)
}

func TestOldFramesComeBackAsTheyWereEvenAfterARewind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var h loopcore.History
	var want []loopcore.Report
	// The rewinds lead far back: into a block, to the edge between two, and to the very start.
	for _, kept := range []int{0, 2500, 2048, 0} {
		want = want[:kept]
		flags := loopcore.Rewound
		for len(want) < 14_000 {
			var r loopcore.Report
			scramble(reflect.ValueOf(&r).Elem(), random)
			r.Index = int64(len(want) + 1)
			r.Flags = flags | loopcore.Captured // A captured frame keeps its own Idle.
			flags = 0
			h.Append(&r)
			want = append(want, r)
		}
		if first, end := h.Bounds(); first != 0 || end != int64(len(want)) {
			t.Fatalf("it holds %d to %d", first, end)
		}
		for at, r := range want {
			if got := h.Report(int64(at)); !sameReport(got, r) || *h.Frame(int64(at)) != r.Frame {
				t.Fatalf("after a rewind to %d, position %d holds\n%+v, want\n%+v", kept, at, got, r)
			}
		}
		for from := 1; from < len(want)-100; from += 997 {
			// A history this short packs nothing, and the rewinds have not touched it.
			var short loopcore.History
			for _, r := range want[from : from+100] {
				short.Append(&r)
			}
			got, sum := h.Summary(int64(from), int64(from+100)), short.Summary(0, 100)
			sum.Worst += int64(from)
			if got != sum {
				t.Fatalf("from %d, the summary is\n%+v, want\n%+v", from, got, sum)
			}
		}
	}
}
