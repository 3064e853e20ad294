package code

import (
	"regexp"
	"slices"
)

var (
	// keyCode matches unambiguous key names, such as ArrowLeft, and Phaser's ways to name a key.
	keyCode = regexp.MustCompile(`\b(Arrow(?:Left|Right|Up|Down)|Key[A-Z]|Digit\d|ShiftLeft)\b|\b(?:key(?:down|up)[-_]|KeyCodes\.|Keyboard\.)([A-Z]+)\b`)
	// keyTest finds the start of code that compares a key with something, or looks one up.
	keyTest = regexp.MustCompile(`(?i)key|\.which\b|\.code\b`)
	// keyLiteral matches something that may name a key: a short string, a two-digit key code, or a property such as
	// keys.left.
	keyLiteral = regexp.MustCompile(`["']([A-Za-z]{1,8}|[ \d]|[A-Z](?:, ?[A-Z]+)+)["']|(?:case |[=:\[(] ?)(\d\d)\b|(?i:keys|pressed|held)\.(\w{1,6})\b`)
)

// keyReach is how many bytes after a keyTest match are searched for literals. It covers the first cases of a
// switch.
const keyReach = 200

// KeyWords lists the words and the numbers in the author's own code that may name keys.
func (s *Script) KeyWords() []string {
	s.findKeys.Do(func() {
		if s.Served.IsLibrary {
			return
		}
		add := func(pattern *regexp.Regexp, within Span) {
			for _, match := range pattern.FindAllStringSubmatchIndex(s.Text[within.Start:within.End], -1) {
				// The word is in the last group that matched.
				groups := slices.DeleteFunc(match, func(offset int) bool { return offset < 0 })
				start := within.Start + groups[len(groups)-2]
				word := s.Text[start : within.Start+groups[len(groups)-1]]
				if !slices.Contains(s.keyWords, word) && !s.isLibraryAt(start) {
					s.keyWords = append(s.keyWords, word)
				}
			}
		}
		for _, part := range s.parts() {
			add(keyCode, part)
			searched := part.Start
			for _, test := range keyTest.FindAllStringIndex(s.Text[part.Start:part.End], -1) {
				end := min(part.Start+test[1]+keyReach, part.End)
				// Overlap the previous search, whose end may have cut a literal in two.
				const longestLiteral = 20
				add(keyLiteral, Span{max(part.Start+test[0], searched-longestLiteral), end})
				searched = end
			}
		}
	})
	return s.keyWords
}
