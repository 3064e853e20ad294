package findings

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// A run is slow under slowFPS, which is a little under the 30 that many games choose.
	slowFPS = 28
	// If work fills busyShare of its frames, it is slow under busyFPSShare of its cap, its display or usualHz.
	busyShare    = 0.7
	busyFPSShare = 0.8
)

// Notes is what is true of a run, and worth saying, but no fault with a cure. Its JSON is a promise to users.
type Notes struct {
	// StartUp is the late frames while the game was loading. They are in no finding.
	StartUp []Stall `json:"start_up_stalls,omitempty"`
	// ModeChange is the same for those that came with a change of a capture's present mode.
	ModeChange []Stall `json:"mode_change_stalls,omitempty"`
	// Levels is the rates that the game held in turn, if it held more than one.
	Levels []Level `json:"levels,omitempty"`
	// Texts says those in words, and whether the run is simply slow.
	Texts  []string `json:"notes,omitempty"`
	IsSlow bool     `json:"slow_run,omitempty"`
	pacing.Pace
	LongFrames `json:"-"`
	// Dip is unset for a run that is slow throughout. Its start counts from the run's.
	Dip pacing.Dip `json:"-"`
}

// LongFrames is of the frames with no excuse, whether a finding lists them or not.
type LongFrames struct {
	Spikes, Late int
	// The longest wait for a picture began at WorstS.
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

// Level is a frame rate that holds from about one frame on.
type Level struct {
	Frame int64   `json:"frame"`
	TimeS float64 `json:"time_s"`
	FPS   float64 `json:"fps"`
}

// Notes ends the run. Its levels and its slowness are those of its longest stretch.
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
				text += fmt.Sprintf(" That is from %.1f s to %.1f s, the longest time with no change of settings.", s.startS, s.startS+s.elapsed.Seconds())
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
		notes.Texts = append(notes.Texts, "The frame rate changes level: "+strings.Join(texts, ", ")+".")
	}
	if len(notes.StartUp) > 0 {
		notes.Texts = append(notes.Texts, "Start-up had "+lateFrames(notes.StartUp)+". No finding counts start-up.")
	}
	if late := notes.ModeChange; len(late) > 0 {
		notes.Texts = append(notes.Texts, fmt.Sprintf("The present mode changed, as it does when an overlay or another window comes or goes. "+
			"With that came %s, the last at %.1f s. No finding counts those.", lateFrames(late), late[len(late)-1].TimeS))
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
		// Two levels may meet at a sudden change, and yet be alike as wholes.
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

// slownessOf is empty for a run that is quick enough, or as quick as it was asked to be.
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
	// This rate leaves stalls out, so it would be a second figure beside the run's own frame rate.
	text := fmt.Sprintf("The game is slow: even its usual frames are too long for %.0f fps.", wanted)
	if isBusy {
		text += fmt.Sprintf(" Work fills %.0f%% of its time, and most of that is %s.", 100*min(share, 1), what)
	}
	return text
}

// busiestPart returns the share of the time that went to work, and its largest part.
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
