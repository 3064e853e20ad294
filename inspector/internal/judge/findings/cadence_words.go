package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

// finding makes the finding for a cadence. If the pattern covers only part of the run, the evidence says which part.
func (c cadence) finding(s *stretch, evidence, cause string) *Finding {
	t := &s.cadences
	share := t.share(c.kind)
	if share < nearlyAll {
		evidence += fmt.Sprintf(" This pattern covers %.0f%% of the run, from about frame %d.", 100*share, s.first.Index+int64(t.kept[c.kind][0].from))
	}
	if c.kind == onTicks && !c.swing.IsWide() {
		share = 0 // Such small ticks spoil the game's delta time, but the pacing still looks even.
	}
	return &Finding{Evidence: evidence, Cause: cause, From: int64(max(c.from, c.to-shownFrames)), To: int64(c.to), Share: share, weight: float64(t.counts[c.kind])}
}

func refreshes(count float64) string {
	if count < 1.5 {
		return "1 refresh"
	}
	return fmt.Sprintf("%.0f refreshes", count)
}

// missedRefresh reports the onRefreshes cadence; see findCadence. If extra updates cause the misses, flutter reports
// them instead.
func missedRefresh(s *stretch) *Finding {
	c, ok := s.cadences.reported(onRefreshes)
	if !ok || extraUpdatesMiss(s) {
		return nil
	}
	g := c.grid
	hz := max(math.Round(1000/g.Unit), s.display.Hz())
	display := fmt.Sprintf("a %.0f Hz display", hz)
	if hz <= usualHz/2 && s.knownRefreshMS() == 0 {
		display += ", or a faster one with vsync at that rate"
	}
	f := c.finding(s, fmt.Sprintf("On %s, %s of frames take %s (%s ms), and most others %s. The mean rate is %s fps.",
		display, percent(c.long/c.shown), refreshes(g.Long*hz/1000), oneDecimal(g.Long), refreshes(g.Short*hz/1000), oneDecimal(1000/c.meanMS())),
		"Some frames are not ready in time, so they wait for the display's next refresh. The previous frame stays on screen until then.")
	f.Title = fmt.Sprintf("Frames miss the display's refresh at %.0f Hz", hz)
	f.Advice = fmt.Sprintf("Make every frame fit in %s ms, or cap the game at %s fps. A display with a variable refresh rate also hides the problem.",
		oneDecimal(g.Short), readable.Rounded(hz/math.Round(g.Long*hz/1000), 1))
	switch {
	case c.made-c.shown >= c.long/2:
		f.Cause = "The game draws enough frames, but they are not in sync with the display. Some refreshes get two new frames, and others get none."
		f.Advice = "Turn vsync on, or use a display with a variable refresh rate."
	case c.isGameSteady() || c.swing.Cycle > 0:
		f.Cause = "The game's frame rate does not divide evenly into the refresh rate, so some frames stay on screen longer than others."
	}
	return f
}

// extraUpdatesMiss reports whether the step matches the refresh period, and only the frames that run an extra update
// miss a refresh.
func extraUpdatesMiss(s *stretch) bool {
	// 90% of the frames must fit, not all of them, because a real game has other late frames too.
	const agreeing, linedUp = 0.9, 0.01
	c, ok := s.cadences.reported(onRefreshes)
	if !ok || s.step == 0 || s.hasVariableStep() {
		return false
	}
	perFrame := c.grid.Short / s.realStep()
	usual := math.Round(perFrame)
	missedWithMore, _, missed := s.cadences.missedAfter.around(int(usual))
	madeWithMore, _, made := s.cadences.madeAfter.around(int(usual))
	return usual >= 1 && pacing.IsNear(perFrame, usual, linedUp) &&
		float64(missedWithMore) >= agreeing*float64(missed) && float64(madeWithMore) <= (1-agreeing)*float64(made)
}

// costlyFlutter makes the flutter finding for a game whose extra updates make frames miss a refresh.
func costlyFlutter(s *stretch) *Finding {
	c, _ := s.cadences.reported(onRefreshes)
	return c.finding(s,
		fmt.Sprintf("%s of frames run an extra update and miss a refresh, so the game gets %s fps instead of %.0f.",
			percent(c.long/c.shown), oneDecimal(1000/c.meanMS()), 1000/c.grid.Short),
		"Noise in the timer gives a frame one update too many. That frame is then late, so the next one needs an extra update too.")
}

