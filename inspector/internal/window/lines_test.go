package window

import (
	"testing"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

func TestAChecksLinesAreFoldedUnderTheirLoopAndCanBeCopied(t *testing.T) {
	h := withFiles(t)
	h.drop(t, "game")
	h.click(t, "Check every display")
	h.await(t, "the result", func() bool { return isOnView("Copy src/Gun.ts:9:5") })
	h.checkEveryTab(t, "a checked game")

	h.io.SetDisplaySize(imgui.Vec2{X: 1280, Y: 800})
	h.prefs.Scale = 1
	h.views.mainTab = displaysTab
	result := h.session.Check.Result()
	result.Loop = &lines.Diagnostic{File: "main.js", Line: 3, Column: 1, Code: awkward, Text: awkward}
	result.Stall = nil
	h.frames(4)
	if !isOnView("Copy main.js:3:1") || isOnView("Copy src/Gun.ts:9:5") {
		t.Errorf("with a loop, these are on view: %v", spotsWith("Copy"))
	}
	h.click(t, "1 line that this loop runs")
	h.click(t, "Copy src/Gun.ts:9:5")
	if got := imgui.ClipboardText(); got != "src/Gun.ts:9:5" {
		t.Errorf("the clipboard has %q", got)
	}
}
