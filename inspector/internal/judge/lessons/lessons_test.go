package lessons

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/presets"
)

func TestEveryPageSaysWhatItsRunGives(t *testing.T) {
	// A digit outside a claim would be a number that nothing checks.
	unchecked := regexp.MustCompile(`\d`)
	names := strings.NewReplacer("float32", "", "float64", "", "godot3", "", "1% low", "")
	var course []presets.Page
	var lecture presets.Preset
	for _, e := range presets.Builtin() {
		p, err := e.Load(lanes.Scenes().Params)
		if err == nil {
			err = Check(t.Context(), e.Name, p, lanes.Scenes())
		}
		if err != nil {
			t.Error(err)
		}
		if e.Name == "lecture" {
			lecture = p
			continue
		}
		course = append(course, p.Pages...)
		if len(p.Pages) > 0 && !slices.ContainsFunc(p.Pages, func(page presets.Page) bool { return page.Question != "" }) {
			t.Errorf("%s asks for no prediction", e.Name)
		}
		for _, page := range p.Pages {
			if text := names.Replace(claim.ReplaceAllString(strings.Join(Texts(page), "\n"), "")); unchecked.MatchString(text) {
				t.Errorf("%s has a number that is no claim: %s", e.Name, text)
			}
			if page.Task != nil && len(page.Task.Solution) == 0 {
				t.Errorf("%s: %s has no solution", e.Name, page.Title)
			}
		}
	}
	for _, page := range lecture.Pages {
		if !slices.ContainsFunc(course, func(other presets.Page) bool { return reflect.DeepEqual(Texts(other), Texts(page)) }) {
			t.Errorf("the lecture's %q is in no lesson", page.Title)
		}
	}
	if n := len(lecture.Pages); n == 0 || n > 12 {
		t.Errorf("the lecture has %d pages", n)
	}
}

func TestAFaultyLessonIsCaught(t *testing.T) {
	const task = "[page.task]\ntext = 't'\n"
	for text, want := range map[string]string{
		"text = '{59=fps}'":                                "l.toml:1: page 1: it claims {59=fps}, and the run gives 60",
		"text = '{59,9=fps}'":                              "is not a claim",
		"text = '{60=2.fps}'":                              "names lane 2",
		"text = '{60=fsp}'":                                `no figure "fsp"`,
		"controls = ['params.wall']":                       "no parameter",
		task + "goals = 'fps > 1'":                         "done before",
		task + "goals = 'fps is 1'":                        "is not like",
		task + "goals = 'fps ~ 30'\nsolution = {fps = 31}": "fps is 31",
		task + "goals = 'fps ~ 30'\nkeep = 'slow'\nsolution = {fps=30, slow=2}": "slow must stay at 1",
	} {
		p, err := presets.Parse("l.toml", []byte("[[page]]\n"+text), nil)
		if err == nil {
			err = Check(t.Context(), "l.toml", p, lanes.Scenes())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
