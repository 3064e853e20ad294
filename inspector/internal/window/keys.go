package window

import (
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

type key struct {
	code              imgui.Key
	name              string
	withCtrl, repeats bool
}

// gameKeys go to the game as input, under these names.
var gameKeys = []key{
	{code: imgui.KeyLeftArrow, name: "left"}, {code: imgui.KeyRightArrow, name: "right"},
	{code: imgui.KeyUpArrow, name: "up"}, {code: imgui.KeyDownArrow, name: "down"},
	{code: imgui.KeyW, name: "w"}, {code: imgui.KeyA, name: "a"}, {code: imgui.KeyS, name: "s"}, {code: imgui.KeyD, name: "d"},
	{code: imgui.KeyZ, name: "z"}, {code: imgui.KeyX, name: "x"},
}

// keyboard turns keys into commands, and into the game's input.
type keyboard struct {
	run      *session.Run
	notices  *session.Notices
	commands *commands
	dialogs  *dialogs

	held        map[string]bool // This says which of gameKeys are down, by name.
	ctrlWasDown bool
}

// take handles this frame's keys, and reports whether any of them did something.
func (k *keyboard) take() (acted bool) {
	input := imgui.CurrentIO()
	busy := input.WantTextInput() || k.dialogs.isOpen() || input.KeyAlt() || input.KeySuper()
	// In a quick shortcut, Ctrl can be released in the same frame as the other key is pressed. So the previous
	// frame's Ctrl counts too.
	withCtrl := input.KeyCtrl() || k.ctrlWasDown
	k.ctrlWasDown = input.KeyCtrl()
	for _, game := range gameKeys {
		down := imgui.IsKeyDown(game.code) && !busy && !withCtrl
		if down == k.held[game.name] {
			continue
		}
		k.held[game.name] = down
		acted = true
		c := loopcore.Command{Op: loopcore.Input, Name: game.name}
		if down {
			c.Value = 1
		}
		k.run.Source().Send(k.run.Selected(), c)
	}
	for _, c := range k.commands.withKeys() {
		if busy || !imgui.IsKeyPressedBoolV(c.key.code, c.key.repeats) || c.key.withCtrl != withCtrl {
			continue
		}
		acted = true
		if c.applies() {
			c.do()
		} else {
			k.notices.Tell(strings.TrimSuffix(c.label, "...") + ": " + c.whyNot)
		}
	}
	return acted
}
