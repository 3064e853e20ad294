package lessons

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/presets"
)

// goalPattern matches a figure, a relation and a number, as in "tunnelled == 0".
var goalPattern = regexp.MustCompile(`^\s*([\w.]+)\s*(==|<=|>=|<|>|~)\s*(-?\d+(?:\.\d+)?)\s*$`)

// relation is how a goal compares a figure with a number, as that was written.
type relation struct {
	words string
	holds func(figure float64, number string) bool
}

var relations = map[string]relation{
	"==": {holds: func(v float64, number string) bool { return v == valueOf(number) }},
	"~":  {words: "about ", holds: roundsTo},
	"<":  {words: "under ", holds: func(v float64, number string) bool { return v < valueOf(number) }},
	"<=": {words: "at most ", holds: func(v float64, number string) bool { return v <= valueOf(number) }},
	">":  {words: "over ", holds: func(v float64, number string) bool { return v > valueOf(number) }},
	">=": {words: "at least ", holds: func(v float64, number string) bool { return v >= valueOf(number) }},
}

func valueOf(number string) float64 {
	value, _ := strconv.ParseFloat(number, 64) // The patterns allow only numbers.
	return value
}

// Judge models an attempt at a task, and says what is not yet as it should be.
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
				return []string{fmt.Sprintf("%s must stay at %s", strings.TrimPrefix(key, "params."), want)}, nil
			}
		}
	}
	for _, text := range task.Goals {
		m := goalPattern.FindStringSubmatch(text)
		if m == nil {
			return nil, fmt.Errorf(`the goal %.40q is not like "tunnelled == 0"; use ==, ~, <, <=, > or >=`, text)
		}
		name := m[1]
		wanted := relations[m[2]]
		number := m[3]
		v, err := run.get(name)
		if err != nil {
			return nil, err
		}
		if !wanted.holds(v, number) {
			unmet = append(unmet, fmt.Sprintf("%s is %s, and should be %s%s", name, readable.Number(v), wanted.words, number))
		}
	}
	return unmet, nil
}
