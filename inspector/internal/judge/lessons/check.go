package lessons

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/presets"
)

var (
	// claim matches a number and the figure that it stands for, as in {59.9=fps}.
	claim = regexp.MustCompile(`\{\s*(-?\d+(?:\.\d+)?)\s*=([^{}]*)\}`)
	// nearClaim matches text that looks like a claim, to catch typing mistakes. It requires a number first, so that
	// code in braces does not match.
	nearClaim = regexp.MustCompile(`\{\s*[-+.\d][^{}=]*=[^{}]*\}`)
)

// floatError lets a figure that is exactly halfway between two numbers round to either of them.
const floatError = 1e-9

// Plain returns a page's text as the student sees it. Each claim is replaced by its number, so {59.9=fps} becomes
// 59.9.
func Plain(text string) string { return strings.TrimSpace(claim.ReplaceAllString(text, "$1")) }

// Texts returns all the texts of a page that a student can see.
func Texts(page presets.Page) []string {
	texts := append([]string{page.Title, page.Text, page.Question, page.Because}, page.Choices...)
	if page.Task != nil {
		texts = append(texts, page.Task.Text, page.Task.Hint, page.Task.Why)
	}
	return texts
}

// roundsTo reports whether v, to as many decimals as were written, is the number.
func roundsTo(v float64, number string) bool { return isWithin(v, valueOf(number), roundingOf(number)) }

// roundingOf returns the largest rounding error of a written number: 0.5 for "60", and 0.05 for "59.9".
func roundingOf(number string) float64 {
	_, decimals, _ := strings.Cut(number, ".")
	return 0.5 * math.Pow10(-len(decimals))
}

func isWithin(v, target, slack float64) bool { return math.Abs(v-target) <= slack+floatError }

// Check runs every page of a lesson. Each claim must match the run. Each task must have controls, fail with the
// page's own settings, pass with its solution, and fail with each wrong answer. Each error starts with name.
func Check(ctx context.Context, name string, p presets.Preset, games lanes.Games) error {
	var faults []error
	for i, page := range p.Pages {
		for _, err := range CheckPage(ctx, p, i, games) {
			faults = append(faults, fmt.Errorf("%s:%d: page %d: %w", name, page.Line, i+1, err))
		}
	}
	return errors.Join(faults...)
}

// CheckPage is Check for one page, which counts from 0.
func CheckPage(ctx context.Context, p presets.Preset, page int, games lanes.Games) []error {
	return checkPage(ctx, p.Pages[page], lanes.Setup{Games: games}.From(p, page))
}

func checkPage(ctx context.Context, page presets.Page, setup lanes.Setup) []error {
	run, err := measure(ctx, setup)
	if err != nil {
		return []error{err}
	}
	faults := slices.Concat(checkClaims(page, run), checkKeys(page, setup))
	if page.Task != nil {
		faults = append(faults, checkTask(ctx, *page.Task, setup)...)
		faults = append(faults, checkControls(page)...)
	}
	return faults
}

func checkClaims(page presets.Page, run figures) (faults []error) {
	text := strings.Join(append(Texts(page), page.Notes), "\n")
	for _, m := range claim.FindAllStringSubmatch(text, -1) {
		number, name := m[1], m[2]
		v, err := run.get(name)
		if err != nil {
			faults = append(faults, err)
		} else if !roundsTo(v, number) {
			faults = append(faults, fmt.Errorf("it claims %s, and the run gives %s", m[0], readable.Number(v)))
		}
	}
	for _, malformed := range nearClaim.FindAllString(Plain(text), -1) {
		faults = append(faults, fmt.Errorf("%.40q is not a claim; write the number plainly, as in {59.9=fps}", malformed))
	}
	return faults
}

// checkKeys checks that each key in the page's controls and keep list exists. The setup must be valid.
func checkKeys(page presets.Page, setup lanes.Setup) (faults []error) {
	specs, _ := setup.Specs()
	keys := page.Controls
	if page.Task != nil {
		keys = slices.Concat(keys, page.Task.Keep)
	}
	for _, key := range keys {
		if _, ok := specs[0].Patch()[key]; !ok {
			faults = append(faults, fmt.Errorf("the scene has no parameter %.40q", key))
		}
	}
	return faults
}

func checkTask(ctx context.Context, task presets.Task, setup lanes.Setup) (faults []error) {
	unmet, err := Judge(ctx, task, setup, setup)
	if err != nil {
		return []error{err}
	}
	if len(unmet) == 0 {
		faults = append(faults, errors.New("its task is done before the student starts"))
	}
	for _, wrong := range task.Wrong {
		if unmet, err := Judge(ctx, task, setup, setup.Overruled(wrong)); err != nil {
			faults = append(faults, err)
		} else if len(unmet) == 0 {
			faults = append(faults, fmt.Errorf("its task passes the wrong answer %s", findings.Describe(wrong)))
		}
	}
	if len(task.Solution) == 0 {
		return append(faults, errors.New(`its task has no solution, so nothing shows that it can be done; add one, such as solution = { step = "1/100" }`))
	}
	unmet, err = Judge(ctx, task, setup, setup.Overruled(task.Solution))
	if err != nil || len(unmet) > 0 {
		cause := errors.Join(err, errors.New(strings.Join(unmet, "; ")))
		faults = append(faults, fmt.Errorf("its solution fails: %w", cause))
	}
	return faults
}

// checkControls makes sure that the page offers what its task needs.
func checkControls(page presets.Page) (faults []error) {
	if len(page.Controls) == 0 {
		return []error{errors.New(`it has a task but no controls, so the student can change nothing; add some, such as controls = ["step"]`)}
	}
	for _, key := range page.Task.Solution.Keys() {
		if !slices.Contains(page.Controls, key) {
			faults = append(faults, fmt.Errorf("its solution sets %.40q, which is not among its controls", key))
		}
	}
	return faults
}
