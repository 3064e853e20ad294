package lessons

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// figureWords has the names of figures that do not read well with their underscores taken out.
var figureWords = map[string]struct{ name, unit string }{
	"fps":             {"the frame rate", " fps"},
	"ups":             {"the number of updates in a second", ""},
	"speed":           {"the game's speed", " times"},
	"frame_ms":        {"the mean frame time", " ms"},
	"worst_ms":        {"the longest frame", " ms"},
	"dropped_s":       {"the time that was dropped", " s"},
	"low_1_fps":       {"the 1% low", " fps"},
	"most_updates":    {"the most updates in one frame", ""},
	"none_percent":    {"the share of frames with no update", "%"},
	"one_percent":     {"the share of frames with one update", "%"},
	"more_percent":    {"the share of frames with several updates", "%"},
	"tears_per_s":     {"the number of tears in a second", ""},
	"guessed_percent": {"the share of frames that are drawn ahead of the last update", "%"},
	"findings":        {"the number of findings", ""},
	"tunnelled":       {"the number of shots that go through", ""},
	"step_hz":         {"the step", " Hz"},
	"refresh":         {"the display's rate", " Hz"},
}

var unitEndings = map[string]string{"_ms": " ms", "_s": " s", "_px": " px", "_percent": "%"}

func inWords(key string) string {
	return strings.ReplaceAll(strings.TrimPrefix(key, loopcore.ParamPrefix), "_", " ")
}

func describe(reference string) (name, unit string) {
	m := laneAndName.FindStringSubmatch(strings.ToLower(reference))
	lane, figure := m[1], m[2]
	if lane != "" {
		lane = " in lane " + lane
	}
	if words, ok := figureWords[figure]; ok {
		return words.name + lane, words.unit
	}
	for ending, unit := range unitEndings {
		if bare, ok := strings.CutSuffix(figure, ending); ok {
			return "the " + inWords(bare) + lane, unit
		}
	}
	return "the " + inWords(figure) + lane, ""
}

// spell formats a figure for feedback. Smaller numbers get more decimals.
func spell(v float64) string {
	size := math.Abs(v)
	switch {
	case size >= 1000:
		return readable.Number(v)
	case size >= 3:
		return readable.Rounded(v, 1)
	case size >= 0.1:
		return readable.Rounded(v, 2)
	}
	return readable.Rounded(v, 4)
}

// usualFeedback words the feedback for a failed goal, if the lesson's author wrote none.
func (g goal) usualFeedback(value float64, target string) string {
	name, unit := describe(g.figure)
	text := fmt.Sprintf("%s is %s%s, and should be %s%s%s.", name, spell(value), unit, g.words, target, unit)
	if len(g.with) > 0 {
		return "With " + findings.Describe(g.with) + ", " + text
	}
	return "T" + text[1:] // Every name starts with "the".
}

var placeholder = regexp.MustCompile(`\{([\w.]*)\}`)

// fill fills in a goal's feedback. {} becomes the goal's own figure, and {name} becomes the figure with that name.
func (f figures) fill(feedback string, own float64) (text string, err error) {
	text = placeholder.ReplaceAllStringFunc(feedback, func(found string) string {
		name := strings.Trim(found, "{}")
		if name == "" {
			return spell(own)
		}
		value, unknown := f.get(name)
		err = cmp.Or(err, unknown)
		return spell(value)
	})
	return text, err
}
