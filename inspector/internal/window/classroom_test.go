package window

import (
	"testing"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

func TestALessonsLastPageOffersTheNext(t *testing.T) {
	h := newHeadless(t, session.Options{Preset: "lesson-02", Page: 1})
	h.await(t, "the feedback, which moves the link", func() bool { return isOnView("Show a hint") })
	h.click(t, "Next lesson")
	if active, _ := h.session.Presets.Active(); active.Name != "lesson-03" {
		t.Errorf("it went to %s", active.Name)
	}
}

func TestAFindingOpensItsLesson(t *testing.T) {
	var opened string
	open := func(name string) error {
		opened = name
		return nil
	}
	h := newHeadless(t, session.Options{Preset: "judder", OpenLesson: open})
	h.click(t, "Details")
	h.click(t, "Lesson")
	if opened != "lesson-08" {
		t.Errorf("it opened %q", opened)
	}
}

func TestTheWaysToStartMakeRoomForAnUnfoldedFinding(t *testing.T) {
	h := newHeadless(t, session.Options{Preset: "judder"})
	h.await(t, "a finding", func() bool { return isOnView("Details") })
	for _, wantsList := range []bool{true, false, true} {
		h.frames(4)
		if h.layout.findings.showsWelcome() != wantsList || isOnView(ui.Scrolls+"findings") {
			t.Errorf("the list should be shown: %v, and these panels scroll: %v", wantsList, spotsWith(ui.Scrolls))
		}
		h.click(t, "Details")
	}
}

func TestNoHintPopsUpWhilePresenting(t *testing.T) {
	h := newHeadless(t, session.Options{Preset: "lesson-01"})
	for _, isPresenting := range []bool{false, true} {
		h.layout.screen.presenting = isPresenting
		h.frames(4)
		h.point("frame times", 0.2, 0.02)
		// A hint waits for the pointer to rest.
		h.frames(90)
		tooltip := imgui.InternalFindWindowByName("##Tooltip_00")
		if hasHint := tooltip != nil && tooltip.CData != nil && tooltip.Active(); hasHint == isPresenting {
			t.Errorf("presenting is %v, and a hint is on view: %v", isPresenting, hasHint)
		}
	}
}

func TestTheAttachedHomeworkIsMarkedAndNotChecked(t *testing.T) {
	h := newHeadless(t, session.Options{})
	must(t, h.session.Game.Attach("homework"))
	h.await(t, "its button", func() bool { return isOnView("Mark my loop") })
	if isOnView("Check every display") {
		t.Error("it is offered a check")
	}
}
