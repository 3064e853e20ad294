package pictures

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// pageWidth is the layout width of a lesson page's picture, in px. It is narrow, so that the text can be read on a phone.
const pageWidth = 440

const (
	pageSceneHeight = 124
	diagramHeight   = 130
	// usualPageLength is how long the animation plays if the lesson's page sets no length.
	usualPageLength = 2 * time.Second
	// longestPage limits the work for a page that asks for a long run.
	longestPage = 10 * time.Second
	// mostPagePictures keeps a page's animation to a few hundred kB.
	mostPagePictures = 150
	// A run with over mostPagePictures frames is sampled, with at least sampleInterval between pictures.
	sampleInterval = 40 * time.Millisecond
	// lastPictureHold is how long the result stays before the animation starts again, in gifUnits.
	lastPictureHold = 150
)

// Page is a lesson's page that is ready to be drawn. Its run cannot go back in time, so call Moving before Still.
type Page struct {
	show     *Show
	length   time.Duration
	playback float64
	stops    bool
}

// OfPage prepares to draw the panels that a lesson's page asks for, from the start of its run until its answer is due.
// setup must hold that page's settings. The handout draws its pages in this way. So does "export", for a page that
// shows race, ledge, leap, refreshes, screen or press, and it prints the GIF's speed that Moving returns.
func OfPage(ctx context.Context, setup lanes.Setup, page *presets.Page, o Options) (*Page, error) {
	p := &Page{length: o.Length, playback: cmp.Or(page.Playback, 1)}
	if p.length == 0 {
		p.length = min(cmp.Or(page.AnswerAfter, time.Duration(p.playback*float64(usualPageLength))), longestPage)
		p.stops = page.Stops
	}
	s, err := ofSetup(setup, Options{Width: o.Width, Light: o.Light, Length: p.length}, pageWidth, pageSceneHeight)
	if err != nil {
		return nil, err
	}
	s.panels = slides.Shown(page)
	if s.whole, err = OfSetup(setup, Options{Length: p.length}); err != nil {
		return nil, err
	}
	s.whole.span = allFrames
	s.whole.advance(ctx, p.length)
	// A page that shows only code or figures still needs a picture.
	if s.layoutPage(func(*loopcore.Canvas, float64) {}) == 0 {
		s.panels = []string{"scene"}
	}
	p.show = s
	return p, nil
}

// Moving returns a GIF, and a sentence that gives its playback speed. Both are empty if the run has too few frames to animate.
func (p *Page) Moving(ctx context.Context) (gif []byte, speed string, err error) {
	times, err := p.show.times(ctx)
	if err != nil {
		return nil, "", err
	}
	plan, moves := pageSchedule(times, p.length, p.playback)
	if !moves {
		return nil, "", nil
	}
	var moving bytes.Buffer
	if err := p.show.play(ctx, &moving, plan, ""); err != nil {
		return nil, "", err
	}
	speed = "It plays at " + readable.Rounded(plan.speed, 2) + " times its real speed."
	if plan.speed == 1 {
		speed = "It plays at its real speed."
	}
	if plan.rounded > 0 {
		speed += " It does not show every frame."
	}
	return moving.Bytes(), speed, nil
}

// Still returns a PNG of the end of the run.
func (p *Page) Still(ctx context.Context) ([]byte, error) {
	// Some pages stop their run by themselves. Such a run is played to its end, so that the picture has the counts that the page's
	// text quotes.
	if p.stops {
		p.show.end = lanes.PageLength
		p.show.whole.advance(ctx, p.show.end)
	}
	var still bytes.Buffer
	err := p.show.Write(ctx, &still)
	return still.Bytes(), err
}

// pageSchedule plans a page's GIF. It shows every frame for its true share of the time, if there are few enough frames. Otherwise
// it samples the run at a fixed interval.
func pageSchedule(lanes [][]time.Duration, length time.Duration, playback float64) (schedule, bool) {
	plan, ok := newSchedule(lanes)
	if !ok {
		return plan, false
	}
	if len(plan.times) > mostPagePictures || plan.rounded > 0 {
		every := max(sampleInterval, (length/mostPagePictures/gifUnit+1)*gifUnit)
		plan = schedule{speed: 1, rounded: every}
		for t := time.Duration(0); t <= length; t += every {
			plan.times = append(plan.times, t)
			plan.delays = append(plan.delays, int(every/gifUnit))
		}
	}
	slower := max(math.Round(plan.speed/playback), 1)
	plan.speed /= slower
	for i := range plan.delays {
		plan.delays[i] = min(plan.delays[i]*int(slower), math.MaxUint16)
	}
	plan.delays[len(plan.delays)-1] = lastPictureHold
	return plan, true
}

// layoutPage is like layout, but draws only the panels that a lesson's page asks for.
func (s *Show) layoutPage(place func(c *loopcore.Canvas, top float64)) (top float64) {
	part := func(height float64, draw func(*loopcore.Canvas)) {
		c := &loopcore.Canvas{Width: pageWidth, Height: height}
		draw(c)
		place(c, top)
		top += height
	}
	has := func(name string) bool { return slices.Contains(s.panels, name) }
	for _, lane := range s.lanes {
		if has("scene") && len(s.lanes) > 1 {
			part(heading, func(c *loopcore.Canvas) { c.Text(6, 4, lane.Title, loopcore.Ink) })
		}
		if has("scene") {
			part(pageSceneHeight, func(c *loopcore.Canvas) { c.Shapes = lane.Canvas.Shapes })
		}
		if now, ok := lane.Now(); has("strip") {
			part(chart.StripRow+4, func(c *loopcore.Canvas) {
				if ok {
					chart.Strip(c, &lane.History, now)
				}
			})
		}
	}
	for _, picture := range slides.PicturesIn(s.panels) {
		part(picture.Height(len(s.lanes)), func(c *loopcore.Canvas) { picture.Draw(c, s.lanes) })
	}
	if has("diagram") {
		part(diagramHeight, func(c *loopcore.Canvas) { slides.Diagram(c, s.lanes[0]) })
	}
	if has("graph") {
		part(graphHeight, s.whole.graphs().FrameTimes)
	}
	if has("updates") {
		part(smallGraph, s.whole.graphs().Updates)
	}
	if has("graph") || has("updates") {
		part(heading, s.whole.graphs().Axis)
	}
	return top
}
