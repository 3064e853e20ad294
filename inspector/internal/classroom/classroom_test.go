package classroom

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

// student stands in for the site's script.
type student struct {
	*Classroom
	t    *testing.T
	view View
}

func newStudent(t *testing.T, own ...catalog.Lesson) *student {
	c, err := New(own)
	if err != nil {
		t.Fatal(err)
	}
	return &student{Classroom: c, t: t}
}

func (s *student) frame(elapsed time.Duration) Frame {
	f := s.Frame(elapsed)
	if f.View != nil {
		s.view = View{}
		if err := json.Unmarshal(f.View, &s.view); err != nil {
			s.t.Fatal(err)
		}
	}
	return f
}

func (s *student) open(address string) {
	s.t.Helper()
	if err := s.Open(address); err != nil {
		s.t.Fatal(err)
	}
	s.frame(0)
	for _, panel := range s.view.Stage.Panels {
		s.Resize(panel.ID, 360)
	}
}

// await plays frames of a 60 Hz screen. A task is judged on another goroutine, so real time bounds the wait.
func (s *student) await(what string, isSo func(Frame) bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(s.frame(time.Second / 60)); {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s never came: %+v", what, s.view)
		}
	}
}

func (s *student) awaitRest() { s.await("a rest", func(f Frame) bool { return f.IsAtRest }) }

func (s *student) control(key string) Control {
	for _, control := range s.view.Controls {
		if control.Key == key {
			return control
		}
	}
	s.t.Fatalf("there is no control for %s", key)
	return Control{}
}

func TestEachLessonCanBeFinishedWithStillPictures(t *testing.T) {
	s := newStudent(t)
	s.SetLooks(Looks{PrefersStills: true})
	address := "lesson-01"
	for address != catalog.Homework {
		s.open(address)
		if s.view.Question != nil {
			s.Obey(Command{Do: "predict", Number: 1})
		}
		s.awaitRest()
		if task := s.page().Task; task != nil {
			for key, text := range task.Solution {
				s.Obey(Command{Do: "choose", Key: s.control(key).Key, Text: text})
			}
			s.awaitRest()
			if feedback := s.view.Task.Feedback; feedback.Tone != session.Good {
				t.Errorf("%s: the solution gets %q", address, feedback.Text)
			}
		}
		for _, panel := range s.view.Stage.Panels {
			if len(s.stage.slots[panel.ID].shapes) == 0 && !s.page().Paused {
				t.Errorf("%s: the %s is empty", address, panel.ID)
			}
		}
		address = s.view.Ways.Next.Address
	}
	if summary := s.Summary(); !strings.Contains(summary, "20 of 20 are done") {
		t.Error(summary)
	}
}

func TestALessonWithASkippedQuestionIsNotDone(t *testing.T) {
	s := newStudent(t)
	s.open("lesson-02/1")
	s.Obey(Command{Do: "predict"})
	s.open("lesson-02/2?loop=variable")
	s.await("a met task", func(Frame) bool { return s.view.Task.Feedback.Tone == session.Good })
	if s.view.Ways.Pages[1].IsDone {
		t.Error("a link with the solution counts as the student's own")
	}
	s.Obey(Command{Do: "choose", Key: "loop", Text: "fixed"})
	s.await("a solved task", func(Frame) bool { return s.view.Ways.Pages[1].IsDone })
	entry := s.Contents()[1]
	if entry.IsDone || entry.State != "a question is left" || entry.Address != "lesson-02/1" || !strings.Contains(string(s.view.Ways.Ending.Text), "the question on page 1") {
		t.Errorf("it is %+v, and ends with %q", entry, s.view.Ways.Ending.Text)
	}
}

func TestAWrongYesIsNotToldNo(t *testing.T) {
	s := newStudent(t)
	s.open("lesson-08/1")
	s.Obey(Command{Do: "predict", Number: 1})
	s.frame(0)
	if q := s.view.Question; q.Answer != 0 || q.Because != "" || s.view.Task != nil {
		t.Errorf("the answer comes before the run: %+v", q)
	}
	s.await("the answer", func(Frame) bool { return !s.view.Question.IsWatching })
	if got := s.view.Question.Reply.Text; got != "<p><b>Not quite.</b> You chose &#34;Yes&#34;, and the answer is &#34;No&#34;.</p>" {
		t.Error(got)
	}
}

// These addresses are a promise: teachers keep them in their own pages.
func TestAnAddressGivesItsPageAndItsSettings(t *testing.T) {
	s := newStudent(t, catalog.Lesson{Name: "week 1?", Text: "clock = 'live'\n[[page]]\ntitle = 'Mine'"})
	for address, want := range map[string][2]string{
		"lesson-06":                             {"Save up time, spend it in steps", "lesson-06/1"},
		"lesson-06/3?step=100hz":                {"A step that is safe", "lesson-06/3?step=1/100"},
		"lesson-08/1?blend=interpolate":         {"Judder", "lesson-08/1?blend=interpolate"},
		"lecture/19":                            {"Summary", "lecture/19"},
		"week%201%3F/1":                         {"Mine", "week%201%3F/1"},
		"sandbox?slow=2&fps=25":                 {"Try anything", "sandbox?fps=25&slow=2"},
		"sandbox?scene=bounce&params.speed=200": {"Try anything", "sandbox?params.speed=200&scene=bounce"},
	} {
		s.open(address)
		s.frame(time.Second / 60)
		if got := [2]string{s.view.Title, s.view.Address}; got != want || s.view.Notice != "" || s.view.Question != nil && s.view.Question.IsAsking {
			t.Errorf("%s gives %q, with the notice %q", address, got, s.view.Notice)
		}
	}
}

