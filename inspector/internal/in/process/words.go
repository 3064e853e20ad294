package process

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// Line is a command line, and the folder to run it in.
type Line struct {
	Args []string
	Dir  string // If this is empty, the command runs in our working folder.
}

// ParseLine splits text into words as a shell does, with quotes, backslashes and
// ~. It may start with "cd FOLDER &&". No shell is run, and nothing else is expanded.
func ParseLine(text string) (Line, error) {
	words, rest, err := splitWords(text)
	if err != nil {
		return Line{}, err
	}
	line := Line{Args: words}
	if command, isJoined := strings.CutPrefix(rest, "&&"); isJoined && len(words) == 2 && words[0] == "cd" {
		line.Dir = words[1]
		if line.Args, rest, err = splitWords(command); err != nil {
			return Line{}, err
		}
	}
	switch {
	case rest != "":
		return Line{}, fmt.Errorf("%q needs a shell; quote it, or write sh -c '...'", rest[:1])
	case len(line.Args) == 0 || line.Args[0] == "":
		return Line{}, errors.New("the command names no program")
	}
	return line, nil
}

// String formats the line so that ParseLine can read it back.
func (l Line) String() string {
	var words []string
	if l.Dir != "" {
		words = []string{"cd", Quote(l.Dir), "&&"}
	}
	for _, arg := range l.Args {
		words = append(words, Quote(arg))
	}
	return strings.Join(words, " ")
}

// Quote quotes text, if needed, so that a shell reads it as one word.
func Quote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:+"
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune(safe, r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// ExpandHome replaces the ~ at the start of a path.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	return home + path[1:]
}

const (
	spaces    = " \t\r\n"
	operators = "&|;<>"
)

// splitWords splits text into words, up to the first shell operator such as & or |. It returns the text from that
// operator on as rest.
func splitWords(text string) (words []string, rest string, err error) {
	for {
		text = strings.TrimLeft(text, spaces)
		if text == "" || strings.IndexByte(operators, text[0]) >= 0 {
			return words, text, nil
		}
		startsWithTilde := text[0] == '~'
		var word string
		if word, text, err = cutWord(text); err != nil {
			return nil, "", err
		}
		if startsWithTilde {
			word = ExpandHome(word)
		}
		words = append(words, word)
	}
}

func cutWord(text string) (word, rest string, err error) {
	var letters []byte
	var quote byte // It is 0 outside quotes.
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && i+1 < len(text) && canEscape(text[i+1], quote):
			i++
			letters = append(letters, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte(spaces+operators, c) >= 0:
			return string(letters), text[i:], nil
		default:
			letters = append(letters, c)
		}
	}
	if quote != 0 {
		return "", "", fmt.Errorf("the quote %c is not closed", quote)
	}
	return string(letters), "", nil
}

// canEscape reports whether a backslash before c is an escape, and not a literal backslash. quote is the open quote, or
// 0.
func canEscape(c, quote byte) bool {
	switch {
	case runtime.GOOS == "windows":
		return quote == 0 && c == '\'' // On Windows, any other backslash is a path separator.
	case quote == '"':
		return c == '"' || c == '\\' || c == '$'
	}
	return quote == 0
}
