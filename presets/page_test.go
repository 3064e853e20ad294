package presets

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// describeBorrowed gives all of a page that a stored lesson's own claims may rest on.
func describeBorrowed(t *testing.T, reference string) string {
	p, err := Parse("mine.toml", fmt.Appendf(nil, "[[page]]\nfrom = %q", reference), nil)
	if err != nil {
		t.Fatal(err)
	}
	return describePage(reference, p.Pages[0])
}

func describePage(reference string, page Page) string {
	text := fmt.Sprintf("%s\t%s\t%d of %d\t%v", reference, page.Title, page.Answer, len(page.Choices), page.Settings)
	for _, lane := range page.Lanes {
		text += fmt.Sprintf("\t%v", lane.Settings)
	}
	return text
}

func TestEachReleasedPageIsStillBorrowedByItsNumber(t *testing.T) {
	released, err := os.ReadFile("testdata/released-pages.txt")
	if err != nil {
		t.Fatal(err)
	}
	for want := range strings.SplitSeq(strings.TrimSpace(string(released)), "\n") {
		reference, _, _ := strings.Cut(want, "\t")
		if got := describeBorrowed(t, reference); got != want {
			t.Errorf("it was %s\nand is %s", want, got)
		}
	}
}

func TestAPageIsBorrowedByItsTitle(t *testing.T) {
	if got := describeBorrowed(t, "lecture/summary"); !strings.Contains(got, "\tSummary\t") {
		t.Error(got)
	}
}
