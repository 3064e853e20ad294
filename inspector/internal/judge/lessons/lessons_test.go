package lessons

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

func TestEveryPageSaysWhatItsRunGives(t *testing.T) {
	// A digit outside a claim would be a number that nothing checks.
	unchecked := regexp.MustCompile(`\d`)
	windowOnly := regexp.MustCompile(`Press [A-Z]\b|Rest the pointer|Click|comma key`)
	names := strings.NewReplacer("float32", "", "float64", "", "godot3", "", "1% low", "")
	for _, e := range presets.Builtin() {
		p, err := e.Load(lanes.Scenes().Params)
		if err == nil {
			err = Check(t.Context(), e.Name, p, lanes.Scenes())
		}
		if err != nil {
			t.Error(err)
		}
		if len(p.Pages) > 0 && !slices.ContainsFunc(p.Pages, func(page presets.Page) bool { return page.Question != "" }) {
			t.Errorf("%s asks for no prediction", e.Name)
		}
		for _, page := range p.Pages {
			if text := names.Replace(claim.ReplaceAllString(strings.Join(Texts(page), "\n"), "")); unchecked.MatchString(text) {
				t.Errorf("%s has a number that is no claim: %s", e.Name, text)
			}
			if text := strings.Join(Texts(page), "\n"); windowOnly.MatchString(text) {
				t.Errorf("%s says %q, which a handout or a phone cannot do", e.Name, windowOnly.FindString(text))
			}
			if task := page.Task; task != nil && (task.Hint == "" || task.Why == "" || len(task.Wrong) < 2) {
				t.Errorf("%s: the task of %q needs a hint, a reason and two wrong answers", e.Name, page.Title)
			}
		}
		if isLesson := strings.HasPrefix(e.Name, "lesson-"); isLesson && !slices.ContainsFunc(p.Pages, func(page presets.Page) bool { return page.Task != nil }) {
			t.Errorf("%s has no task", e.Name)
		}
	}
}

func TestTheLectureUsesNoWordBeforeItExplainsIt(t *testing.T) {
	lecture, err := presets.Entry{Name: "lecture"}.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	// A page explains a word by giving it in bold.
	for _, word := range []string{
		"frame", "update", "render", "refresh", "fps", "hz", "step", "dt", "stall", "cap", "tunnelling", "accumulator", "game time",
		"judder", "alpha", "interpolation", "requestanimationframe", "setinterval", "settimeout", "spiral of death",
	} {
		uses := regexp.MustCompile(`(?i)\b` + word + `(s|es)?\b`)
		first := slices.IndexFunc(lecture.Pages, func(p presets.Page) bool { return uses.MatchString(Plain(strings.Join(Texts(p), "\n"))) })
		if first < 0 {
			t.Errorf("the lecture never comes to %q", word)
		} else if page := lecture.Pages[first]; !strings.Contains(strings.ToLower(strings.Join(Texts(page), "\n")), "**"+word) {
			t.Errorf("page %d, %q, uses %q and does not explain it", first+1, page.Title, word)
		}
	}
}

func TestFeedbackIsInWords(t *testing.T) {
	const page = "[[page]]\nloop = 'fixed'\nblend = 'none'\nstep = '1/50'\nrefresh = 60\n[page.task]\ntext = 't'\ngoals = "
	for goal, want := range map[string]string{
		"judder_ms < 0.1":                          "The judder is 5.5 ms, and should be under 0.1 ms.",
		"step_ms <= frame_ms":                      "The step is 20 ms, and should be at most 16.7 ms.",
		"fps > 50 with refresh = 30":               "With refresh = 30, the frame rate is 30 fps, and should be over 50 fps.",
		"judder_ms < 0.1: Off by {} of {step_ms}.": "Off by 5.5 of 20.",
	} {
		p, err := presets.Parse("l.toml", []byte(page+"'"+goal+"'"), nil)
		if err != nil {
			t.Fatal(err)
		}
		setup := lanes.Setup{Games: lanes.Scenes()}.From(p, 0)
		if unmet, err := Judge(t.Context(), *p.Pages[0].Task, setup, setup); !slices.Equal(unmet, []string{want}) {
			t.Errorf("%s: %q, %v", goal, unmet, err)
		}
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
		task + "goals = 'fps ~ 30'":                        "has no solution",
		task + "goals = 'fps ~ 30'\nsolution = {fps = 30}": "no controls",
		task + "goals = 'fps < 40'\nwrong = {fps = 1}":     "passes the wrong answer fps = 1",
		task + "goals = 'fps ~ 30: It is {fsp}.'":          `no figure "fsp"`,
		"controls = 'slow'\n" + task + "goals = 'fps ~ 30'\nsolution = {fps = 30}": "not among its controls",
		task + "goals = 'fps is 1'":                                             "is not like",
		task + "goals = 'fps ~ 30'\nsolution = {fps = 31}":                      "frame rate is 31",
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

func TestAFigureIsAboutAnotherWhateverItsDigits(t *testing.T) {
	for _, c := range []struct {
		goal     string
		settings loopcore.Patch
		isMet    bool
	}{
		{"speed ~ slow", loopcore.Patch{"loop": "per-frame", "fps": "40", "step": "1/60"}, false},
		{"frame_ms ~ cap_ms", loopcore.Patch{"fps": "45", "jitter": "1ms"}, true},
	} {
		setup := lanes.Setup{Games: lanes.Scenes()}.With(c.settings)
		unmet, err := Judge(t.Context(), presets.Task{Goals: []string{c.goal}}, setup, setup)
		if err != nil || (len(unmet) == 0) != c.isMet {
			t.Errorf("%+v: %q, %v", c, unmet, err)
		}
	}
}
