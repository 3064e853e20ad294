package recording_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

func frameWithPicture(index int64, picture string) *loopcore.Report {
	const interval = 20 * time.Millisecond
	frame := loopcore.Frame{Index: index, Time: time.Duration(index) * interval, Interval: interval, Slow: 1}
	return &loopcore.Report{Frame: frame, Picture: []byte(picture)}
}

// recordPictures writes a frame for each picture. An empty one is a frame with none.
func recordPictures(t *testing.T, pictures []string) []byte {
	t.Helper()
	var file bytes.Buffer
	w := recording.NewWriter(&file, "page")
	for i, picture := range pictures {
		w.Add(frameWithPicture(int64(i+1), picture))
	}
	must(t, w.Close())
	return file.Bytes()
}

func readPictures(t *testing.T, file []byte) (pictures []string, damage string) {
	t.Helper()
	rec, err := recording.Read(bytes.NewReader(file))
	must(t, err)
	pictures = []string{}
	must(t, rec.Each(func(r *loopcore.Report) error {
		pictures = append(pictures, string(r.Picture))
		return nil
	}))
	return pictures, rec.Damage
}

func TestEachPictureIsReadBackWithItsOwnFrame(t *testing.T) {
	want := []string{"first", "", "", strings.Repeat("x", loopcore.MaxPicture), "next", "", "last"}
	got, damage := readPictures(t, recordPictures(t, want))
	if diff := cmp.Diff(want, got); diff != "" || damage != "" {
		t.Error(diff, damage)
	}
}

func TestAFileWithPicturesOpensWhereverItIsCut(t *testing.T) {
	want := []string{"", "first", "", "second", ""}
	file := recordPictures(t, want)
	for length := 1; length < len(file); length++ {
		got, damage := readPictures(t, file[:length])
		if diff := cmp.Diff(want[:len(got)], got); diff != "" || damage == "" {
			t.Fatalf("cut to %d bytes, its damage is %q\n%s", length, damage, diff)
		}
	}
}

func TestAPictureThatIsTooLargeIsRefusedAndTheFramesBeforeItStay(t *testing.T) {
	var file bytes.Buffer
	w := recording.NewWriter(&file, "page")
	w.Add(frameWithPicture(1, "first"))
	w.Add(frameWithPicture(2, strings.Repeat("x", loopcore.MaxPicture+1)))
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "picture") {
		t.Errorf("closing gives %v", err)
	}
	got, _ := readPictures(t, file.Bytes())
	if diff := cmp.Diff([]string{"first"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestStacksAreReadBackWithTheirOwnFrame(t *testing.T) {
	want := []string{"", "first", "second", "", "last"}
	var file bytes.Buffer
	w := recording.NewWriter(&file, "page")
	for i, stacks := range want {
		r := frameWithPicture(int64(i+1), strings.Repeat("picture", i%2))
		r.Stacks = []byte(stacks)
		w.Add(r)
	}
	must(t, w.Close())
	rec, err := recording.Read(bytes.NewReader(file.Bytes()))
	must(t, err)
	var got []string
	must(t, rec.Each(func(r *loopcore.Report) error {
		got = append(got, string(r.Stacks))
		return nil
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
