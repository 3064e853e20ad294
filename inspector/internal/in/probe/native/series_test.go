package native

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// trackerVector is one case of the contract in probe/series.go. The page's tracker is given the same ones.
type trackerVector struct {
	Name   string
	Limits struct {
		Series, SeriesInBlock int
		FromEnd               bool
	}
	State  []string
	Follow []probe.SeriesID
	Frames []struct {
		Draws []struct {
			Key     string
			Numbers []float32
		}
		Want map[string]*float64 // A series with no value has nil.
	}
}

func TestTheTrackerKeepsItsContract(t *testing.T) {
	data, err := os.ReadFile("../testdata/tracker.json")
	var vectors []trackerVector
	if err != nil || json.Unmarshal(data, &vectors) != nil || len(vectors) == 0 {
		t.Fatalf("the vectors cannot be read: %v", err)
	}
	for _, v := range vectors {
		tracker := newTracker(nil, nil, limits{series: v.Limits.Series, inBlock: v.Limits.SeriesInBlock, fromEnd: v.Limits.FromEnd})
		for _, key := range v.State {
			tracker.blockNamed(key).isState = true
		}
		for _, id := range v.Follow {
			tracker.track(id)
		}
		for n, frame := range v.Frames {
			tracker.beginFrame(0)
			for _, draw := range frame.Draws {
				tracker.addNumbers(draw.Key, draw.Numbers)
			}
			tracker.endFrame()
			tracker.search()
			got := map[string]*float64{}
			for _, s := range tracker.tracked {
				got[fmt.Sprint(s.Key, " ", s.Index)] = nil
				if !math.IsNaN(s.value) {
					got[fmt.Sprint(s.Key, " ", s.Index)] = &s.value
				}
			}
			if difference := cmp.Diff(frame.Want, got); difference != "" {
				t.Errorf("%s, frame %d: %s", v.Name, n+1, difference)
			}
		}
	}
}
