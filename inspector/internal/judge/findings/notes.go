package findings

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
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
	// Levels is the rates that the game held in turn, if it held more than one.
	Levels []Level `json:"levels,omitempty"`
	// Texts says those in words, and whether the run is simply slow.
	Texts  []string `json:"notes,omitempty"`
	IsSlow bool     `json:"slow_run,omitempty"`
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
	notes := Notes{StartUp: a.totals.startUp}
	if s := a.longest; s != nil {
		if text := s.slowness(); text != "" {
			notes.IsSlow = true
			notes.Texts = append(notes.Texts, text)
		}
		notes.Levels = s.levels()
	}
	if len(notes.Levels) > 0 {
		texts := []string{fmt.Sprintf("%.0f fps at first", notes.Levels[0].FPS)}
		for _, l := range notes.Levels[1:] {
			texts = append(texts, fmt.Sprintf("%.0f fps from about frame %d (%.1f s)", l.FPS, l.Frame, l.TimeS))
		}
		notes.Texts = append(notes.Texts, "The frame rate changes level: "+strings.Join(texts, ", ")+".")
	}
	if count := len(notes.StartUp); count > 0 {
		var ms float64
		for _, late := range notes.StartUp {
			ms += late.MS
		}
		notes.Texts = append(notes.Texts, fmt.Sprintf("Start-up had %s, %.0f ms in all. No finding counts start-up.", readable.Count(count, "late frame"), ms))
	}
	return notes
}

func (s *stretch) levels() (levels []Level) {
	if len(s.rate.bins) == 0 {
		return nil
	}
	for _, bins := range splitLevels(s.rate.bins, mostLevels) {
		levels = append(levels, Level{
			Frame: s.first.Index + int64(bins[0].first), TimeS: math.Round((s.startS+bins[0].startMS/1000)*100) / 100,
			FPS: math.Round(10_000/medianOf(bins)) / 10,
		})
	}
	if len(levels) == 1 {
		return nil
	}
	return levels
}

// slowness is empty for a run that is quick enough, or as quick as it was asked to be.
func (s *stretch) slowness() string {
	if len(s.rate.bins) == 0 || s.slow != 1 {
		return ""
	}
	fps := 1000 / medianOf(s.rate.bins)
	wanted := float64(usualHz)
	for _, limit := range []float64{s.last.FPS, s.displayHz} {
		if limit > 0 {
			wanted = min(wanted, limit)
		}
	}
	if refreshMS := s.knownRefreshMS(); refreshMS > 0 {
		wanted = min(wanted, 1000/refreshMS)
	}
	share, what := s.busiest()
	isBusy := share >= busyShare
	if fps >= busyFPSShare*wanted || fps >= slowFPS && !isBusy {
		return ""
	}
	text := fmt.Sprintf("The run is simply slow, at %s fps.", oneDecimal(fps))
	if isBusy {
		text += fmt.Sprintf(" Work fills %.0f%% of its time, and most of that is %s.", 100*min(share, 1), what)
	}
	return text
}

// busiest returns the share of the time that went to work, and its largest part.
func (s *stretch) busiest() (share float64, what string) {
	elapsedMS := readable.MS(s.elapsed)
	switch {
	case s.captured() && s.gpuMS >= busyShare*elapsedMS:
		return s.gpuMS / elapsedMS, "the GPU's"
	case s.captured() && s.gpuMS > 0:
		return s.cpuMS / elapsedMS, "the CPU's"
	case s.updateMS >= s.renderMS:
		return (s.updateMS + s.renderMS) / elapsedMS, "in updates"
	case s.updates == 0:
		return s.renderMS / elapsedMS, "the game's own"
	}
	return (s.updateMS + s.renderMS) / elapsedMS, "in rendering"
}
