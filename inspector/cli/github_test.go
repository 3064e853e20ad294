package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAGamesTextMakesNoWorkflowCommand(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	for text, want := range map[string]string{
		"::error::a":               "> ::error::a",
		"a\n \u00a0::add-mask::b":  "a\n>  \u00a0::add-mask::b",
		"\u200b:\u200b:error::a":   "> \u200b:\u200b:error::a",
		"a ###[error]b ##\u200b[c": "a ### [error]b ##\u200b [c",
		"game.js:1:2: a::b #[0]":   "game.js:1:2: a::b #[0]",
	} {
		if got := escapeWorkflowCommands(text); got != want {
			t.Errorf("%q became %q; want %q", text, got, want)
		}
	}
	got := annotation("error", "50%0A\r\n::b", "file", "a,b:c%\n.js")
	if want := "::error file=a%2Cb%3Ac%25 .js::50%250A\ufffd%0A> ::b\n"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
	var decoded string
	line := jsonLine([]byte(`"\\##[error]"`))
	if err := json.Unmarshal(line, &decoded); err != nil || decoded != `\##[error]` || strings.Contains(string(line), "##[") {
		t.Errorf("%s means %q: %v", line, decoded, err)
	}
	if diff := "--- a\n+++ b\n x ? a : b\n"; withCommandsStopped(diff) != diff {
		t.Error("a harmless diff is changed")
	}
}
