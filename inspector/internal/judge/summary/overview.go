package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// A run is no longer mostly smooth with a stall every few seconds, or with a twentieth of its time in stalls.
	oftenPerSecond = 0.3
	stalledShare   = 0.05
	mostOfTheRun   = 0.5
	// Under a second or so of frames says nothing of how a game plays.
	fewestFrames = 60
	// A smaller share of presents that are never shown is not worth a sentence. The figures have their count.
	notableShare = 0.01
)

// Describe says in a few sentences how smooth the run was, what held its rate back, and what its worst moment was.
func (s *Summary) Describe() []string {
	if !s.Judged() {
		return nil
	}
	sentences := []string{s.smoothness(), s.undisplayed(), s.limit(), s.worstMoment(), s.screen()}
	return slices.DeleteFunc(sentences, func(text string) bool { return text == "" })
}

func (s *Summary) smoothness() string {
	rate := fmt.Sprintf("The game drew %.0f fps", s.FPS)
	if s.DisplayedFPS != nil {
		rate = fmt.Sprintf("The player saw %.0f fps", *s.DisplayedFPS)
	}
	var stalls int
	var unevenShare, stalledS float64
	for _, f := range s.Findings {
		stalls += len(f.Stalls)
		unevenShare += f.Share
		for _, stall := range f.Stalls {
			stalledS += stall.MS / 1000
		}
	}
	var flaws []string
	if unevenShare >= mostOfTheRun {
		flaws = append(flaws, "uneven pacing for most of the run")
	} else if unevenShare > 0 {
		flaws = append(flaws, "uneven pacing for part of the run")
	}
	if stalls > 0 {
		flaws = append(flaws, fmt.Sprintf("%s in %s s", readable.Count(stalls, "stall"), readable.Rounded(float64(s.DurationS), 1)))
	}
	switch {
	case stalls > 1 && float64(stalls) >= oftenPerSecond*float64(s.DurationS) || stalledS >= stalledShare*float64(s.DurationS):
		return fmt.Sprintf("It stuttered. %s, with %s.", rate, readable.List(flaws))
	case unevenShare >= mostOfTheRun:
		return fmt.Sprintf("It was not smooth. %s, with %s.", rate, readable.List(flaws))
	case len(flaws) > 0:
		return fmt.Sprintf("It was mostly smooth. %s, with %s.", rate, readable.List(flaws))
	case len(s.Findings) > 0:
		return fmt.Sprintf("%s, but something is wrong: %s.", rate, lowerFirst(s.Findings[0]))
	case s.Frames < fewestFrames:
		return fmt.Sprintf("%s, but %s cannot show how smooth it is.", rate, readable.Count(s.Frames, "frame"))
	case s.IsSlow:
		return fmt.Sprintf("It was slow. %s, evenly paced.", rate)
	case len(s.ModeChange) > 0:
		return fmt.Sprintf("It was smooth, except as the present mode changed. %s, evenly paced.", rate)
	}
	return fmt.Sprintf("It was smooth. %s, evenly paced and with no stall.", rate)
}

func lowerFirst(f findings.Finding) string { return strings.ToLower(f.Title[:1]) + f.Title[1:] }

func (s *Summary) limit() string {
	held := readable.Rounded(s.HeldFPS, 1)
	busy := fmt.Sprintf("busy for %.0f%% of the time", 100*s.GPUShare)
	switch {
	case s.LoopFigures != nil: // Its figures say where the time went.
		return ""
	case s.Limit == pacing.ByDisplay && s.DisplayHz > 0:
		return "Where the game kept up, the display set the rate."
	case s.Limit == pacing.ByDisplay:
		return "Vsync was on, so the display most likely held the rate at " + held + " fps."
	case s.Limit == pacing.ByCap && s.TellsOfSync:
		return "A cap held the rate at " + held + " fps."
	case s.Limit == pacing.ByCap:
		return "A cap or vsync held the rate at " + held + " fps."
	case s.Limit == pacing.ByGPU && s.GPUShare > 0:
		return "The GPU held the rate back: it was " + busy + "."
	case s.Limit == pacing.ByGPU:
		return "The GPU held the rate back: it was still on one frame when the next came."
	case s.Limit == pacing.ByCPU:
		return "The CPU most likely held the rate back: the GPU was " + busy + ", and no cap shows."
	case s.GPUShare > 0:
		return "The GPU was " + busy + ", and the file does not tell what else held the rate back."
	}
	return "The file does not tell what held the rate back."
}

// undisplayed says why the game's own rate is not the one that the player saw.
func (s *Summary) undisplayed() string {
	var reasons []string
	if s.Generated > 0 {
		reasons = append(reasons, "the driver generated "+readable.Count(s.Generated, "more frame"))
	}
	if s.NeverShown != nil && float64(*s.NeverShown) >= notableShare*float64(s.Frames) {
		reason := fmt.Sprintf("%d of its %d frames were never shown", *s.NeverShown, s.Frames)
		// The display explains only those that it had no refresh for. Half is enough to name it.
		spare := (float64(s.FPS) - s.DisplayHz) * float64(s.DurationS)
		if s.DisplayHz > 0 && 2*spare >= float64(*s.NeverShown) {
			reason += ", as the display is slower"
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) == 0 {
		return ""
	}
	return fmt.Sprintf("The game drew %.0f fps; %s.", s.FPS, readable.List(reasons))
}

func (s *Summary) screen() string {
	var sentences []string
	if s.DisplayHz > 0 {
		sentences = append(sentences, fmt.Sprintf("The display runs at %.0f Hz.", s.DisplayHz))
	}
	if s.IsComposed {
		sentences = append(sentences, "The desktop composed the frames, as it does a window's.")
	}
	if s.AllowsTearing {
		sentences = append(sentences, "The game allowed tearing.")
	}
	return strings.Join(sentences, " ")
}

func (s *Summary) worstMoment() string {
	w := s.Worst
	if w.MS == 0 {
		return ""
	}
	isWorse := func(late findings.Stall) bool { return late.MS > w.MS }
	start := "The"
	if slices.ContainsFunc(s.ModeChange, isWorse) {
		start = "Apart from the change of present mode, the"
	} else if slices.ContainsFunc(s.StartUp, isWorse) {
		start = "Apart from start-up, the"
	}
	// A frame within a tenth of the usual is no moment of its own.
	const noticeable = 1.1
	if w.MS < noticeable*w.UsualMS {
		return fmt.Sprintf("%s longest wait for a picture was %.1f ms.", start, w.MS)
	}
	return fmt.Sprintf("%s worst moment was at %.1f s: a wait of %.1f ms for a picture, where %.1f ms is usual.", start, w.TimeS, w.MS, w.UsualMS)
}