// coarseTimer reports the onTicks cadence; see timerIn.
func coarseTimer(s *stretch) *Finding {
	c, ok := s.cadences.reported(onTicks)
	if !ok {
		return nil
	}
	g := c.grid
	f := c.finding(s, fmt.Sprintf("Frame times come in whole ticks of %s ms: %s of them take %s ms, and most others %s ms.",
		readable.Rounded(g.Unit, 3), percent(c.long/c.shown), oneDecimal(g.Long), oneDecimal(g.Short)),
		"No common display refreshes at that interval, so the game must sleep or read the time with a low-resolution timer.")
	f.Title = fmt.Sprintf("The game's timer is too coarse, with ticks of %s ms", oneDecimal(g.Unit))
	f.TickMS = math.Round(g.Unit*1000) / 1000
	if power := g.PowerOfTwo(); g.IsWindowsTick() {
		f.Cause += " Windows's default timer has this tick."
	} else if power > 0 {
		// A float32 has 23 fraction bits. For example, a float32 of seconds moves in ticks of 3.9 ms after 9 hours.
		const bits = 23
		hours := math.Ldexp(1, bits-power) / 3600
		f.Cause += fmt.Sprintf(" The tick is 1/%d s. A 32-bit float of seconds moves in such ticks after %.0f to %.0f hours.", 1<<power, hours, 2*hours)
		f.Advice = "Keep the time in a 64-bit float, or as a whole number of microseconds. Read it from a precise clock."
	}
	return f
}

// uneven reports frame times that vary visibly, when neither the display nor a timer explains them. Any one of these is
// enough, and pacing.Swing has the thresholds:
//   - The times swing by 2 ms and by 30%, in a cycle of 2 to 8 frames.
//   - They change by 2 ms and by 25% from each frame to the next.
//   - 6% of the frames take 1.5 times the usual time, and 8 ms more.
func uneven(s *stretch) *Finding {
	c, ok := s.cadences.reported(swinging)
	if !ok {
		return nil
	}
	w := c.swing
	evidence := fmt.Sprintf("The time between frames swings between %s and %s ms", oneDecimal(w.Short), oneDecimal(w.Long))
	if w.Cycle > 0 {
		evidence += fmt.Sprintf(", in a cycle of %d frames", w.Cycle)
	}
	evidence += fmt.Sprintf(". The mean frame rate of %s fps does not show this.", oneDecimal(1000/c.meanMS()))
	if w.Cycle == 0 && c.doubled > 0 {
		evidence += fmt.Sprintf(" %s of frames stay on screen for over twice the usual time.", percent(c.doubled/c.shown))
	}
	neverShown := 1 - c.shown/c.made
	if neverShown >= patternShare {
		evidence += fmt.Sprintf(" %.0f%% of the game's frames are never shown.", 100*neverShown)
	}
	f := c.finding(s, evidence, "The frame times match no known pattern, so the cause is unknown.")
	swing := fmt.Sprintf(", from %.0f to %.0f ms", w.Short, w.Long)
	f.Title = "Frame times are uneven" + swing
	f.Advice = "Record again with a frame cap well under this rate, to see whether the machine is overloaded. If that run is even, the CPU or the GPU was overloaded. If not, profile the long frames."
	switch {
	case c.isGameSteady():
		f.Title = "Frames reach the display unevenly" + swing
		f.Cause = fmt.Sprintf("The game itself is far steadier, at %.0f fps. The trouble starts after it presents a frame.", s.fps())
		f.Advice = "Try vsync, or a cap just under the display's rate. Then try without overlays, and without frame generation."
		if hz := s.display.Hz(); hz > 0 && s.fps() > hz {
			f.Cause = fmt.Sprintf("The game itself is far steadier, at %.0f fps. The display is slower, at %.0f Hz, so it cannot show them all.", s.fps(), hz)
			f.Advice = fmt.Sprintf("Turn vsync on, or cap the game just under %.0f fps.", hz)
		}
	case w.Cycle > 0:
		f.Cause = fmt.Sprintf("Some work may run only once every %d frames. Or a frame limiter may follow each long frame with a short frame, to catch up.", w.Cycle)
		f.Advice = "Spread the work evenly over all frames, and use either vsync or one frame cap, not both. A cap should add the same time to its deadline in every frame."
	}
	return f
}
