package check

import (
	"context"
	"errors"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// camera takes the picture of what was judged.
type camera struct {
	course *course
	// early is the picture of the first stretch, which is most often the one that is wanted. It is taken while a core is idle.
	early func() ([]byte, error)
}

func (c *course) startCamera(ctx context.Context) camera {
	cam := camera{course: c}
	if c.options.WantsPicture && c.options.WatchesState {
		plan := c.checkerOf(c.stretches[0]).played()
		cam.early = inBackground(func() ([]byte, error) { return c.takePicture(ctx, plan) })
	}
	return cam
}

// pictureOf shows the scene as a watch begins. It returns nil if none is wanted, or the game allows none.
func (cam camera) pictureOf(ctx context.Context, played probe.Plan) ([]byte, error) {
	switch {
	case !cam.course.options.WantsPicture:
		return nil, nil
	case cam.early != nil && played.Start == cam.course.stretches[0].start:
		return cam.early()
	}
	return cam.course.takePicture(ctx, played)
}

func (c *course) takePicture(ctx context.Context, plan probe.Plan) ([]byte, error) {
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

// wait keeps the early run from outlasting the check.
func (cam camera) wait() {
	if cam.early != nil {
		_, _ = cam.early()
	}
}
