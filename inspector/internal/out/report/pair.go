package report

import (
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
)

const (
	// mostPairBytes limits the GIF inside a page. It becomes 1.5 MB in base64, which keeps the page of one game under 2 MB.
	mostPairBytes = 1100 << 10
	// mostTitleLetters fit across the narrowest GIF.
	mostTitleLetters = 100
)

// GIFOfCheck writes a check's animation of two displays. The GIF has the game's name and verdict as its title, so it makes sense
// alone in a bug report.
func GIFOfCheck(ctx context.Context, w io.Writer, r summary.Check) error {
	title := safe(gameName(r.Game), mostTitleLetters/2) + ": " + r.Headline()
	animation, err := pictures.GIFOfPair(ctx, r.Pair, title, pictures.MostGIFBytes)
	if err == nil {
		_, err = w.Write(animation)
	}
	return err
}

// pairOf returns a check's animation of two displays, or nil if the check has none. Both displays are in one GIF, so they stay in
// sync without a script.
func pairOf(r summary.Check) []picture {
	if r.Pair == nil {
		return nil
	}
	animation, err := pictures.GIFOfPair(context.Background(), r.Pair, "", mostPairBytes)
	if err != nil {
		return nil
	}
	caption := fmt.Sprintf("The game at 60 Hz is on the left, and at %g Hz on the right.", r.Pair.Rate)
	// A shorter shared start cannot be seen.
	const leastSharedStart = 100 * time.Millisecond
	if r.Pair.Start >= leastSharedStart {
		caption += fmt.Sprintf(" For the first %s s, both ran at 60 Hz.", readable.Rounded(r.Pair.Start.Seconds(), 1))
	}
	if r.Pair.WasCompared {
		// The GIF says this too, but its text is too small to read on a phone.
		caption += " " + r.Pair.CaptionAt(r.Pair.ClearestMoment())
	}
	return []picture{{
		Source:  template.URL("data:image/gif;base64," + base64.StdEncoding.EncodeToString(animation)),
		Caption: caption,
	}}
}
