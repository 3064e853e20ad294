package web

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

// takeSharpPicture takes a JPEG as large as a film's still, or a smaller one if that has too many bytes. It returns
// nil if no picture can be taken.
func takeSharpPicture(tab context.Context, wait time.Duration) []byte {
	jpeg, _ := takePicture(tab, wait, probe.StillSize)
	if len(jpeg) > loopcore.MaxPicture {
		jpeg, _ = takePicture(tab, wait, source.PictureSize)
	}
	return jpeg
}

// takePicture takes one frame of a screencast. This is cheaper than a screenshot: the browser's compositor scales
// it down, and the page is not laid out again.
func takePicture(tab context.Context, wait time.Duration, size int64) (jpeg []byte, ok bool) {
	ctx, cancel := context.WithTimeout(tab, wait)
	defer cancel()
	frames := chromedp.Events(ctx, page.ScreencastFrame)
	err := call(ctx, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(pictureQuality)),
		MaxWidth: size, MaxHeight: size,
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
