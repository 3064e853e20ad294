package report

import (
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
)

const (
	// mostPairBytes is 1.5 MB as text, which leaves the page of one game under 2 MB.
	mostPairBytes = 1100 << 10
	// mostTitleLetters fit across the narrowest GIF.
	mostTitleLetters = 100
)

// GIFOfCheck writes the Pair of a check, under its game and its verdict, so that it can stand alone in a bug report.
func GIFOfCheck(ctx context.Context, w io.Writer, r summary.Check) error {
	title := safe(gameName(r.Game), mostTitleLetters/2) + ": " + r.Headline()
	animation, err := pictures.GIFOfPair(ctx, r.Pair, title, pictures.MostGIFBytes)
	if err == nil {
		_, err = w.Write(animation)
	}
	return err
}

// pairOf has both displays in one GIF, so that they play together with no script. It is nil for a check with no Pair.
func pairOf(r summary.Check) []picture {
	if r.Pair == nil {
		return nil
	}
	animation, err := pictures.GIFOfPair(context.Background(), r.Pair, "", mostPairBytes)
	if err != nil {
		return nil
	}
	return []picture{{
		Source:  template.URL("data:image/gif;base64," + base64.StdEncoding.EncodeToString(animation)),
		Caption: fmt.Sprintf("Both are played alike until %s s, and from then at 60 Hz and at %g Hz.", readable.Rounded(r.Pair.Start.Seconds(), 1), r.Pair.Rate),
	}}
}
