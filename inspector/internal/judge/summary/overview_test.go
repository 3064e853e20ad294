package summary

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// said returns the IDs of a made-up capture's findings, in brackets, and then all that is said of it.
func said(t *testing.T, columns string, frames int, row func(i int) string) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("MsBetweenPresents," + columns + "\n")
	for i := range frames {
		text.WriteString(row(i) + "\n")
	}
	capture, err := captures.Read(strings.NewReader(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	var tally Tally
	if err := capture.Streams[0].Each(tally.Add); err != nil {
		t.Fatal(err)
	}
	s := tally.Summary(t.Context(), findings.Subject{})
	var ids []string
	texts := append(s.Describe(), s.Texts...)
	for _, f := range s.Findings {
		ids = append(ids, f.ID)
		texts = append(texts, f.Evidence, f.Cause)
	}
	return fmt.Sprint(ids, " ", strings.Join(texts, " "))
}

func cells(values ...any) string {
	return strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(values...)), " ", ",")
}

func TestWhatIsSaidOfACapture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noisy := func(ms, share float64) float64 { return ms * math.Exp(share*random.NormFloat64()) }
	scene := func(i int) float64 { return noisy(12+2*math.Sin(float64(i)/200), 0.02) }
	const display = "MsBetweenDisplayChange,Dropped,SyncInterval,PresentMode"
	for _, c := range []struct {
		name, columns string
		row           func(i int) string
		want          []string
	}{
		{"only times", "X", func(i int) string { return cells(scene(i), 0) }, []string{"[] It was smooth. The game drew", "does not show what limited"}},
		{"a busy GPU", "MsGPUBusy", func(i int) string { return cells(scene(i), scene(i)) }, []string{"[]", "The GPU held the rate back"}},
		{"an idle GPU", "MsGPUBusy", func(i int) string { return cells(scene(i), 4) }, []string{"[]", "The CPU most likely"}},
		{"a cap", "MsGPUBusy,SyncInterval", func(int) string { return cells(noisy(25, 0.001), 4, 0) }, []string{"[]", "A cap held the usual rate at 40 fps."}},
		{"vsync", "MsGPUBusy,SyncInterval", func(int) string { return cells(noisy(6.95, 0.001), 4, 1) }, []string{"[]", "Vsync was on"}},
		{"a still scene at a whole ms", "MsRenderPresentLatency", func(int) string { return cells(noisy(17, 0.01), 30) }, []string{"[]", "The GPU held"}},
		{"no pattern", "X", func(int) string { return cells(noisy(25, 0.45), 0) }, []string{"uneven]", "no known pattern", "most of the run"}},
		{"many stalls among even frames", "X", func(i int) string { return cells(noisy(10, 0.01)+float64(i%10/9*100), 0) }, []string{"[hitch] It stuttered."}},
		{"a float32 clock", "X", func(i int) string {
			now := func(frame int) float64 { return float64(float32(40_000 + float64(frame)/60)) }
			return cells(1000*(now(i+1)-now(i)), 0)
		}, []string{"[coarse-timer]", "3.906 ms", "32-bit float of seconds moves in such ticks after 9 to 18 hours"}},
		{"an odd display", "SyncInterval", func(int) string { return cells(noisy(1000.0/137*float64(1+random.IntN(2)), 0.002), 1) }, []string{"[uneven]"}},
		{"half of the time at 10 fps", "X", func(i int) string { return cells(noisy(16+float64(i/1750*84), 0.01), 0) }, []string{"It was not smooth.", "down to 10 fps"}},
		{"spikes under a stall", "X", func(int) string { return cells(33+float64(random.IntN(12)/11*26), 0) }, []string{"[uneven]"}},
		{"a few such spikes", "X", func(i int) string { return cells(4.2+float64(i%120/119*14), 0) }, []string{"[] It was mostly smooth.", "16 frames in 8.6 s that were long"}},
		{"a freeze to the end", display, func(i int) string { return cells(10, 10*(1-i/1500), i/1500, 0, "Composed:Flip") }, []string{"[hitch]", "a wait of 5000.0 ms"}},
		{"a freeze from the start", display, func(i int) string { return cells(10, 10*min(i/500, 1), 1-min(i/500, 1), 0, "Composed:Flip") }, []string{"[hitch]", "a wait of 5000.0 ms"}},
		{"a rough game, shown more roughly", display, func(int) string { return cells(noisy(25, 0.3), noisy(25, 0.5), 0, 0, "Composed:Flip") }, []string{"no known pattern"}},
		{"an overlay", display, func(i int) string {
			if i < 130 {
				return cells(15, 1000.0/120*float64(1+i%2+i/120*9), 0, 0, "Composed:Flip")
			}
			return cells(noisy(15, 0.02), noisy(15, 0.02), 0, 0, "Hardware:IndependentFlip")
		}, []string{"[] It was smooth, except", "The present mode changed", "The display runs at 120 Hz", "Apart from the change of present mode"}},
		{"frames that are never shown", display, func(i int) string {
			shown := []float64{7, 7, 7, 0, 14, 7, 0, 0, 21, 7}[i%10]
			return cells(noisy(7, 0.01), shown, map[bool]int{true: 1}[shown == 0], 0, "Hardware:IndependentFlip")
		}, []string{"[uneven]", "600 of its 2000 frames were never shown", "The game itself is far steadier, at 143 fps"}},
		{"a stall among missed refreshes", display, func(i int) string {
			refreshes := 1 + min(i%5, 1) + 3*(i%1000/999)
			return cells(noisy(15, 0.01), 1000.0/120*float64(refreshes), 0, 0, "Composed:Flip")
		}, []string{"[hitch missed-refresh]", "2 stalls", "On a 120 Hz display", "does not divide", "a wait of 41.7 ms"}},
	} {
		got := said(t, c.columns, 2000, c.row)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q is not in: %s", c.name, want, got)
			}
		}
	}
}
