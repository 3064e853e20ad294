package lines

import (
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

func TestAcceptedCodeIsFoundWhateverItsSpacesAndNeverAsPartOfOtherCode(t *testing.T) {
	for source, want := range map[string]int{
		"cloud.x -= 1":                          1,
		"\tif (windy) cloud.x-=1; // Slowly.":   1,
		"cloud.x -= 1 // Or cloud.x -= 1\r\n":   1,
		"all.forEach((cloud) => cloud.x -= 1);": 1,
		"cloud.x -= 1;\ncloud.x -= 1;":          2,
		"cloud.x -= 10;":                        0,
		"cloud.x -= 1.5;":                       0,
		"cloud.x -= 1 * dt;":                    0,
		"cloud.x -= 1 / 60;":                    0,
		"bigcloud.x -= 1; sky.cloud.x -= 1;":    0,
		"// cloud.x -= 1;\n * cloud.x -= 1;":    0,
	} {
		for _, wanted := range []string{"cloud.x -= 1", "cloud.x-=1; // As it was."} {
			if got := FindCode(source, wanted); len(got) != want {
				t.Errorf("%q is in %q %d times; want %d", wanted, source, len(got), want)
			}
		}
	}
	for _, blank := range []string{";", "// Nothing."} {
		if got := FindCode("a; b;", blank); got != nil {
			t.Errorf("%q is found at %v", blank, got)
		}
	}
}

func TestCodeThatIsInTwoPlacesIsAcceptedOnlyWithItsLine(t *testing.T) {
	const source = "class Cloud {\n  move() { this.x += 1; }\n}\n\nclass Player {\n  move() { this.x += 1; }\n}"
	acceptedLines := func(near int) (found []int, warnings []string) {
		var accepted AcceptedLines
		accepts := []Accept{{Files: []string{"game.js"}, Code: "this.x += 1", Near: near, Why: "Decoration."}}
		for _, line := range []int{2, 6} {
			if accepted.reasonFor(accepts, "game.js", source, func(span code.Span) bool { return lineAt(source, span.Start) == line }) != "" {
				found = append(found, line)
			}
		}
		return found, accepted.Warnings
	}
	if found, warnings := acceptedLines(0); found != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "(line 2 and 6)") {
		t.Errorf("with no line, %v is accepted, with the warnings %q", found, warnings)
	}
	if found, warnings := acceptedLines(3); !slices.Equal(found, []int{2}) || warnings != nil {
		t.Errorf("near line 3, %v is accepted, with the warnings %q", found, warnings)
	}
}
