package source

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/loopcore"
)

// The budget for a game's pictures. With loopcore.MaxPicture, they cost at most 256 KiB a second.
const (
	PictureSize     = 400 // This is the longer side, in pixels.
	PictureInterval = 250 * time.Millisecond
)

// pictureReach is how many frames back a picture still shows the game: a second's worth at 1000 fps.
const pictureReach = 1000

// PictureAt returns the last JPEG of the game as of a frame's end, or else one
// from just after it, or nil.
func (l *Lane) PictureAt(position int64) []byte {
	first, end := l.History.Bounds()
	showsNewest := position >= end-1
	if l.Status.Rewound {
		// A page that has gone back may have new code, so its own picture is shown.
		now, _ := l.Now()
		showsNewest = position == now && !l.isOnItsWayBack
	}
	if showsNewest && l.newestPicture != nil {
		return l.newestPicture
	}
	// A frame carries the picture from just before it.
	for at := min(position+1, end-1); at >= max(first, position-pictureReach); at-- {
		if picture := l.History.Report(at).Picture; len(picture) > 0 {
			return picture
		}
	}
	// A recording opens at its first frame, which comes a moment before its first picture.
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

func (b *inbox) showPicture(jpeg []byte) {
	if len(jpeg) == 0 {
		return
	}
	if err := gamepicture.Check(jpeg); err != nil {
		b.ignorePicture(err)
		return
	}
	b.locked(func() {
		b.heard.picture = jpeg
		b.heard.pictures++
		b.unrecordedPicture = jpeg
	})
}

// ignorePicture tells why only once in a run, as the next pictures are likely to be the same.
func (b *inbox) ignorePicture(why error) {
	b.locked(func() {
		if !b.toldOfBadPicture {
			b.toldOfBadPicture = true
			b.tell(Notice{Text: "Warning: a picture of the game was ignored: " + why.Error() + "."})
		}
	})
}

// wantPicture asks the launcher for one, unless it is busy with the last.
func (b *inbox) wantPicture() {
	b.lastPictureWish = time.Now()
	select {
	case b.pictureWanted <- struct{}{}:
	default:
	}
}

// addPicture gives a frame the picture that came before it, and asks for the next.
func (b *inbox) addPicture(r *loopcore.Report) {
	b.locked(func() {
		r.Picture = b.unrecordedPicture
		b.unrecordedPicture = nil
	})
	if time.Since(b.lastPictureWish) >= PictureInterval {
		b.wantPicture()
	}
}
