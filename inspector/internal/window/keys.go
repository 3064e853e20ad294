package window

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

type shortcut struct {
	key     imgui.Key
	name    string
	does    string
	repeats bool
	can     source.Ability
	act     func()
}

func (a *app) shortcuts() []shortcut {
	can := a.Run.Can()
	var always source.Ability
	step := func(op loopcore.Op) func() { return func() { a.step(op) } }
	return []shortcut{
		{imgui.KeySpace, "Space", "Pause or resume", false, can.Pause, a.togglePause},
		{imgui.KeyPeriod, ".", "Step one update", true, can.StepUpdate, step(loopcore.StepUpdate)},
		{imgui.KeyN, "N", "Step one frame", true, can.StepFrame, step(loopcore.StepFrame)},
		{imgui.KeyComma, ",", "Step back one update", true, can.Rewind, step(loopcore.StepBack)},
		{imgui.KeyL, "L", "Step one line of the loop's code", true, can.StepLine, step(loopcore.StepLine)},
		{imgui.KeyR, "R", "Reset", false, can.Restart, a.Settings.Reset},
		{imgui.KeyF1, "F1", "List the keys", false, always, a.showKeys},
		{imgui.KeyF5, "F5", "Presentation mode, on or off", false, always, func() { a.presenting = !a.presenting }},
		{imgui.KeyEscape, "Esc", "Leave presentation mode", false, always, a.leavePresentation},
		{imgui.KeyPageDown, "PageDown", "Run the page, or go to the next", false, always, a.forward},
		{imgui.KeyPageUp, "PageUp", "Go to the page before", false, always, func() { a.Lesson.Flip(-1) }},
	}
}

// leavePresentation does nothing while a popup is open, as Esc closes that first.
func (a *app) leavePresentation() {
	if !imgui.IsPopupOpenStrV("", imgui.PopupFlagsAnyPopup) {
		a.presenting = false
	}
}

// gameKeys go to the game as input, under these names.
var gameKeys = []struct {
	key  imgui.Key
	name string
}{
	{imgui.KeyLeftArrow, "left"}, {imgui.KeyRightArrow, "right"}, {imgui.KeyUpArrow, "up"}, {imgui.KeyDownArrow, "down"},
	{imgui.KeyW, "w"}, {imgui.KeyA, "a"}, {imgui.KeyS, "s"}, {imgui.KeyD, "d"}, {imgui.KeyZ, "z"}, {imgui.KeyX, "x"},
}

func (a *app) keys() {
	io := imgui.CurrentIO()
	modifierHeld := io.KeyCtrl() || io.KeyAlt() || io.KeySuper()
	busy := io.WantTextInput() || a.dialog != nil || modifierHeld
	for _, k := range gameKeys {
		down := imgui.IsKeyDown(k.key) && !busy
		if down != a.heldKeys[k.name] {
			a.heldKeys[k.name] = down
			a.lastActive = time.Now()
			c := loopcore.Command{Op: loopcore.Input, Name: k.name}
			if down {
				c.Value = 1
			}
			a.Run.Source().Send(a.Run.Selected(), c)
		}
	}
	for _, s := range a.shortcuts() {
		if busy || !imgui.IsKeyPressedBoolV(s.key, s.repeats) {
			continue
		}
		a.lastActive = time.Now()
		if !s.can.OK() {
			a.Notices.Tell(s.does + ": " + s.can.WhyNot())
		} else {
			s.act()
		}
	}
}

func (a *app) showKeys() {
	a.dialog = &dialog{title: "Keys", body: func() {
		var rows [][]string
		for _, s := range a.shortcuts() {
			rows = append(rows, []string{s.name, s.does})
		}
		rows = append(rows, []string{"Arrows, W A S D, Z X", "Go to the game"})
		rows = append(rows, []string{"On a graph", "Click to select, drag to pan, scroll to zoom"})
		widgets.Table("keys", nil, rows)
		widgets.Paragraph("Stepping pauses first. Keys do nothing while you type in a box.", loopcore.Muted)
	}}
}
