package inspector

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

type shortcut struct {
	key        imgui.Key
	name, does string
	repeats    bool
	disabled   string
	act        func()
}

func (a *app) shortcuts() []shortcut {
	can := a.Source.Can()
	step := func(op loopcore.Op) func() { return func() { a.step(op) } }
	return []shortcut{
		{imgui.KeySpace, "Space", "Pause or resume", false, can.Stepping, a.togglePause},
		{imgui.KeyPeriod, ".", "Step one update", true, can.Stepping, step(loopcore.StepUpdate)},
		{imgui.KeyN, "N", "Step one frame", true, can.Stepping, step(loopcore.StepFrame)},
		{imgui.KeyComma, ",", "Step back one update", true, can.Rewind, step(loopcore.StepBack)},
		{imgui.KeyL, "L", "Step one line of the loop's code", true, can.Lines, step(loopcore.StepLine)},
		{imgui.KeyR, "R", "Reset", false, can.Restart, a.Reset},
		{imgui.KeyF1, "F1", "List the keys", false, "", a.showKeys},
		{imgui.KeyF5, "F5", "Presentation mode, on or off", false, "", func() { a.presenting = !a.presenting }},
		{imgui.KeyEscape, "Esc", "Leave presentation mode", false, "", func() {
			a.presenting = a.presenting && imgui.IsPopupOpenStrV("", imgui.PopupFlagsAnyPopup) // that closes first
		}},
		{imgui.KeyPageDown, "PageDown", "Run the page, or go to the next", false, "", a.forward},
		{imgui.KeyPageUp, "PageUp", "Go to the page before", false, "", func() { a.Flip(-1) }},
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
	busy := io.WantTextInput() || a.dialog != nil || io.KeyCtrl() || io.KeyAlt() || io.KeySuper()
	for _, k := range gameKeys {
		if down := imgui.IsKeyDown(k.key) && !busy; down != a.held[k.name] {
			a.held[k.name], a.touched = down, time.Now()
			c := loopcore.Command{Op: loopcore.Input, Name: k.name}
			if down {
				c.Value = 1
			}
			a.Source.Send(a.Selected, c)
		}
	}
	for _, s := range a.shortcuts() {
		if busy || !imgui.IsKeyPressedBoolV(s.key, s.repeats) {
			continue
		}
		if a.touched = time.Now(); s.disabled != "" {
			a.Notice.Text, a.Notice.IsError = s.does+": "+s.disabled, false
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
		rows = append(rows, []string{"Arrows, W A S D, Z X", "Go to the game"}, []string{"On a graph", "Click to select, drag to pan, scroll to zoom"})
		widgets.Table("keys", nil, rows)
		widgets.Paragraph("Stepping pauses first. Keys do nothing while you type in a box.", loopcore.Muted)
	}}
}
