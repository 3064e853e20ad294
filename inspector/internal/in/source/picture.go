package source

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/loopcore"
)

// These limit the cost of a game's screenshots. With loopcore.MaxPicture, they use at most 256 KiB a second.
const (
	PictureSize     = 400 // This is the longer side, in pixels.
	PictureInterval = 250 * time.Millisecond
)

// pictureReach is how many frames to search for a picture. It is one second at 1000 fps.
const pictureReach = 1000

// PictureAt returns the latest JPEG of the game at the end of a frame. If there is none, it returns a JPEG from just
// after the frame, or nil.
func (l *Lane) PictureAt(position int64) []byte {
	first, end := l.History.Bounds()
	showsNewest := position >= end-1
	if l.Status.Rewound {
		// A page that has gone back may be running new code. So show its new picture, not the recorded picture.
		now, _ := l.Now()
		showsNewest = position == now && !l.isReplaying
	}
	if showsNewest && l.newestPicture != nil {
		return l.newestPicture
	}
	// A picture is recorded with the frame after it, so start the search one frame later.
	for at := min(position+1, end-1); at >= max(first, position-pictureReach); at-- {
		if picture := l.History.Report(at).Picture; len(picture) > 0 {
			return picture
		}
	}
	// A recording opens at its first frame, and its first picture comes slightly later. So search forwards too.
	var ahead time.Duration
	for at := max(position+1, first); at < min(end, position+pictureReach) && ahead < 2*PictureInterval; at++ {
		r := l.History.Report(at)
		if len(r.Picture) > 0 {
			return r.Picture
		}
		ahead += r.Interval
	}
	return nil
}

// readPicture handles the protocol's "picture" message; see showPicture. It returns an error only if the image is not a
// base64 string.
func (b *inbox) readPicture(data []byte) error {
	var m struct {
		Image []byte `json:"image"`
	}
	if json.Unmarshal(data, &m) != nil {
		return errors.New("image must be a JPEG in base64")
	}
	b.showPicture(m.Image)
	return nil
}

// showPicture makes a picture visible at once, and saves it to be recorded with the next frame. A picture that is not a
// JPEG, or is too large, is ignored with a warning.
func (b *inbox) showPicture(jpeg []byte) {
	if len(jpeg) == 0 {
		return
	}
	if err := gamepicture.Check(jpeg); err != nil {
		b.ignorePicture(err)
		return
	}
	b.locked(func() {
		b.gameState.picture = jpeg
		b.gameState.pictures++
		b.unrecordedPicture = jpeg
	})
}

// ignorePicture warns the user only once per run, because the next pictures probably have the same fault.
func (b *inbox) ignorePicture(why error) {
	b.locked(func() {
		if !b.warnedOfBadPicture {
			b.warnedOfBadPicture = true
			b.tell(Notice{Text: "Warning: a picture of the game was ignored: " + why.Error() + "."})
		}
	})
}

// wantPicture asks the launcher for a screenshot, unless an earlier request is still waiting.
func (b *inbox) wantPicture() {
	b.lastPictureRequest = time.Now()
	select {
	case b.pictureWanted <- struct{}{}:
	default:
	}
}

// addPicture attaches the latest unrecorded picture to a frame. It asks for a new picture every PictureInterval.
func (b *inbox) addPicture(r *loopcore.Report) {
	b.locked(func() {
		r.Picture = b.unrecordedPicture
		b.unrecordedPicture = nil
	})
	if time.Since(b.lastPictureRequest) >= PictureInterval {
		b.wantPicture()
	}
}
