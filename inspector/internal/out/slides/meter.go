package slides

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

// ReadingInterval is how often the numbers on screen change. They could not be read if they changed faster.
const ReadingInterval = 250 * time.Millisecond

// Gauge is one of a meter's large figures.
type Gauge struct {
	Value   string `json:"value"`
	Unit    string `json:"unit"`
	Caption string `json:"caption"` // It says what the figure is, and what span it covers.
	Hint    string `json:"hint"`
	IsBad   bool   `json:"-"` // A finding concerns this figure.
	Rank    int    `json:"-"` // If space is short, the highest rank is left out first.

	jargon string // Students must know this term to read the gauge. It is empty if no term is needed.
}

// Meter is what a lane's gauges are made from.
type Meter struct {
	Reading source.Reading
	Figures stats.Figures
	// Recent and Whole are captions for the time that Reading and Figures cover, such as "last 2 s" and "whole run".
	Recent, Whole string
	// Found has the IDs of the lane's findings.
	Found []string
	// UnblendedJudderMS is the judder if the game ignores alpha. It is set only if the judder figure assumes alpha is
	// used.
	UnblendedJudderMS *float64
}

// MeterOf returns the Meter of a running lane.
func MeterOf(reading source.Reading, figures stats.Figures) Meter {
	return Meter{Reading: reading, Figures: figures, Recent: "last 2 s", Whole: "whole run"}
}

// shownValue formats a measure, or returns a dash if it is not known yet.
func shownValue(m stats.Measure, format string) string {
	if !m.Known() {
		return "–"
	}
	return m.Text(format)
}

// Gauges returns a gauge for each figure that the lane has.
func (m Meter) Gauges() []Gauge {
	reading, figures := m.Reading, m.Figures
	found := func(ids ...string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(m.Found, id) })
	}
	all := []Gauge{{Value: shownValue(reading.FPS, "%.1f"), Unit: "fps", Caption: "drawn, " + m.Recent, Hint: fpsHint}}
	if figures.HasUpdates() {
		all = append(all, Gauge{
			Value: shownValue(reading.UPS, "%.1f"), Unit: "Hz", Caption: "updates, " + m.Recent, Hint: glossary.Update.String(), Rank: 3,
			jargon: "update",
		})
	}
	if figures.LoopFigures != nil && (reading.Speed.Known() || figures.Frames == 0) {
		all = append(all, Gauge{
			Value: shownValue(reading.Speed, "x%.2f"), Caption: "speed, " + m.Recent, Hint: glossary.Speed.String(), Rank: 4,
			IsBad: found("spiral", "lost-time", "slowdown", "frame-dependent"),
		})
	}
	if figures.HasJudder() {
		judder := Gauge{
			Value: shownValue(reading.JudderMS, "%.1f"), Unit: "ms", Caption: "judder, " + m.Recent, Hint: glossary.Judder.String(), Rank: 2,
			IsBad: found("beat", "flutter", "judder"), jargon: "judder",
		}
		if m.UnblendedJudderMS != nil {
			judder.Unit = "ms, assumed"
			judder.Hint += fmt.Sprintf("\n\nThis assumes that Render uses alpha. If it does not, judder is %.2f ms.", *m.UnblendedJudderMS)
		}
		all = append(all, judder)
	}
	if figures.HasLatency() {
		all = append(all, Gauge{
			Value: shownValue(reading.LatencyMS, "%.1f"), Unit: "ms", Caption: "latency, " + m.Recent, Hint: glossary.Latency.String(), Rank: 5,
			jargon: "latency",
		})
	}
	hasStalls := found("hitch", "garbage")
	if figures.FrameMS != nil && figures.Frames > 0 && len(all) < 3 {
		all = append(all, Gauge{
			Value: fmt.Sprintf("%.1f", figures.FrameMS.Max), Unit: "ms", Caption: "longest frame, " + m.Whole, Hint: "The longest frame time", Rank: 5, IsBad: hasStalls,
		})
	}
	low := stats.MeasureIf(figures.Frames > 0, float64(figures.Low1FPS))
	return append(all, Gauge{
		Value: shownValue(low, "%.0f"), Unit: "fps", Caption: "1% low, " + m.Whole, Hint: glossary.Low.String(), Rank: 1, IsBad: hasStalls,
		jargon: "1% low",
	})
}

// Taught removes the gauges that use a term which students may not know, unless the page's texts mention that term.
func Taught(gauges []Gauge, texts []string) []Gauge {
	said := strings.ToLower(strings.Join(texts, " "))
	return slices.DeleteFunc(gauges, func(g Gauge) bool { return !strings.Contains(said, g.jargon) })
}

const fpsHint = "Frames drawn in each second"

// Note is a figure beside a lane's title.
type Note struct{ Text, Hint string }

// NotesOn returns a lane's speed and rate, for a page with several lanes. The rate is the frame rate, or the update
// rate if the lanes have different steps.
func NotesOn(reading source.Reading, all []*source.Lane) []Note {
	rate := Note{shownValue(reading.FPS, "%.1f") + " fps", fpsHint}
	if slices.ContainsFunc(all, func(lane *source.Lane) bool { return lane.Status.Settings.Step != all[0].Status.Settings.Step }) {
		rate = Note{shownValue(reading.UPS, "%.1f") + " updates a second", glossary.Update.String()}
	}
	return []Note{{"speed " + shownValue(reading.Speed, "x%.2f"), glossary.Speed.String()}, rate}
}

// SceneTitle returns the heading above a lane's scene.
func SceneTitle(all []*source.Lane, lane int) string {
	if len(all) == 1 {
		return "What the player sees"
	}
	return Graphs{Lanes: all}.Number(lane) + all[lane].Title
}

// PausedWhere returns a text that says where a loop is paused, such as "Paused at frame 12".
func PausedWhere(status *loopcore.Status) string {
	switch {
	case status.Frame.Index == 0:
		return "Paused at the start"
	case status.Phase != loopcore.PhaseMeasure:
		return fmt.Sprint("Paused in frame ", status.Frame.Index)
	case status.Rewound:
		return fmt.Sprint("Rewound to frame ", status.Frame.Index)
	}
	return fmt.Sprint("Paused at frame ", status.Frame.Index)
}
