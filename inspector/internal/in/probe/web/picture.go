package web

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// takePicture takes one frame of a screencast. Unlike a screenshot, that is made
// small by the browser's compositor, and does not lay the page out again.
func takePicture(tab context.Context, wait time.Duration) (jpeg []byte, ok bool) {
	ctx, cancel := context.WithTimeout(tab, wait)
	defer cancel()
	frames := chromedp.Events(ctx, page.ScreencastFrame)
	err := call(ctx, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(pictureQuality)),
		MaxWidth: source.PictureSize, MaxHeight: source.PictureSize,
	})
	if err != nil {
		return nil, false
	}
	defer func() { _ = call(tab, page.StopScreencast, cdp.Empty{}) }()
	for frame, err := range frames {
		return frame.Data, err == nil
	}
	return nil, false
}
