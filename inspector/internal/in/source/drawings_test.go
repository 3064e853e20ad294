package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/loopcore"
)

type noObserver struct{}

func (noObserver) StartRun(string)      {}
func (noObserver) Add(*loopcore.Report) {}
func (noObserver) CutOff()              {}

// connectedGame has no server, so a test hands its inbox the messages.
func connectedGame() *Attached {
	game := &Attached{inbox: newInbox(noObserver{})}
	game.inbox.connected("game", loopcore.Status{})
	return game
}

// playedFrames fills the meter's window twice at 60 fps.
const playedFrames = 40

func (s *Attached) playFrames(interval time.Duration, slow float64) {
	for index := int64(1); index <= playedFrames; index++ {
		frame := loopcore.Frame{Index: index, Time: time.Duration(index) * interval, Interval: interval, Slow: slow, Flags: loopcore.OwnLoop}
		s.inbox.frame(&loopcore.Report{Frame: frame})
	}
	s.inbox.disconnected()
	s.Poll()
}

// movingMessage draws a number that moves by a step in two frames of every three.
func movingMessage(start, step float64) []byte {
	var samples []motion.Sample
	for frame := int64(1); frame <= playedFrames; frame++ {
		samples = append(samples, motion.Sample{Frame: frame, IDs: []int64{1}, Values: []float64{start + step*float64(frame*2/3)}})
	}
	data, _ := json.Marshal(map[string]any{"samples": samples, "names": map[int]string{1: "game.js:7"}})
	return data
}

func pictureMessage(t testing.TB, width int) []byte {
	var picture bytes.Buffer
	if err := jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 8)), nil); err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(map[string]any{"image": picture.Bytes()})
	return data
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// FuzzDrawn follows what a live probe says that it drew, as far as the judder, the combs and the picture.
func FuzzDrawn(f *testing.F) {
	const usualInterval = uint32(time.Second / 60)
	f.Add(movingMessage(0, 2.5), usualInterval, 1.0)
	f.Add(movingMessage(1e308, 1e306), usualInterval, 4.0)
	f.Add(movingMessage(0, 5e-324), uint32(1), 0.1)
	f.Add([]byte(`{"samples":[{"frame":1,"ids":[1,1,2],"values":[3]},{}],"names":{"1":"\u001b[2J"}}`), uint32(0), 0.0)
	f.Add(pictureMessage(f, 16), usualInterval, 1.0)
	f.Fuzz(func(t *testing.T, data []byte, intervalNS uint32, slow float64) {
		if (&loopcore.Report{Frame: loopcore.Frame{Index: 1, Slow: slow}}).Check() != nil {
			t.Skip("the protocol refuses this slow factor")
		}
		game := connectedGame()
		for messageType, field := range map[string]string{"drawn": "samples", "picture": "image"} {
			if err := game.inbox.other(messageType, data); err != nil && !strings.HasPrefix(err.Error(), field) {
				t.Fatalf("%q does not name the field", err)
			}
		}
		interval := time.Duration(intervalNS)
		game.playFrames(interval, slow)

		lane := &game.lane
		if _, end := lane.History.Bounds(); end != playedFrames {
			t.Fatalf("%d frames were passed on", end)
		}
		for at := range int64(playedFrames) {
			r := lane.History.Report(at)
			moves, _ := motion.MovesIn(&r)
			// Judder is a part of the time that the frames around it took.
			if r.Judder.Abs() > 2*playedFrames*interval || !isFinite(moves) || moves < 0 || r.Check() != nil {
				t.Fatalf("frame %d has judder of %v, and %v moves a second: %v", r.Index, r.Judder, moves, r.Check())
			}
		}
		for _, comb := range lane.Combs(playedFrames - 1) {
			for _, place := range comb.Places {
				if !isFinite(place) || strings.ContainsAny(comb.Name, "\x1b\n") {
					t.Fatalf("a comb is %+v", comb)
				}
			}
		}
		if picture := lane.PictureAt(playedFrames - 1); picture != nil && gamepicture.Check(picture) != nil {
			t.Fatalf("a picture was kept, though %v", gamepicture.Check(picture))
		}
	})
}

func TestNumbersThatOverflowGiveNoJudder(t *testing.T) {
	game := connectedGame()
	if err := game.inbox.other("drawn", movingMessage(1e308, 1e306)); err != nil {
		t.Fatal(err)
	}
	game.playFrames(time.Second/60, 1)
	r := game.lane.History.Report(playedFrames / 2)
	if moves, _ := motion.MovesIn(&r); r.Judder != 0 || moves != 0 {
		t.Errorf("the judder is %v, with %v moves a second", r.Judder, moves)
	}
}

func TestTooManySamplesAreRefused(t *testing.T) {
	message := func(count int) []byte {
		return fmt.Appendf(nil, `{"samples":[%s{}]}`, strings.Repeat("{},", count-1))
	}
	game := connectedGame()
	if err := game.inbox.other("drawn", message(mostSamples)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := game.inbox.other("drawn", message(mostSamples+1)); err == nil || err.Error() != "samples is over the limit of 32768 items" {
		t.Errorf("over the limit: %v", err)
	}
}

func TestAPictureOverALimitIsIgnoredAndTheUserIsToldOnce(t *testing.T) {
	game := connectedGame()
	for _, width := range []int{16, gamepicture.LongestSide + 1, gamepicture.LongestSide + 2} {
		if err := game.inbox.other("picture", pictureMessage(t, width)); err != nil {
			t.Fatal(err)
		}
	}
	notices := game.Poll()
	if len(notices) != 1 || !strings.Contains(notices[0].Text, "1601 by 8 px, over the limit of 1600 px") || game.lane.Pictures != 1 {
		t.Errorf("%d pictures were kept, with the notices %+v", game.lane.Pictures, notices)
	}
}
