package lessons

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/presets"
)

var (
	claim = regexp.MustCompile(`\{\s*(-?\d+(?:\.(\d+))?)\s*=([^{}]*)\}`)
	// nearClaim starts with a number, which code in braces does not.
	nearClaim = regexp.MustCompile(`\{\s*[-+.\d][^{}=]*=[^{}]*\}`)
	goal      = regexp.MustCompile(`^\s*([\w.]+)\s*(==|<=|>=|<|>|~)\s*(-?\d+(?:\.(\d+))?)\s*$`)
)

var relations = map[string]string{"~": "about ", "<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}

// Plain returns a page's text as it is shown: each claim as its number.
func Plain(text string) string { return strings.TrimSpace(claim.ReplaceAllString(text, "$1")) }

// Texts returns all that a page says.
func Texts(page presets.Page) []string {
	texts := append([]string{page.Title, page.Text, page.Question, page.Because}, page.Choices...)
	if page.Task != nil {
		texts = append(texts, page.Task.Text)
	}
	return texts
}

// rounds reports whether v, to as many decimals as were written, is the number.
func rounds(v float64, number, decimals string) bool {
	written, _ := strconv.ParseFloat(number, 64) // the pattern allows only numbers
	return math.Abs(v-written) <= 0.5*math.Pow10(-len(decimals))+1e-9
}

// Check runs every page. Each claim must be what the run gives, and each task
// must fail as set and pass with its solution. Name starts each error.
func Check(ctx context.Context, name string, p presets.Preset, games lanes.Games) error {
	var faults []error
	for i, page := range p.Pages {
		for _, err := range checkPage(ctx, page, lanes.Setup{Games: games}.From(p, i)) {
			faults = append(faults, fmt.Errorf("%s:%d: page %d: %w", name, page.Line, i+1, err))
		}
	}
	return errors.Join(faults...)
}

func checkPage(ctx context.Context, page presets.Page, setup lanes.Setup) (faults []error) {
	run, err := measure(ctx, setup)
	if err != nil {
		return []error{err}
	}
	for _, m := range claim.FindAllStringSubmatch(strings.Join(Texts(page), "\n"), -1) {
		if v, err := run.get(m[3]); err != nil {
			faults = append(faults, err)
		} else if !rounds(v, m[1], m[2]) {
			faults = append(faults, fmt.Errorf("it claims %s, and the run gives %s", m[0], plain.Number(v)))
		}
	}
	for _, text := range nearClaim.FindAllString(Plain(strings.Join(Texts(page), "\n")), -1) {
		faults = append(faults, fmt.Errorf("%.40q is not a claim; write the number plainly, as in {59.9=fps}", text))
	}
	specs, _ := setup.Specs() // measure found them sound
	keys := page.Controls
	if page.Task != nil {
		keys = slices.Concat(keys, page.Task.Keep)
	}
	for _, key := range keys {
		if _, ok := specs[0].Patch()[key]; !ok {
			faults = append(faults, fmt.Errorf("the scene has no parameter %.40q", key))
		}
	}
	if page.Task == nil {
		return faults
	}
	if unmet, err := Judge(ctx, *page.Task, setup, setup); err != nil {
		return append(faults, err)
	} else if len(unmet) == 0 {
		faults = append(faults, errors.New("its task is done before the student starts"))
	}
	if len(page.Task.Solution) > 0 {
		if unmet, err := Judge(ctx, *page.Task, setup, setup.Overruled(page.Task.Solution)); err != nil || len(unmet) > 0 {
			faults = append(faults, fmt.Errorf("its solution fails: %w", errors.Join(err, errors.New(strings.Join(unmet, "; ")))))
		}
	}
	return faults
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
	after, _ := attempt.Specs() // measure found them sound
	for _, key := range append([]string{"scene"}, task.Keep...) {
		for i := range min(len(before), len(after)) {
			if want := before[i].Patch()[key]; after[i].Patch()[key] != want {
				return []string{fmt.Sprintf("%s must stay at %s", strings.TrimPrefix(key, "params."), want)}, nil
			}
		}
	}
	for _, text := range task.Goals {
		m := goal.FindStringSubmatch(text)
		if m == nil {
			return nil, fmt.Errorf(`the goal %.40q is not like "tunnelled == 0"; use ==, ~, <, <=, > or >=`, text)
		}
		v, err := run.get(m[1])
		if err != nil {
			return nil, err
		}
		bound, _ := strconv.ParseFloat(m[3], 64)
		met := map[string]bool{"==": v == bound, "~": rounds(v, m[3], m[4]), "<": v < bound, "<=": v <= bound, ">": v > bound, ">=": v >= bound}
		if !met[m[2]] {
			unmet = append(unmet, fmt.Sprintf("%s is %s, and should be %s%s", m[1], plain.Number(v), relations[m[2]], m[3]))
		}
	}
	return unmet, nil
}
