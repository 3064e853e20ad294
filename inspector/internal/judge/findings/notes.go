package findings

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// A run under slowFPS is slow. The value is a little under the 30 fps that many games choose.
	slowFPS = 28
	// A run is slow only under busyFPSShare of its target frame rate. If work fills busyShare of its time, it counts as
	// slow even above slowFPS.
	busyShare    = 0.7
	busyFPSShare = 0.8
)

// Notes are remarks about a run that are not findings, so --fail-on ignores them. Its JSON is a public format, and must
// stay compatible.
type Notes struct {
	// StartUp lists the late frames while the game was loading. No finding includes them.
	StartUp []Stall `json:"start_up_stalls,omitempty"`
	// ModeChange lists the late frames at a change of a capture's present mode. No finding includes them either.
	ModeChange []Stall `json:"mode_change_stalls,omitempty"`
	// Levels lists the game's frame rates in order, if it had more than one. A new level starts when the rate changes
	// by 15% within about a second, and stays changed for another second.
	Levels []Level `json:"levels,omitempty"`
	// Texts has the notes as sentences. One of them may say that the whole run is slow.
	Texts  []string `json:"notes,omitempty"`
	IsSlow bool     `json:"slow_run,omitempty"`
	pacing.Pace
	LongFrames `json:"-"`
	// Dip is a period with a very low frame rate. It is unset if the whole run is slow. Its start is measured from the
	// start of the run.
	Dip pacing.Dip `json:"-"`
}

// LongFrames counts long frames, whether or not a finding lists them. It leaves out start-up and changes of present
// mode.
type LongFrames struct {
	Spikes, Late int
	// WorstMS is the longest time between two frames on screen. It began at WorstS, when the usual time was UsualMS.
	WorstS, WorstMS, UsualMS float64
}

func (l *LongFrames) add(f *sample) {
	ms := float64(f.held())
	if pacing.IsSpike(ms, float64(f.typical)) {
		l.Spikes++
	}
	if f.isLate {
		l.Late++
	}
	if ms > l.WorstMS {
		l.WorstS = f.startS()
		l.WorstMS = ms
		l.UsualMS = float64(f.typical)
	}
}

// Level is a steady frame rate that starts at about Frame.
type Level struct {
	Frame int64   `json:"frame"`
	TimeS float64 `json:"time_s"`
	FPS   float64 `json:"fps"`
}

// Notes ends the run, and returns its notes. The levels, and whether the run is slow, come from the longest stretch.
func (a *Analyzer) Notes() Notes {
	a.closeStretch()
	notes := Notes{StartUp: a.totals.excused[startUp], ModeChange: a.totals.excused[modeChange], LongFrames: a.longFrames}
	if s := a.longest; s != nil && len(s.rates.Bins) > 0 {
		if s.captured() {
			notes.Pace = pacing.PaceOf(s.rates.Bins, &s.load, s.display.Hz())
		}
		if text := slownessOf(s); text != "" {
			notes.IsSlow = true
			if s.frames < int(a.added) {
				text += fmt.Sprintf(" This was measured from %.1f s to %.1f s, the longest period with no change of settings.", s.startS, s.startS+s.elapsed.Seconds())
			}
			notes.Texts = append(notes.Texts, text)
		} else {
			notes.Dip = s.rates.Bins.Dip(slowFPS)
			notes.Dip.StartMS += 1000 * s.startS
		}
		notes.Levels = levelsOf(s)
	}
	if len(notes.Levels) > 0 {
		texts := []string{fmt.Sprintf("%.0f fps at first", notes.Levels[0].FPS)}
		for _, l := range notes.Levels[1:] {
			texts = append(texts, fmt.Sprintf("%.0f fps from about frame %d (%.1f s)", l.FPS, l.Frame, l.TimeS))
		}
		notes.Texts = append(notes.Texts, "The frame rate changes during the run: "+strings.Join(texts, ", ")+".")
	}
	if len(notes.StartUp) > 0 {
		notes.Texts = append(notes.Texts, "Start-up had "+lateFrames(notes.StartUp)+". Findings ignore start-up.")
	}
	if late := notes.ModeChange; len(late) > 0 {
		notes.Texts = append(notes.Texts, fmt.Sprintf("The present mode changed, as it does when an overlay or another window comes or goes. "+
			"That caused %s, the last at %.1f s. Findings ignore those frames.", lateFrames(late), late[len(late)-1].TimeS))
	}
	return notes
}

func lateFrames(stalls []Stall) string {
	var ms float64
	for _, late := range stalls {
		ms += late.MS
	}
	return fmt.Sprintf("%s, %.0f ms in all", readable.Count(len(stalls), "late frame"), ms)
}

func levelsOf(s *stretch) (levels []Level) {
	for _, bins := range s.rates.Bins.Levels() {
		// A sudden change can separate two levels whose overall rates are almost equal. Report those as one level.
		const alike = 0.1
		if len(levels) > 0 && pacing.IsNear(1000/bins.UsualMS(), levels[len(levels)-1].FPS, alike) {
			continue
		}
		levels = append(levels, Level{
			Frame: s.first.Index + int64(bins[0].First), TimeS: math.Round((s.startS+bins[0].StartMS/1000)*100) / 100,
			FPS: math.Round(10_000/bins.UsualMS()) / 10,
		})
	}
	if len(levels) == 1 {
		return nil
	}
	return levels
}

// slownessOf returns the note for a slow run, or "" if the run is not slow. The target is 60 fps, or the frame cap or
// refresh rate if that is lower. A run is slow if it is under 80% of the target, and either is under 28 fps or spends
// 70% of its time working.
func slownessOf(s *stretch) string {
	if s.slow != 1 {
		return ""
	}
	fps := 1000 / s.rates.Bins.UsualMS() * (1 + float64(s.generated)/float64(s.frames))
	wanted := float64(usualHz)
	for _, limit := range []float64{s.last.FPS, s.displayHz} {
		if limit > 0 {
			wanted = min(wanted, limit)
		}
	}
	if refreshMS := s.knownRefreshMS(); refreshMS > 0 {
		wanted = min(wanted, 1000/refreshMS)
	}
	share, what := busiestPart(s)
	isBusy := share >= busyShare
	if fps >= busyFPSShare*wanted || fps >= slowFPS && !isBusy {
		return ""
	}
	// Do not print fps. It leaves out stalls, so it would disagree with the frame rate in the figures.
	text := fmt.Sprintf("The game is slow: even its usual frames are too long for %.0f fps.", wanted)
	if isBusy {
		text += fmt.Sprintf(" Work fills %.0f%% of its time, and most of that is %s.", 100*min(share, 1), what)
	}
	return text
}

// busiestPart returns the fraction of the time that went to work, and words for where most of that work was.
func busiestPart(s *stretch) (share float64, what string) {
	elapsedMS := readable.MS(s.elapsed)
	switch {
	case s.load.GPUShare() >= busyShare:
		return s.load.GPUShare(), "the GPU's"
	case s.load.GPUShare() > 0:
		return s.load.CPUShare(), "the CPU's"
	case s.updateMS >= s.renderMS:
		return (s.updateMS + s.renderMS) / elapsedMS, "in updates"
	case s.updates == 0:
		return s.renderMS / elapsedMS, "the game's own"
	}
	return (s.updateMS + s.renderMS) / elapsedMS, "in rendering"
}
