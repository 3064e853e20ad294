package check

import (
	"context"
	"errors"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// camera takes the picture of what was judged.
type camera struct {
	playCheck *playCheck
	// early waits for the picture of the first stretch. That is usually the picture needed, so it is taken in the
	// background during the check.
	early func() ([]byte, error)
}

func (c *playCheck) startCamera(ctx context.Context) camera {
	cam := camera{playCheck: c}
	if c.options.WantsPicture && c.options.WatchesState {
		plan := c.checkerOf(c.stretches[0]).played()
		cam.early = inBackground(func() ([]byte, error) { return c.takePicture(ctx, plan) })
	}
	return cam
}

// pictureOf returns a JPEG of the scene at the start of the watch. It returns nil if no picture is wanted, or if none
// could be taken.
func (cam camera) pictureOf(ctx context.Context, played probe.Plan) ([]byte, error) {
	switch {
	case !cam.playCheck.options.WantsPicture:
		return nil, nil
	case cam.early != nil && played.Start == cam.playCheck.stretches[0].start:
		return cam.early()
	}
	return cam.playCheck.takePicture(ctx, played)
}

func (c *playCheck) takePicture(ctx context.Context, plan probe.Plan) ([]byte, error) {
	plan.Refresh = probe.ReferenceRate
	plan.Watch = probe.Lead
	plan.Follow = []probe.SeriesID{}
	plan.WantsPicture = true
	trace, err := c.player.Play(ctx, plan)
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return nil, nil
	}
	return trace.Picture, err
}

// wait blocks until the background picture is done, so that its run ends before the check returns.
func (cam camera) wait() {
	if cam.early != nil {
		_, _ = cam.early()
	}
}
