// Package pictures draws lanes, graphs and a check's two displays as PNG, animated GIF or SVG. It needs no window and no GPU.
package pictures

import (
	"cmp"
	"context"
	"errors"
	"image/png"
	"io"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// These sizes are in px. A picture is laid out at layoutWidth, and then scaled to Options.Width.
const (
	layoutWidth = 800
	heading     = loopcore.TextHeight + 6
	sceneHeight = 104
	graphHeight = 96
	smallGraph  = 58
)

// allFrames is a graph span large enough to show every frame of any history.
const allFrames = 1e12

// Options sets a picture's size, theme and length.
type Options struct {
	Width    int
	Light    bool
	Animated bool
	Length   time.Duration // This is how much of the run is shown. 0 means the default.
}

// Show holds the lanes of one picture or animation. It can advance them in time, but never go back.
type Show struct {
	Options
	lanes   []*source.Lane
	advance func(ctx context.Context, t time.Duration)
	// times returns, for each lane, the display time of every frame from start to end.
	times      func(ctx context.Context) ([][]time.Duration, error)
	start, end time.Duration
	strip      bool
	span       float64  // This is how many frames the graphs show. 0 means the default.
	panels     []string // These are the panels that a lesson's page asks for. If nil, the default layout is used.
	// whole is a finished copy of a lesson page's run, from which the graphs are drawn. Graphs that scrolled would make the GIF
	// several times as large.
	whole *Show
	close func() // It is nil if nothing needs closing.
}

// OfSetup prepares to draw a setup's lanes, on the modelled clock. An animation starts one second into the run, so that its graphs
// are not empty.
func OfSetup(setup lanes.Setup, o Options) (*Show, error) {
	return ofSetup(setup, o, layoutWidth, sceneHeight)
}

func ofSetup(setup lanes.Setup, o Options, sceneWidth, sceneHeight float64) (*Show, error) {
	setup = setup.With(loopcore.Patch{"clock": string(loopcore.Modelled)})
	specs, err := setup.Specs()
	if err != nil {
		return nil, err
	}
	s := &Show{Options: o, end: cmp.Or(o.Length, 4*time.Second), strip: lanes.MovesSteadily(specs[0].Settings)}
	if o.Animated {
		s.start = time.Second
		s.end = time.Second + cmp.Or(o.Length, 2*time.Second)
		s.span = 60
	}
	var loops []*loopcore.Loop
	for _, spec := range specs {
		loop, err := setup.Start(spec)
		if err != nil {
			return nil, err
		}
		lane := &source.Lane{Title: spec.Title, Status: loop.Status(), Canvas: &loopcore.Canvas{Width: sceneWidth, Height: sceneHeight}}
		var trail lanes.Trail
		loop.DrawTo(lane.Canvas)
		loop.Redraw()
		loop.Observe(func(r *loopcore.Report) {
			lane.History.Append(r)
			lane.Status = loop.Status()
			trail.Note(lane.Canvas)
			trail.AddGhosts(lane.Canvas)
		})
		loops = append(loops, loop)
		s.lanes = append(s.lanes, lane)
	}
	s.advance = func(ctx context.Context, t time.Duration) {
		for i, loop := range loops {
			loop.RunUntil(ctx, t)
			s.lanes[i].Status = loop.Status()
		}
	}
	s.times = func(ctx context.Context) (times [][]time.Duration, err error) {
		times = make([][]time.Duration, len(specs))
		for i, spec := range specs {
			err = errors.Join(err, setup.Model(ctx, spec, s.end, func(r *loopcore.Report) {
				if r.Display >= s.start && len(times[i]) <= maxFrames {
					times[i] = append(times[i], r.Display)
				}
			}))
		}
		return times, err
	}
	return s, nil
}

// OfFile prepares to draw a recording or a capture. A still picture shows the whole file, and an animation shows its start.
func OfFile(f *framefile.File, o Options) (*Show, error) {
	stored, err := source.Load(f, lanes.Scenes())
	if err != nil {
		return nil, err
	}
	if o.Animated && f.Recording == nil {
		return nil, errors.New("a capture has no scene to animate; write a .png, or play it with: loopscope export default --frames FILE")
	}
	stored.SetView(source.View{Width: layoutWidth, Height: sceneHeight})
	source.Settle(context.Background(), stored)
	lane := stored.Lanes()[0]
	first, end := lane.History.Bounds()
	times := lane.History.Times(first, end)
	s := &Show{Options: o, lanes: stored.Lanes(), end: cmp.Or(o.Length, loopcore.Forever), span: allFrames, strip: lane.Totals().Figures().HasJudder()}
	if o.Animated {
		s.end, s.span = cmp.Or(o.Length, 2*time.Second), 60
	}
	for len(times) > 1 && times[len(times)-1] > s.end {
		times = times[:len(times)-1]
	}
	next := 0
	s.close = stored.Close
	s.advance = func(ctx context.Context, t time.Duration) {
		if !o.Animated { // A still picture needs only the last frames, which make the trail.
			next = max(len(times)-lanes.TrailFrames, 0)
		}
		for ; next < len(times) && times[next] <= t; next++ {
			stored.Visit(0, first+int64(next))
			source.Settle(ctx, stored)
		}
	}
	s.times = func(context.Context) ([][]time.Duration, error) { return [][]time.Duration{times}, nil }
	return s, nil
}

// OfLanes prepares a still picture of all the frames in some lanes. Nothing else may use the lanes meanwhile.
func OfLanes(all []*source.Lane, o Options) *Show {
	return &Show{
		Options: o, lanes: all, span: allFrames, strip: all[0].Figures().HasJudder(),
		advance: func(context.Context, time.Duration) {},
	}
}

// layout draws each part of the picture on a canvas, and passes it to place with its y position. It returns the total height.
func (s *Show) layout(caption string, place func(c *loopcore.Canvas, top float64)) (top float64) {
	if s.panels != nil {
		return s.layoutPage(place)
	}
	part := func(height float64, draw func(*loopcore.Canvas)) {
		c := &loopcore.Canvas{Width: layoutWidth, Height: height}
		draw(c)
		place(c, top)
		top += height
	}
	for i, lane := range s.lanes {
		now, _ := lane.Now()
		part(heading, func(c *loopcore.Canvas) {
			c.Text(6, 4, s.graphs().Number(i)+lane.Title, loopcore.Ink)
			if i > 0 {
				c.Line(0, 0.5, c.Width, 0.5, 1, loopcore.Faint)
			} else {
				c.AlignedText(c.Width-6, 4, 1, caption, loopcore.Muted)
			}
		})
		if lane.Canvas != nil {
			part(sceneHeight, func(c *loopcore.Canvas) { c.Shapes = lane.Canvas.Shapes })
		}
		if s.strip {
			part(chart.StripRow+4, func(c *loopcore.Canvas) { chart.Strip(c, &lane.History, now) })
		}
	}
	part(graphHeight+6, s.graphs().FrameTimes)
	if s.strip || s.lanes[0].Canvas != nil {
		part(smallGraph, s.graphs().Updates)
	}
	part(heading, s.graphs().Axis)
	return top
}

func (s *Show) graphs() slides.Graphs { return slides.Graphs{Lanes: s.lanes, Span: s.span} }

func (s *Show) newPainter() *painter {
	theme, scale := chart.Dark(), float64(s.Width)/layoutWidth
	if s.panels != nil {
		scale = float64(s.Width) / pageWidth
	}
	if s.Light {
		theme = chart.Light()
	}
	return newPainter(s.Width, int(s.layout("", func(*loopcore.Canvas, float64) {})*scale), scale, theme)
}

// Write runs the lanes and encodes the picture.
func (s *Show) Write(ctx context.Context, w io.Writer) error {
	if s.close != nil {
		defer s.close()
	}
	if s.Animated {
		return s.animate(ctx, w)
	}
	s.advance(ctx, s.end)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p := s.newPainter()
	p.clear()
	s.layout("", p.paint)
	return png.Encode(w, p.image)
}
