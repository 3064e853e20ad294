package native

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// MiddleOfWindow is the only selector that an input script can use with a program. It means the middle of the game's
// window.
const MiddleOfWindow = "window"

// namedKeysyms has the X11 keysyms of the keys that type no character.
var namedKeysyms = map[string]int32{
	"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Escape": 0xff1b, "Home": 0xff50,
	"ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
	"PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "Insert": 0xff63, "NumpadEnter": 0xff8d, "Delete": 0xffff,
	"ShiftLeft": 0xffe1, "ShiftRight": 0xffe2, "ControlLeft": 0xffe3, "ControlRight": 0xffe4, "AltLeft": 0xffe9, "AltRight": 0xffea,
}

func keysymOf(key probe.Key) int32 {
	if keysym, ok := namedKeysyms[key.Code]; ok {
		return keysym
	}
	const numpad0, beforeF1 = 0xffb0, 0xffbd
	for prefix, first := range map[string]int{"Numpad": numpad0, "F": beforeF1} {
		if n, err := strconv.Atoi(strings.TrimPrefix(key.Code, prefix)); err == nil {
			return int32(first + n)
		}
	}
	// For all other keys, the keysym is the ASCII code of the character typed without Shift.
	unshifted, _ := probe.LookupKey(key.Code) // CheckScript has refused a key with no code.
	return int32(unshifted.Value[0])
}

// keyCodes maps each X11 keysym to its KeyboardEvent.code.
var keyCodes = sync.OnceValue(func() map[int32]string {
	codes := map[int32]string{}
	for key := range probe.Keys() {
		codes[keysymOf(key)] = key.Code
	}
	// Without Num Lock, the number pad's keysyms are those of Insert, End, Down and so on.
	for digit, keysym := range []int32{0xff9e, 0xff9c, 0xff99, 0xff9b, 0xff96, 0xff9d, 0xff98, 0xff95, 0xff97, 0xff9a} {
		codes[keysym] = fmt.Sprint("Numpad", digit)
	}
	return codes
})

// CheckScript returns an error if a script has input that cannot be sent to a program.
func CheckScript(script probe.Script) error {
	for _, input := range script {
		if (input.Action == probe.KeyDown || input.Action == probe.KeyUp) && input.Key.Code == "" {
			return fmt.Errorf("at %v, %q cannot be typed into a program, as a US keyboard has no key for it", input.At, input.Key.Value)
		}
		if input.Selector != "" && input.Selector != MiddleOfWindow {
			return fmt.Errorf(`only a page has selectors such as %.60q; click a place, as "300,200", or %q for its middle`, input.Selector, MiddleOfWindow)
		}
	}
	if count := len(sharedInputsOf(script)); count > mostInputs {
		return fmt.Errorf("a program can be given at most %d inputs, and this has %d", mostInputs, count)
	}
	return nil
}

// shareScript copies a script into shared memory for the probe. The script must have passed CheckScript.
func (m *memory) shareScript(script probe.Script) {
	m.inputCount = int64(copy(m.inputs[:], sharedInputsOf(script)))
}

// sharedInputsOf converts a script for the probe. It adds the inputs that the script implies: Shift around a capital
// letter, and a move to the middle of the window before the first relative move.
func sharedInputsOf(script probe.Script) (inputs []sharedInput) {
	var isPlaced bool
	for _, input := range script {
		if input.IsRelative && !isPlaced {
			inputs = append(inputs, sharedInputOf(probe.Input{At: input.At, Action: probe.MouseMove, Selector: MiddleOfWindow}))
		}
		isPlaced = isPlaced || input.Action == probe.MouseMove
		shift := sharedInput{at: int64(input.At), action: int32(input.Action), code: namedKeysyms["ShiftLeft"]}
		switch {
		case input.Key.IsShifted && input.Action == probe.KeyDown:
			inputs = append(inputs, shift, sharedInputOf(input))
		case input.Key.IsShifted:
			inputs = append(inputs, sharedInputOf(input), shift)
		default:
			inputs = append(inputs, sharedInputOf(input))
		}
	}
	return inputs
}

func sharedInputOf(input probe.Input) sharedInput {
	shared := sharedInput{at: int64(input.At), action: int32(input.Action)}
	// Coordinates are clamped below, because a recorded drag can leave the page on any side.
	least := 0.0
	switch {
	case input.Action == probe.KeyDown, input.Action == probe.KeyUp:
		shared.code = keysymOf(input.Key)
	case input.Action != probe.MouseMove:
		shared.code = int32(input.Button) + 1
	case input.Selector == MiddleOfWindow:
		shared.code = moveToMiddle
	case input.IsRelative:
		shared.code = moveBy
		least = -probe.FurthestPlace
	default:
		shared.code = moveTo
	}
	shared.x = int32(min(max(input.X, least), probe.FurthestPlace))
	shared.y = int32(min(max(input.Y, least), probe.FurthestPlace))
	return shared
}

// whyInputMissed returns why the probe could not send a scripted input during a frame, or "" if nothing failed.
func whyInputMissed(f *frame) string {
	switch {
	case f.has(frameInputLost):
		return "keys and clicks can be sent only to a window that Xlib has opened, and the game has none; run it under xvfb-run, with SDL_VIDEODRIVER unset"
	case f.has(frameKeyMissing):
		return "the input has a key that this display's keyboard layout lacks; choose another key, or run it under xvfb-run"
	case f.has(frameClickOutside):
		return "the input clicks outside the game's window"
	}
	return ""
}
