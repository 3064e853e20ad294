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

// relation is how a goal compares a figure with its target. Only "~" uses the slack.
type relation struct {
	words string
	holds func(figure, target, slack float64) bool
}

var relations = map[string]relation{
	"==": {holds: func(v, target, _ float64) bool { return v == target }},
	"~":  {words: "about ", holds: isWithin},
	"<":  {words: "under ", holds: func(v, target, _ float64) bool { return v < target }},
	"<=": {words: "at most ", holds: func(v, target, _ float64) bool { return v <= target }},
	">":  {words: "over ", holds: func(v, target, _ float64) bool { return v > target }},
	">=": {words: "at least ", holds: func(v, target, _ float64) bool { return v >= target }},
}

// nearShare is the tolerance of "~" between two figures. 1% is about the last digit that feedback shows.
const nearShare = 0.01

func valueOf(number string) float64 {
	value, _ := strconv.ParseFloat(number, 64) // A pattern has already matched it as a number.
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

// target is what a figure is compared with.
type target struct {
	value, slack float64
	shown        string
}

func (g goal) targetIn(run figures) (target, error) {
	if plainNumber.MatchString(g.target) {
		return target{value: valueOf(g.target), slack: roundingOf(g.target), shown: g.target}, nil
	}
	other, err := run.get(g.target)
	return target{value: other, slack: nearShare * math.Abs(other), shown: spell(other)}, err
}

// judge returns the feedback for a run that fails the goal, or "" if the goal is met.
func (g goal) judge(run figures) (string, error) {
	value, err := run.get(g.figure)
	if err != nil {
		return "", err
	}
	target, err := g.targetIn(run)
	if err != nil {
		return "", err
	}
	// The feedback is filled in even if the goal is met, so that a misspelt figure in it is always reported.
	feedback, err := run.fill(g.feedback, value)
	if err != nil || g.holds(value, target.value, target.slack) {
		return "", err
	}
	return cmp.Or(feedback, g.usualFeedback(value, target.shown)), nil
}

// Judge runs a student's attempt at a task on a modelled display, and returns a sentence for each unmet goal. asSet
// is the page's setup before the student changed it.
func Judge(ctx context.Context, task presets.Task, asSet, attempt lanes.Setup) (unmet []string, err error) {
	run, err := measure(ctx, attempt)
	if err != nil {
		return nil, err
	}
	before, err := asSet.Specs()
	if err != nil {
		return nil, err
	}
	after, _ := attempt.Specs() // measure has already validated them.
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