func TestEachPageOpensInTheSandboxWithItsSettings(t *testing.T) {
	s := newStudent(t)
	for _, l := range s.course {
		content, _ := l.read()
		for page := range content.Pages {
			s.open(address{lesson: l.name, page: page}.String())
			want, link := s.core.Settings.Spec().Patch(), s.inSandbox()
			if link == "" {
				continue
			}
			s.open(link)
			for key, got := range s.core.Settings.Spec().Patch() {
				if got != want[key] {
					t.Errorf("%s, page %d: %s has %s = %s, want %s", l.name, page+1, link, key, got, want[key])
				}
			}
		}
	}
}

func TestABadAddressIsNamed(t *testing.T) {
	s := newStudent(t)
	for address, want := range map[string]string{
		"lesson-99": `no lesson "lesson-99"`, "lesson-06/4": "has no page 4", "lesson-06/0": "not the number of a page", "%zz": "damaged",
		"sandbox?" + strings.Repeat("a", longestAddress): "over 2000 letters",
		"sandbox?step=16":     "has no unit",
		"sandbox?stpe=1/50":   "did you mean step",
		"sandbox?clock=live":  "needs a live clock",
		"sandbox?scene=swarm": "needs a live clock",
	} {
		var got string
		if err := s.Open(address); err != nil {
			got = err.Error()
		} else {
			s.frame(0)
			got = s.view.Notice
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40s gives %q, want %q", address, got, want)
		}
	}
}

func TestABareNumberTakesTheUnitBesideItsBox(t *testing.T) {
	s := newStudent(t)
	s.open("sandbox")
	for _, c := range [][3]string{{"step", "100", "1/100"}, {"step", "20ms", "1/50"}, {"fps", " 25 ", "25"}, {"max_frame", "2", "2s"}} {
		s.Obey(Command{Do: "type", Key: c[0], Text: c[1]})
		s.frame(0)
		if control := s.control(c[0]); control.Text != c[2] {
			t.Errorf("%q gives %+v", c[1], control)
		}
	}
	s.Obey(Command{Do: "type", Key: "step", Text: "fast"})
	s.frame(0)
	if control := s.control("step"); control.Text != "1/50" || control.Refusal == "" {
		t.Errorf("a word gives %+v", control)
	}
}

func TestANoisyScreenGetsOneModelledFrameInEachOfItsOwn(t *testing.T) {
	s := newStudent(t)
	s.open("sandbox")
	// This is a 59.94 Hz screen, in a browser that rounds its times to 1 ms.
	timeOf := func(frame int64) time.Duration {
		return (time.Duration(frame) * 1001 * time.Second / 60000).Round(time.Millisecond)
	}
	for frame := int64(1); frame <= 1200; frame++ {
		s.Frame(timeOf(frame) - timeOf(frame-1))
		if got := s.core.Run.Lane().Status.Frame.Index; got != frame {
			t.Fatalf("frame %d shows the modelled frame %d", frame, got)
		}
	}
}

func TestStoredProgressIsReadWhole(t *testing.T) {
	stored, err := os.ReadFile("../progress/testdata/2b3393a.json")
	if err != nil {
		t.Fatal(err)
	}
	first, second := newStudent(t), newStudent(t)
	if err := first.AddProgress(string(stored)); err != nil {
		t.Fatal(err)
	}
	if err := second.AddProgress(first.Progress()); err != nil || second.Summary() != first.Summary() || first.Summary() == newStudent(t).Summary() {
		t.Errorf("%v: it has\n%s", err, second.Summary())
	}
	if err := second.AddProgress(`{"version": 2}`); err == nil {
		t.Error("a newer version was taken")
	}
}

func TestASliderThatSweepsPastTheAnswerSolvesNothing(t *testing.T) {
	s := newStudent(t)
	s.open("lesson-06/3")
	for place := 0.0; place <= 0.8; place += 0.01 {
		s.Obey(Command{Do: "slide", Key: "step", Number: place})
		s.await("a frame with no judging", func(Frame) bool { return !s.core.Lesson.IsJudging() })
	}
	s.Obey(Command{Do: "let-go"})
	s.await("the verdict", func(Frame) bool { return strings.Contains(string(s.view.Task.Feedback.Text), "waste CPU time") })
	if s.view.Ways.Pages[2].IsDone {
		t.Error("the task counts as solved")
	}
}

func TestAWrongAnswerAfterALinksSolutionEarnsNothing(t *testing.T) {
	s := newStudent(t)
	s.open("lesson-08/1?blend=interpolate")
	s.await("the link's verdict", func(Frame) bool { return strings.Contains(string(s.view.Task.Feedback.Text), "no credit") })
	s.Obey(Command{Do: "choose", Key: "blend", Text: "extrapolate"})
	s.await("the drawback", func(Frame) bool { return strings.Contains(string(s.view.Task.Feedback.Text), "guess is wrong") })
	if strings.Contains(s.Progress(), "solved") {
		t.Error(s.Progress())
	}
}

func TestProgressFollowsALessonThatTheTeacherHasChanged(t *testing.T) {
	before := newStudent(t, catalog.Lesson{Name: "mine", Text: "[[page]]\n[[page]]"})
	before.open("mine/1")
	after := newStudent(t, catalog.Lesson{Name: "mine", Text: "[[page]]"})
	after.open("mine/1")
	if err := after.AddProgress(before.Progress()); err != nil || !after.Contents()[0].IsDone {
		t.Errorf("it is %+v, %v", after.Contents()[0], err)
	}
}
