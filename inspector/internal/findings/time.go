package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// These rules are about time that is lost, or comes at the wrong rate.

func round1[F float32 | float64](v F) string { return plain.Rounded(float64(v), 1) }

func percent(share float64) string { return plain.Rounded(share*100, 1) + "%" }

// spiral looks for a lasting run of frames whose updates cost more than the
// time that they cover, or so nearly all of it that frames swell.
func spiral(s *stretch) *Finding {
	if kind, _ := timestep.Lookup(s.settings.Loop); s.known && (kind.NoClock || kind.NoStep) || !s.known && s.followsFrames() {
		return nil // one update a frame never tries to catch up
	}
	type run struct {
		from, to, frames int
		ms, steps        float64
	}
	var best, now run
	budget := 1000 / min(cmp.Or(s.last.FPS, 60), cmp.Or(s.displayHz, s.settings.Refresh, 60), 60)
	for i, f := range s.frames {
		if f.updates == 0 {
			continue
		}
		share := float64(f.update) / (float64(f.updates) * float64(f.step) * s.last.Slow)
		if swollen := share >= 0.85 && f.updates >= 4 && float64(f.update) > 3*budget; !(share >= 0.999) && !swollen {
			now = run{}
			continue
		}
		if now.frames == 0 {
			now.from = i
		}
		now.to, now.frames, now.ms, now.steps = i, now.frames+1, now.ms+float64(f.update), now.steps+float64(f.updates)
		if now.ms > best.ms {
			best = now
		}
	}
	// Updates that cost seconds leave room for few frames, so those count alone.
	if best.ms < 500 || best.frames < 4 && best.steps < 8 {
		return nil
	}
	cost := best.ms / best.steps
	longest := slices.MaxFunc(s.frames[best.from:best.to+1], func(a, b sample) int { return cmp.Compare(a.update, b.update) })
	f := &Finding{
		From: int64(best.from), To: int64(best.to), weight: best.ms,
		Evidence: fmt.Sprintf("An update costs %s ms and covers %s ms. Frames grew to %s ms",
			plain.Number(cost), plain.Number(s.realStep()), round1(longest.update+longest.render)),
		Cause: "Each update costs nearly all the time that it makes up, so any other work is caught up only over very long frames.",
	}
	if cost >= 0.999*s.realStep() {
		f.Evidence += fmt.Sprintf(", and the game can run at %s of its speed at best", percent(min(s.realStep()/cost, 1)))
		f.Cause = "Each update costs more time than it makes up, so catching up only puts the loop further behind."
	}
	f.Evidence += "."
	return f
}

// followsFrames reports whether updates take their length from the frames.
func (s *stretch) followsFrames() bool {
	if s.known {
		whole := float64(s.updates) * s.last.Step
		ran := (s.last.Game - s.first.Game).Seconds() + float64(s.first.Updates)*s.first.Step
		return s.settings.Loop == "variable" || s.settings.Loop == "semi-fixed" && ran < 0.98*whole
	}
	changes := 0
	for i := 1; i < len(s.frames); i++ {
		if s.frames[i].step != s.frames[i-1].step {
			changes++
		}
	}
	return changes > len(s.frames)/4+2
}

// exact reports whether the game has watches x and true_x, and all such agree.
func (s *stretch) exact() bool {
	pairs := 0
	for _, w := range s.watches {
		if truth, ok := lookup(s.watches, "true_"+w.Name); ok {
			if pairs++; !(math.Abs(w.Value-truth) <= 0.002*math.Abs(truth)) {
				return false
			}
		}
	}
	return pairs > 0
}

func frameDependent(s *stretch) *Finding {
	if len(s.frames) < 8 {
		return nil
	}
	if s.followsFrames() {
		if s.exact() {
			return nil
		}
		mean := plain.MS(s.elapsed-s.dropped) / s.last.Slow / float64(max(s.updates, 1))
		return s.whole(1, fmt.Sprintf("Updates last %s ms on average, because frames come at %s fps.", plain.Number(mean), round1(s.fps())),
			"The length of an update follows the frame rate, so the game's results differ from one display to the next.")
	}
	given := plain.MS(s.elapsed - s.dropped)
	ran := float64(s.updates) * s.realStep()
	lockstep := !slices.ContainsFunc(s.frames, func(f sample) bool { return f.updates != 1 })
	if !lockstep || math.Abs(ran-given) < max(0.02*given, 2*s.realStep()) {
		return nil
	}
	return s.whole(1+math.Abs(ran/given-1), fmt.Sprintf("The game runs at %s times its proper speed, at %s fps.", plain.Rounded(ran/given, 2), round1(s.fps())),
		"Each frame runs one update whatever the clock says, so the game's speed follows the frame rate.")
}

func lostTime(s *stretch) *Finding {
	var lost float64
	first, last, frames := -1, 0, 0
	for i, f := range s.frames {
		if f.dropped > 0 && i > 0 && !s.stalled(i) { // a stall's loss is the hitch's, and the first frame's a new step's
			if lost, last, frames = lost+float64(f.dropped), i, frames+1; first < 0 {
				first = i
			}
		}
	}
	share := lost / plain.MS(s.elapsed)
	if frames < 3 || share < 0.005 {
		return owedTime(s)
	}
	return &Finding{
		From: int64(first), To: int64(last), weight: lost,
		Evidence: fmt.Sprintf("%s of real time was dropped, in %s, so the game runs at %s of its speed.", percent(share), plain.Count(frames, "frame"), percent(1-share)),
		Cause:    "Ordinary frames need more updates, or more time, than the loop allows one frame.",
	}
}

// owedTime looks for a loop that drops nothing, but ends most frames further behind.
func owedTime(s *stretch) *Finding {
	owed := plain.MS(s.last.Held-s.first.Held) * s.last.Slow
	share := owed / plain.MS(s.elapsed)
	if owed < max(100, 4*s.realStep()) || share < 0.005 || s.fallsBehind < max(len(s.frames)/2, 3) {
		return nil
	}
	return s.whole(owed, fmt.Sprintf("The accumulator has grown by %s ms, so the game runs at %s of its speed.", round1(owed), percent(1-share)),
		"Ordinary frames need more updates than the loop allows one frame.")
}

func capAliasing(s *stretch) *Finding {
	kind, _ := timestep.Lookup(s.settings.Loop)
	if !s.known || !kind.OwnCap || s.last.FPS == 0 || len(s.frames) < 8 {
		return nil
	}
	display := cmp.Or(s.displayHz, s.settings.Refresh, 60)
	if at := s.last.Display.Seconds() * display; s.displayHz == 0 && math.Abs(at-math.Round(at)) > 1e-6 {
		return nil // the chances came from an engine or a file, at a rate that the frames don't tell
	}
	wanted := min(s.last.FPS/s.last.Slow, display)
	var elapsed float64
	frames := 0
	for i := 1; i < len(s.frames); i++ {
		// Leave out frames that work or a stall made late.
		if before := s.frames[i-1]; float64(before.update+before.render) < 1000/wanted && float64(s.frames[i].interval) < 1000/wanted+2000/display {
			elapsed, frames = elapsed+float64(s.frames[i].interval), frames+1
		}
	}
	got := float64(frames) * 1000 / elapsed
	if frames < len(s.frames)/2 || got > 0.98*wanted {
		return nil
	}
	return s.whole(wanted/got, fmt.Sprintf("A cap of %s fps gives %s fps on a %s Hz display.", round1(s.last.FPS), round1(got), plain.Rounded(display, 2)),
		"The cap starts its wait afresh at each frame, so every wait is rounded up to a whole refresh.")
}
