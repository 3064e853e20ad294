package loopcode

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// helpers has code that is appended to the printed loop. The smoother files are ports of the smooth loop in
// loopcore/timestep, which explains each of their constants.
//
// cap.js caps the frame rate by skipping refreshes. It estimates the refresh rate as it runs, so with uneven
// frames it may skip different refreshes than the real loop does.
//
//go:embed helpers
var helpers embed.FS

// dialect has the boilerplate that surrounds the loop's lines in one language.
type dialect struct {
	comment, indent string
	usage           string // This comment tells the user how to call the code.
	// preamble comes first, and smoothPreamble is added to it for the smooth loop.
	preamble, smoothPreamble string
	// If opening is set, it starts a function that contains the constants and the loop. ending closes the function.
	opening, ending string
	constant        string // This is the fmt format that declares a constant, given its name and value.
	extension       string
}

var dialects = [languages]dialect{
	JS: {
		comment: "//", indent: "  ", extension: "js", constant: "const %s = %s;",
		usage:   "Call run(update, render) once, in place of your own requestAnimationFrame loop.",
		opening: "/**\n * @param {(dt: number) => void} update\n * @param {(alpha: number) => void} render\n */\nfunction run(update, render) {", ending: "}",
	},
	Lua: {
		comment: "--", indent: "  ", extension: "lua", constant: "local %s = %s",
		usage:   "Call run(update, render) at the end of love.load, in place of your own love.update and love.draw.",
		opening: "---@param update fun(dt: number)\n---@param render fun(alpha: number)\nfunction run(update, render)", ending: "end",
	},
	C: {
		comment: "//", indent: "    ", extension: "c", constant: "static const double %s = %s;",
		usage:    "Call loop_start once, and loop_frame in each frame, with a monotonic clock such as glfwGetTime(). Link with -lm.",
		preamble: "#include <math.h>\n#include <string.h>\n\nvoid update(double dt);\nvoid render(double alpha);\n",
		smoothPreamble: "static void smoother_start(double its_step, double its_max_frame, double its_slow, double now);\n" +
			"static void smoother_see(double now);\nstatic double smoother_add(double held, double dt);\n",
	},
	Python: {
		comment: "#", indent: "    ", extension: "py", constant: "%s = %s",
		usage:    "Call run(poll, update, render). poll reads the events, as with pygame.event.get(), and returns False to quit.",
		preamble: "import time\nfrom typing import Callable\n\n", smoothPreamble: "import math\n",
		opening: "def run(poll: Callable[[], bool], update: Callable[[float], None], render: Callable[[float], None]) -> None:",
	},
	Go: {
		comment: "//", indent: "\t", constant: "const %s = %s",
		usage: "You write waitForFrame and clock. last and acc start at 0.",
	},
}

// smoothInGo is printed in place of a smoother for Go, because a Go game can import the real one.
const smoothInGo = "// The smoother is in loopscope's own package. To ship it, use loopcore.Loop in place of this code.\n"

// Program returns the code to paste.
func (l Loop) Program(language Language) string {
	d := dialects[language]
	parts := []string{l.heading(d)}
	isSmooth := l.settings.Loop == "smooth"
	preamble := d.preamble
	if isSmooth && language == Python {
		preamble = d.smoothPreamble + preamble
	} else if isSmooth {
		preamble += d.smoothPreamble
	}
	if preamble != "" {
		parts = append(parts, preamble)
	}
	body := l.Body(language)
	if d.opening != "" {
		indented := startOfLine.ReplaceAllString(body, d.indent+"$0")
		body = strings.TrimSuffix(d.opening+"\n"+indented+d.ending, "\n") + "\n"
	}
	if language == Python {
		body += "\n" // Two empty lines stand between its definitions.
	}
	parts = append(parts, body)
	if strings.Contains(body, "createCap") {
		parts = append(parts, helper("cap", d))
	}
	switch {
	case isSmooth && language == Go:
		parts = append(parts, smoothInGo)
	case isSmooth:
		parts = append(parts, helper("smoother", d))
	}
	return strings.TrimRight(strings.Join(parts, "\n"), "\n") + "\n"
}

var startOfLine = regexp.MustCompile(`(?m)^.`)

func helper(name string, d dialect) string {
	text, _ := helpers.ReadFile("helpers/" + name + "." + d.extension) // The files are embedded and tested, so this cannot fail.
	return string(text)
}

func (l Loop) heading(d dialect) string {
	sentences := []string{fmt.Sprintf("The %s loop. Times are in seconds.", l.settings.Loop), d.usage, "update(dt) moves the game on by dt."}
	if strings.Contains(l.Body(JS), "/ step)") {
		sentences = append(sentences, alphaAdvice)
	}
	return d.comment + " " + strings.Join(sentences, "\n"+d.comment+" ") + "\n"
}

const alphaAdvice = "render(alpha) draws previous + (current - previous) * alpha, so keep each position from before its last update."

// Body returns the loop and the constants that it uses, without the heading or the helpers.
func (l Loop) Body(language Language) string {
	d := dialects[language]
	var code, commented strings.Builder
	for _, line := range l.lines {
		text := line.In(language)
		if text == "" {
			continue
		}
		if line.why != "" {
			tabs := text[:len(text)-len(strings.TrimLeft(text, "\t"))]
			fmt.Fprintf(&commented, "%s%s %s\n", tabs, d.comment, line.why)
		}
		code.WriteString(text + "\n")
		commented.WriteString(text + "\n")
	}
	return l.constantsIn(code.String(), d) + strings.ReplaceAll(commented.String(), "\t", d.indent)
}

// highestCap is written for fps when there is no cap, because the code divides by fps.
const highestCap = 1000

func (l Loop) constantsIn(code string, d dialect) (text string) {
	s := l.settings
	maxFrame, maxUpdates := floatLiteral(s.MaxFrame.Seconds()), strconv.Itoa(s.MaxUpdates)
	stepName := "step"
	if strings.Contains(code, "ownStep") {
		stepName = "ownStep"
	}
	for _, constant := range [][2]string{
		{stepName, stepLiteral(s, "")}, {"maxFrame", maxFrame}, {"max_frame", maxFrame}, {"maxUpdates", maxUpdates}, {"max_updates", maxUpdates},
		{"slow", floatLiteral(s.Slow)}, {"fps", floatLiteral(cmp.Or(s.FPS, highestCap))},
	} {
		if strings.Contains(code, constant[0]) {
			text += fmt.Sprintf(d.constant+"\n", constant[0], constant[1])
		}
	}
	return text
}

// stepLiteral formats the step as source code. A whole rate gives a fraction, such as "1.0 / 60". suffix is
// appended to the numerator, as in C#'s "1.0f / 60".
func stepLiteral(s loopcore.Settings, suffix string) string {
	if rate := s.Step.Rate(); rate == math.Trunc(rate) {
		return fmt.Sprintf("1.0%s / %.0f", suffix, rate)
	}
	return floatLiteral(s.Step.Seconds())
}

// floatLiteral formats a number with a decimal point, so that C and Go do not use integer division.
func floatLiteral(v float64) string {
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
