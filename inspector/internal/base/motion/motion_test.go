package motion

import (
	"math"
	"math/rand/v2"
	"testing"
)

// sampled draws a path at each refresh of a display, for some seconds.
func sampled(rate, seconds float64, path func(t float64) float64) (s Series) {
	for frame := range int(rate * seconds) {
		t := float64(frame) / rate
		s.Times = append(s.Times, t)
		s.Values = append(s.Values, path(t))
	}
	return s
}

func referenceOf(path func(t float64) float64) Reference {
	return NewReference(sampled(60, 10, path), 60, math.Inf(1))
}

// wanderingPath drifts and sways, and never repeats.
func wanderingPath(random *rand.Rand) func(float64) float64 {
	drift := 20 + 200*random.Float64()
	sway := 50 * random.Float64()
	turns := 1 + 3*random.Float64()
	return func(t float64) float64 { return drift*t + sway*math.Sin(turns*t) }
}

func TestFitSpeedFindsAnySpeed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		path := wanderingPath(random)
		speed := 0.3 + 3.5*random.Float64()
		run := sampled(144, 2, func(t float64) float64 { return path(speed * t) })
		got, ok := FitSpeed(referenceOf(path), run)
		if !ok || math.Abs(got.Speed/speed-1) > 0.01 {
			t.Errorf("a speed of %v was fitted as %+v, %v", speed, got, ok)
		}
	}
}

func TestNoiseFitsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	noise := func(float64) float64 { return random.Float64() }
	for range 50 {
		reference := referenceOf(noise)
		run := sampled(144, 2, noise)
		_, fitsWhole := FitSpeed(reference, run, 1, 2.4)
		_, fitsPiece := FitPiece(reference, run, 144, 2.4)
		if fitsWhole || fitsPiece || reference.IsRepeatedBy(run) {
			t.Fatalf("noise fits: as a whole %v, by a piece %v", fitsWhole, fitsPiece)
		}
	}
}

func TestFitPieceFollowsAThingUntilItsPlaceIsTaken(t *testing.T) {
	path := func(t float64) float64 { return 100 * t }
	for _, speed := range []float64{1, 2.4, 1.6} {
		run := sampled(144, 2, func(t float64) float64 {
			if t > 0.6 {
				return 900 - 30*t
			}
			return path(speed * t)
		})
		got, ok := FitPiece(referenceOf(path), run, 144, 2.4)
		isLikely := speed != 1.6
		if ok != isLikely || ok && got.Speed != speed {
			t.Errorf("a speed of %v was fitted as %+v, %v", speed, got, ok)
		}
	}
}

func TestAJaggedPathIsRepeatedOnlyAtItsOwnSpeed(t *testing.T) {
	jagged := func(t float64) float64 { return float64(int(t*30) * 7 % 23) }
	for speed, want := range map[float64]bool{1: true, 0.5: false, 1.25: false, 2.4: false} {
		run := sampled(144, 2, func(t float64) float64 { return jagged(speed * t) })
		if got := referenceOf(jagged).IsRepeatedBy(run); got != want {
			t.Errorf("at a speed of %v, got %v", speed, got)
		}
	}
}

func TestJudderOfSteps(t *testing.T) {
	for _, steps := range []float64{30, 50, 60, 100} {
		const rate = 144
		got, ok := sampled(rate, 4, func(t float64) float64 { return 10.5 * math.Floor(t*steps) }).MeanMeasure(0)
		// This share of the frames has a step. Those go too far, and the others not at all.
		moving := steps / rate
		want := 2 * moving * (1 - moving) / steps
		if !ok || math.Abs(got.Judder/want-1) > 0.05 || math.Abs(got.MovesPerSecond/steps-1) > 0.03 {
			t.Errorf("%v steps a second gave %+v, %v; want a judder of %v", steps, got, ok, want)
		}
	}
}

func TestCurvesAndTeleportsAreNoJudder(t *testing.T) {
	for name, path := range map[string]func(float64) float64{
		"a fall":       func(t float64) float64 { return 450 * t * t },
		"a sway":       func(t float64) float64 { return 100 * math.Sin(2*t) },
		"whole pixels": func(t float64) float64 { return math.Round(100 * t) },
		"a wrap":       func(t float64) float64 { return math.Mod(200.5*t, 300) },
		"a teleport":   func(t float64) float64 { return 100.5*t + 8*math.Floor(t) },
	} {
		got, ok := sampled(144, 4, path).MeanMeasure(0)
		// A tenth of a ms is a tenth of what gets a finding.
		if !ok || got.Judder > 0.0001 {
			t.Errorf("%s gave %+v, %v", name, got, ok)
		}
	}
}

func TestFallIsTheAccelerationOfAJumpAlone(t *testing.T) {
	jumps := func(t float64) float64 {
		inAir := math.Mod(t, 0.8)
		return 900 * inAir * (inAir - 0.8)
	}
	for _, rate := range []float64{30, 60, 240} {
		if got, ok := sampled(rate, 2, jumps).Fall(); !ok || math.Abs(got-1800) > 1 {
			t.Errorf("jumps at %v Hz gave %v, %v", rate, got, ok)
		}
		for name, path := range map[string]func(float64) float64{
			"a walk":   func(t float64) float64 { return 100 * t },
			"a sway":   func(t float64) float64 { return 100 * math.Sin(5*t) },
			"a settle": func(t float64) float64 { return 100 * math.Exp(-2*t) },
		} {
			if got, ok := sampled(rate, 2, path).Fall(); ok {
				t.Errorf("%s at %v Hz falls by %v", name, rate, got)
			}
		}
	}
}
