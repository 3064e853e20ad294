package window

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

const fileBarHeight = 42

// fileBar says what kind of file is on view, and offers what can be done with it.
type fileBar struct {
	run      *session.Run
	files    *session.Files
	settings *session.Settings
}

func (b *fileBar) applies() bool { return b.files.Shown() != nil && b.files.Comparison() == nil }

func (b *fileBar) draw(r ui.Rect) {
	about, file := b.run.About(), b.files.Shown()
	r = r.Inset(ui.Pad, 0).Centered(ui.ControlHeight)
	asClock := ui.Button{Label: "Run a loop on these frames", Name: "Try a loop on it", Hint: "Run a loop on these frame times, and try settings on them"}
	if about.TimesOnly {
		asClock.Hint = "A capture holds no update counts, so a clean one can still hide judder. " + asClock.Hint
	}
	if asClock.DrawIn(r.CutRight(asClock.Width())) {
		b.settings.PlayAsClock()
		return
	}
	r.CutRight(ui.Pad)
	switch {
	case b.run.Can().Scrub.OK():
		b.drawScrubber(r)
	case len(about.Streams) > 1:
		ui.Body.WriteIn(r.CutLeft(labelWidth), ui.Left, "Stream", ui.Muted)
		ui.Panel("streams", r, b.drawStreams)
	case file.Capture != nil && about.Stream.Application == "":
		ui.Body.WriteIn(r, ui.Left, readable.Count(about.Stream.Len(), "frame")+", in the "+file.Capture.Format+" format", ui.Muted)
	case file.Capture != nil:
		ui.Body.WriteIn(r, ui.Left, b.run.Lane().Title+", in the "+file.Capture.Format+" format", ui.Muted)
	}
}

func (b *fileBar) drawStreams() {
	about := b.run.About()
	i, picked := ui.Dropdown("stream", about.Stream.String(), "One application, process and swap chain", func() (options []widgets.Option) {
		for _, stream := range about.Streams {
			options = append(options, widgets.Option{Label: stream.String()})
		}
		return options
	})
	if picked {
		b.files.ChooseStream(about.Streams[i])
	}
}

func (b *fileBar) drawScrubber(r ui.Rect) {
	lane := b.run.Lane()
	first, end := lane.History.Bounds()
	now, _ := lane.Now()
	length := fmt.Sprintf("%.1f s", lane.History.Frame(end-1).Time.Seconds())
	clock := r.CutLeft(ui.Small.Width(length+" of "+length) + ui.Pad)
	ui.Small.WriteIn(clock, ui.Left, fmt.Sprintf("%.1f s of %s", lane.History.Frame(now).Time.Seconds(), length), ui.Muted)
	last := float64(max(end-first-1, 1))
	if share, dragged := ui.Scrubber("scrub", r, float64(now-first)/last); dragged {
		b.run.Source().Visit(0, min(first+int64(math.Round(share*last)), end-1))
	}
	widgets.Hint("Drag to move through the recording")
}
