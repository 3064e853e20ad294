package progress

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestVersion1OpensWholeAndOnlyAFirstAnswerCounts(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.json")
	path := filepath.Join(t.TempDir(), "progress.json")
	if err = cmp.Or(err, os.WriteFile(path, append([]byte("\ufeff"), data...), 0o644)); err != nil {
		t.Fatal(err)
	}
	again := Lesson{Title: "Two", PageCount: 2, TaskCount: 1, Pages: map[int]Page{1: {Prediction: Right}, 2: {Task: Solved}}}
	begun := Lesson{Title: "Mine", PageCount: 3, Pages: map[int]Page{1: {}}}
	if err := Save(path, Book{"lesson-02": again, "mine": begun}); err != nil {
		t.Fatal(err)
	}
	book, _ := Load(path)
	summary := book.Summary([]string{"lesson-01", "lesson-02"}, map[string]string{"lesson-01": "One"}, time.Time{})
	want := "1 of 3 are done\n\nOne: not started\nTwo: done, with help\n" +
		"  Predictions: 0 right, 1 wrong. Tasks: 0 of 1 solved, and 1 more by the button.\nMine: 1 of 3 pages\n"
	if !strings.Contains(summary, want) {
		t.Error(summary)
	}
}

func TestAFileThatDoesNotReadIsNeverReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress.json")
	for text, cause := range map[string]string{
		`{"lessons": {"a`: "damaged", `{"lessons": null}`: "damaged", `{"version": 2}`: "newer", `{"lessons": [], "version": 2}`: "newer",
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		err := Save(path, Book{"a": {}})
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), cause) || string(kept) != text {
			t.Errorf("%s: %v, and it is now %s", text, err, kept)
		}
	}
}

func TestTheFileOfRelease2b3393aOpensWhole(t *testing.T) {
	want := Book{
		"lesson-01": {Title: "One", PageCount: 3, TaskCount: 2, Pages: map[int]Page{
			1: {Prediction: Right}, 2: {Prediction: Wrong, Task: Solved}, 3: {Task: ByButton},
		}},
		"mine": {Title: "Mine", PageCount: 2, Pages: map[int]Page{1: {}}},
	}
	if got, err := Load("testdata/2b3393a.json"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}
