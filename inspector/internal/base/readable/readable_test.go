package readable

import "testing"

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2Jb": "a\ufffd[2Jb", "\u009b1m": "\ufffd1m", "x\u202ey": "x\ufffdy", "two\nlines": "two lines",
		"%s ## <b> 物理": "%s ## <b> 物理", "\xff": "\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
