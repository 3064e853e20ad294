package lessons

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// relation is how a goal compares a figure with a number, as that was written.
type relation struct {
	words string
	holds func(figure float64, number string) bool
	// holdsOfFigures, if set, takes its place when the target is another figure, which has no digits to round to.
	holdsOfFigures func(a, b float64) bool
}

// nearShare is about the last digit that feedback gives of a figure.
const nearShare = 0.01

func areNear(a, b float64) bool { return math.Abs(a-b) <= nearShare*math.Abs(b)+floatError }

var relations = map[string]relation{
	"==": {holds: func(v float64, number string) bool { return v == valueOf(number) }},
	"~":  {words: "about ", holds: roundsTo, holdsOfFigures: areNear},
	"<":  {words: "under ", holds: func(v float64, number string) bool { return v < valueOf(number) }},
	"<=": {words: "at most ", holds: func(v float64, number string) bool { return v <= valueOf(number) }},
	">":  {words: "over ", holds: func(v float64, number string) bool { return v > valueOf(number) }},
	">=": {words: "at least ", holds: func(v float64, number string) bool { return v >= valueOf(number) }},
}

func valueOf(number string) float64 {
	value, _ := strconv.ParseFloat(number, 64) // The result for a figure's name is never used.
	return value
}

// goalPattern matches a figure, a relation, and a number or another figure, as in "tunnelled == 0".
// Other settings to judge it with may follow, and then a colon and what to say while it is not met.
var goalPattern = regexp.MustCompile(`(?s)^\s*([\w.]+)\s*(==|<=|>=|<|>|~)\s*(-?[\w.]+)\s*(?:\swith\s+([^:]+?))?\s*(?::(.*))?$`)

var plainNumber = regexp.MustCompile(`^-?\d+(?:\.\d+)?$`)

// goal is one thing that a task asks for.
type goal struct {
	figure, target string
	relation
	with     loopcore.Patch
	feedback string
}

func parseGoal(text string) (goal, error) {
	m := goalPattern.FindStringSubmatch(text)
	if m == nil {
		return goal{}, fmt.Errorf(`the goal %.40q is not like "tunnelled == 0"; use ==, ~, <, <=, > or >=`, text)
	}
	g := goal{figure: m[1], relation: relations[m[2]], target: m[3], with: loopcore.Patch{}, feedback: strings.TrimSpace(m[5])}
	for setting := range strings.SplitSeq(m[4], ",") {
		key, value, ok := strings.Cut(setting, "=")
		if !ok && m[4] != "" {
			return g, fmt.Errorf(`the goal %.40q needs settings after "with", such as "with refresh = 30"`, text)
		} else if ok {
			g.with[loopcore.NormalName(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return g, nil
}

// judge returns what to say of a run, or "" if the goal is met.
func (g goal) judge(run figures) (string, error) {
	value, err := run.get(g.figure)
	if err != nil {
		return "", err
	}
	shownTarget := g.target
	isMet := g.holds(value, g.target)
	if !plainNumber.MatchString(g.target) {
		other, err := run.get(g.target)
		if err != nil {
			return "", err
		}
		shownTarget = spell(other)
		isMet = g.holds(value, strconv.FormatFloat(other, 'f', -1, 64))
		if g.holdsOfFigures != nil {
			isMet = g.holdsOfFigures(value, other)
		}
	}
	// The feedback is filled in even for a goal that is met, so that a slip in it is always found.
	feedback, err := run.fill(g.feedback, value)
	if err != nil || isMet {
		return "", err
	}
	return cmp.Or(feedback, g.usualFeedback(value, shownTarget)), nil
}

// Judge models an attempt at a task, and says in sentences what is not yet as it should be.
func Judge(ctx context.Context, task presets.Task, asSet, attempt lanes.Setup) (unmet []string, err error) {
	run, err := measure(ctx, attempt)
	if err != nil {
		return nil, err
	}
	before, err := asSet.Specs()
	if err != nil {
		return nil, err
	}
	after, _ := attempt.Specs() // measure found them sound.
	for _, key := range append([]string{"scene"}, task.Keep...) {
		for i := range min(len(before), len(after)) {
			if want := before[i].Patch()[key]; after[i].Patch()[key] != want {
				return []string{fmt.Sprintf("For this task, %s must stay at %s.", inWords(key), want)}, nil
			}
		}
	}
	for _, text := range task.Goals {
		feedback, err := judgeGoal(ctx, text, attempt, run)
		if err != nil {
			return nil, err
		}
		if feedback != "" {
			unmet = append(unmet, feedback)
		}
	}
	return unmet, nil
}

func judgeGoal(ctx context.Context, text string, attempt lanes.Setup, run figures) (string, error) {
	g, err := parseGoal(text)
	if err == nil && len(g.with) > 0 {
		run, err = measure(ctx, attempt.Overruled(g.with))
	}
	if err != nil {
		return "", err
	}
	return g.judge(run)
}
