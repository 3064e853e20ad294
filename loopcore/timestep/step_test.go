package timestep

import (
	"strings"
	"testing"
)

func TestStepsAreHeldExactly(t *testing.T) {
	for text, want := range map[string]string{
		"1/60": "1/60", "60 Hz": "1/60", "1 / 60 s": "1/60", "0.02s": "1/50", "16.667ms": "16.667ms", "59.94hz": "59.94hz",
		"1001/60000": "1001/60000", "100us": "1/10000", "1s": "1/1", ".3s": "300ms", "16.666666666666668ms": "16.666666666667ms",
	} {
		step, err := ParseStep(text)
		again, _ := ParseStep(step.String())
		if err != nil || step.String() != want || again != step {
			t.Errorf("%s: %v, %v; want %s", text, step, err, want)
		}
	}
	for text, want := range map[string]string{
		"16": "no unit", "0.016": "no unit", "1/0": "range", "0hz": "range", "2s": "range", "99us": "range",
		"-1ms": "not a step", "nan": "not a step", "1e999999999s": "not a step", "": "not a step",
	} {
		if _, err := ParseStep(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
