package lines

import (
	"regexp"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// Accept names a line that may stay as it is.
type Accept struct {
	// Files has each path by which a check may know the line's file.
	Files []string
	// Code is the line, or a statement in it.
	Code string
	// Near, if it is not 0, is about the line's number. It tells lines with the same code apart.
	Near int
	Why  string
	// Where is the place of the entry itself, such as "loopscope.toml:12".
	Where string
}

var (
	codeToken = regexp.MustCompile(`[\pL\pN_$]+|\S`)
	// endComment has a space before it, so that an address in a string is none.
	endComment = regexp.MustCompile(`(?m)(^|[ \t])//.*$`)
	// inComment matches the start of a line, up to a place in a comment.
	inComment = regexp.MustCompile(`(^|[ \t])//|^\s*/?\*`)
	// nameStart and goesOn match what makes some code only a part of a longer name, or of a longer sum.
	nameStart = regexp.MustCompile(`[\pL\pN_$.]$`)
	goesOn    = regexp.MustCompile(`^([\pL\pN_$]|[ \t]*([-+*%.(\[=<>]|/[^/*]))`)
)

// FindCode finds each place at which a file has some code, whatever its spaces and its comment.
// So "x -= 1" is found in "if (windy) x-=1;", and not in "x -= 10", "x -= 1 * dt" or "cloud.x -= 1".
func FindCode(source, wanted string) (places []code.Span) {
	wanted = strings.TrimRight(endComment.ReplaceAllString(wanted, ""), "; \t\n")
	tokens := codeToken.FindAllString(strings.ToValidUTF8(wanted, ""), -1)
	for i := range tokens {
		tokens[i] = regexp.QuoteMeta(tokens[i])
	}
	pattern, err := regexp.Compile(strings.Join(tokens, `\s*`))
	if err != nil || len(tokens) == 0 {
		return nil
	}
	// Of a minified line, only so much is looked at.
	const mostBefore = 200
	isOpen := strings.ContainsAny(wanted[len(wanted)-1:], "{},")
	for _, match := range pattern.FindAllStringIndex(source, -1) {
		before := source[max(match[0]-mostBefore, 0):match[0]]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		if !inComment.MatchString(before) && !nameStart.MatchString(before) && (isOpen || !goesOn.MatchString(source[match[1]:])) {
			places = append(places, code.Span{Start: match[0], End: match[1]})
		}
	}
	return places
}
