package probe

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"
)

// Key is a key of a US keyboard, described by the fields of a browser's KeyboardEvent.
type Key struct {
	Code    string // This is KeyboardEvent.code.
	Value   string // This is KeyboardEvent.key.
	Text    string // The key types this, if anything.
	Virtual int64  // This is KeyboardEvent.keyCode.
	// IsShifted is set for a letter that is typed with Shift held.
	IsShifted bool
}

// keys returns every key, indexed by its code in lower case.
var keys = sync.OnceValue(func() map[string]Key {
	all := map[string]Key{}
	add := func(code, value string, virtual int) {
		key := Key{Code: code, Value: value, Virtual: int64(virtual)}
		if len(value) == 1 {
			key.Text = value
		}
		all[strings.ToLower(code)] = key
	}
	for letter := 'A'; letter <= 'Z'; letter++ {
		add("Key"+string(letter), strings.ToLower(string(letter)), int(letter))
	}
	const numpad0, f1 = 96, 112
	for digit := range 10 {
		add(fmt.Sprint("Digit", digit), fmt.Sprint(digit), '0'+digit)
		add(fmt.Sprint("Numpad", digit), fmt.Sprint(digit), numpad0+digit)
	}
	for n := range 12 {
		add(fmt.Sprint("F", n+1), fmt.Sprint("F", n+1), f1+n)
	}
	for name, virtual := range map[string]int{
		"Backspace": 8, "Tab": 9, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
	} {
		add(name, name, virtual)
	}
	for name, virtual := range map[string]int{"Shift": 16, "Control": 17, "Alt": 18} {
		add(name+"Left", name, virtual)
		add(name+"Right", name, virtual)
	}
	for _, key := range []struct {
		code, value string
		virtual     int
	}{
		{"Space", " ", 32}, {"Semicolon", ";", 186}, {"Equal", "=", 187}, {"Comma", ",", 188}, {"Minus", "-", 189},
		{"Period", ".", 190}, {"Slash", "/", 191}, {"Backquote", "`", 192}, {"BracketLeft", "[", 219},
		{"Backslash", `\`, 220}, {"BracketRight", "]", 221}, {"Quote", "'", 222},
	} {
		add(key.code, key.value, key.virtual)
	}
	for _, code := range []string{"Enter", "NumpadEnter"} {
		all[strings.ToLower(code)] = Key{Code: code, Value: "Enter", Text: "\r", Virtual: 13}
	}
	return all
})

// Keys returns each key, in no order.
func Keys() iter.Seq[Key] { return maps.Values(keys()) }

// otherNames maps common names and key labels, such as "esc" or "=", to key codes in lower case.
var otherNames = map[string]string{
	"esc": "escape", "return": "enter", "spacebar": "space", "space bar": "space",
	"shift": "shiftleft", "ctrl": "controlleft", "control": "controlleft", "alt": "altleft",
	"del": "delete", "ins": "insert", "pgup": "pageup", "pgdn": "pagedown",
	"=": "equal", ",": "comma", "-": "minus", ".": "period", "/": "slash", "`": "backquote",
	"[": "bracketleft", "]": "bracketright", `\`: "backslash", "'": "quote",
}

// LookupKey finds a key by its KeyboardEvent.code, ignoring case. It also accepts a letter, a digit, a direction such
// as "left", or a common name such as "Esc".
func LookupKey(name string) (Key, error) {
	name = strings.ToLower(name)
	name = cmp.Or(otherNames[name], name)
	for _, prefix := range []string{"", "key", "digit", "arrow"} {
		if key, ok := keys()[prefix+name]; ok {
			return key, nil
		}
	}
	return Key{}, errors.New("names no key; use KeyboardEvent.code's names, such as KeyA, Digit1, Space, Enter, ArrowLeft or ShiftLeft")
}

// KeyMeantBy returns the key that a word in a game's source refers to. The word may be a key's name, its text or its
// keyCode.
func KeyMeantBy(word string) (Key, bool) {
	if number, err := strconv.Atoi(word); err == nil && len(word) > 1 {
		for _, key := range keys() {
			// Two keys can share a keyCode, such as left and right Shift. Choose the more usual key.
			isSecond := key.Code == "NumpadEnter" || strings.HasSuffix(key.Code, "Right") && key.Code != "ArrowRight"
			if key.Virtual == int64(number) && !isSecond {
				return key, true
			}
		}
		return Key{}, false
	}
	if word == " " {
		word = "Space"
	}
	key, err := LookupKey(strings.TrimSpace(word))
	return key, err == nil
}

// Holding Shift turns each character of unshiftedSigns into the character at the same index of shiftedSigns.
const (
	shiftedSigns   = `~!@#$%^&*()_+{}|:"<>?`
	unshiftedSigns = "`1234567890-=[]\\;',./"
)

// keyThatTypes returns the key that types a character. If a US keyboard lacks the character, the key has no Code.
func keyThatTypes(letter rune) Key {
	text := string(letter)
	unshifted := text
	if place := strings.IndexRune(shiftedSigns, letter); place >= 0 {
		unshifted = unshiftedSigns[place : place+1]
	} else if letter >= 'A' && letter <= 'Z' {
		unshifted = strings.ToLower(text)
	}
	var typed Key
	for _, key := range keys() {
		if key.Text == unshifted && !strings.HasPrefix(key.Code, "Numpad") {
			typed = key
		}
	}
	typed.Value = text
	typed.Text = text
	typed.IsShifted = unshifted != text
	return typed
}
