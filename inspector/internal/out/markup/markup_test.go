package markup

import (
	"reflect"
	"testing"
)

func TestMarksAndWhatOnlyLooksLikeThem(t *testing.T) {
	plain := func(text string) []Span { return []Span{{Text: text}} }
	for text, want := range map[string][]Block{
		"  One\r\n    two.\r\n\r\nThree": {{Spans: plain("One two.")}, {Spans: plain("Three")}},
		"A **big** `a**b**`":             {{Spans: []Span{{Text: "A "}, {Text: "big", Bold: true}, {Text: " "}, {Text: "a**b**", Code: true}}}},
		"Do:\n- a\n  more\n1. b\n2) c":   {{Spans: plain("Do:")}, {Bullet: "•", Spans: plain("a more")}, {Bullet: "1.", Spans: plain("b")}, {Bullet: "2.", Spans: plain("c")}},
		" ```js\n if (a)\n \tb\n ```\nc": {{Code: []string{"if (a)", "  b"}}, {Spans: plain("c")}},
		"a * b * c, 2 ** 3 ** 4, <b>_x_": {{Spans: plain("a * b * c, 2 ** 3 ** 4, <b>_x_")}},
		"The rate is\n60. So it is.":     {{Spans: plain("The rate is 60. So it is.")}},
		"```\nnever closed":              {{Spans: plain("``` never closed")}},
	} {
		if got := Parse(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}
