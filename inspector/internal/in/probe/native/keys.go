package native

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// MiddleOfWindow is the only selector that a program has.
const MiddleOfWindow = "window"

// namedKeysyms has X's numbers for the keys that type no letter.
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
	return int32(key.Value[0]) // The rest are numbered as in ASCII.
}

// CheckScript says what in a script a program cannot be given.
func CheckScript(script probe.Script) error {
	if len(script) > mostInputs {
		return fmt.Errorf("a program can be given at most %d inputs, and this has %d", mostInputs, len(script))
	}
	for _, input := range script {
		if input.IsRelative {
			return errors.New(`only a page can be given "move"; to put a program's mouse somewhere, click a place, as "300,200"`)
		}
		if input.Selector != "" && input.Selector != MiddleOfWindow {
			return fmt.Errorf(`only a page has selectors such as %.60q; click a place, as "300,200", or %q for its middle`, input.Selector, MiddleOfWindow)
		}
	}
	return nil
}

// coordinateOf is never negative, which the probe would take for the middle of the
// window. A recorded drag can leave the page on any side.
func coordinateOf(place float64) int32 { return int32(min(max(place, 0), probe.FurthestPlace)) }

func sharedInputOf(input probe.Input) sharedInput {
	shared := sharedInput{at: int64(input.At), action: int32(input.Action), x: coordinateOf(input.X), y: coordinateOf(input.Y)}
	switch input.Action {
	case probe.KeyDown, probe.KeyUp:
		shared.code = keysymOf(input.Key)
	case probe.MouseDown, probe.MouseUp:
		shared.code = int32(input.Button) + 1
	case probe.MouseMove:
		if input.Selector == MiddleOfWindow {
			shared.x = -1
		}
	}
	return shared
}
