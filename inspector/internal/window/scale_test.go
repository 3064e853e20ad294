package window

import "testing"

func TestAMonitorsScaleIsAppliedOnce(t *testing.T) {
	for system, want := range map[platform]float32{platformWindows: 2, platformX11: 2, platformMacOS: 1, platformWayland: 1} {
		if got := ownScale(system, 2); got != want {
			t.Errorf("on platform %#x, we scale by %v, want %v", system, got, want)
		}
	}
}
