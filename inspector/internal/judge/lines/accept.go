package lines

import (
	"regexp"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// Accept is an [[accept]] entry: a faulty line that the user allows to stay.
type Accept struct {
	// Files has every spelling of the file's path that a check may use.
	Files []string
	// Code is the line, or a statement in it.
	Code string
	// Near is the approximate line number, or 0. It chooses between lines that have the same code.
	Near int
	Why  string
	// Where is the place of the entry itself, such as "loopscope.toml:12".
	Where string
}

var (
	codeToken = regexp.MustCompile(`[\pL\pN_$]+|\S`)
	// endComment matches a // comment. It requires a space before the slashes, so that it does not match a URL in a
	// string.
	endComment = regexp.MustCompile(`(?m)(^|[ \t])//.*$`)
	// inComment matches the text before a position on its line, if that position is inside a comment.
	inComment = regexp.MustCompile(`(^|[ \t])//|^\s*/?\*`)
	// nameStart matches the text before a match, and goesOn the text after it, if the match is only part of a longer
	// name or expression.
	nameStart = regexp.MustCompile(`[\pL\pN_$.]$`)
	goesOn    = regexp.MustCompile(`^([\pL\pN_$]|[ \t]*([-+*%.(\[=<>]|/[^/*]))`)
)

// FindCode returns every place where source has the wanted code, ignoring spaces and comments. So "x -= 1" is found in
// "if (windy) x-=1;", but not in "x -= 10", "x -= 1 * dt" or "cloud.x -= 1".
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
	// A minified line can be huge, so only this many bytes before a match are examined.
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
