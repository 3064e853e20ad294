package web

import (
	"context"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// film plays the watched part of the run, and takes a screenshot at each of the plan's StillTimes. The browser
// takes the screenshots, so they work for any kind of game, and include elements on top of the canvas.
func (r *run) film() (stills []probe.Still, err error) {
	stage, err := ask[page.Viewport](r, "findStage")
	if err != nil {
		return nil, err
	}
	stage.Scale = min(probe.StillSize/max(stage.Width, stage.Height, 1), 1)
	changedAt := r.now
	for _, at := range r.plan.StillTimes() {
		if err := r.playUntil(changedAt + at); err != nil || r.cutShort {
			return stills, err
		}
		still, err := r.takeStill(stage)
		if err != nil {
			return stills, err
		}
		stills = append(stills, still)
	}
	return stills, nil
}

func (r *run) takeStill(stage page.Viewport) (probe.Still, error) {
	randomState, err := ask[int32](r, "randomState")
	if err != nil {
		return probe.Still{}, err
	}
	shot, err := withHangTimeout(r, func(ctx context.Context) (page.CaptureScreenshotResult, error) {
		return chromedp.Call(ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(probe.StillQuality)), Clip: &stage,
		})
	})
	return probe.Still{JPEG: shot.Data, RandomState: &randomState}, err
}
