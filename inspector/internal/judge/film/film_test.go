package film_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
)

// screen is one frame of a made-up game.
type screen struct {
	*image.RGBA
	seconds, frames float64 // So much has passed since the displays parted.
	random          *rand.Rand
}

func (s screen) box(x, y, side float64, c color.Color) {
	draw.Draw(s, image.Rect(int(x), int(y), int(x+side), int(y+side)), image.NewUniform(c), image.Point{}, draw.Src)
}

// tiles fills the screen with squares of many colours, which are moved left by some px.
func (s screen) tiles(scrolled float64) {
	shades := rand.New(rand.NewPCG(1, 1))
	for column := range 30 {
		for row := range 12 {
			shade := shades.Uint32()
			s.box(float64(column*10)-scrolled, float64(row*10), 10, color.RGBA{R: uint8(shade) / 2, G: uint8(shade>>8) / 2, B: uint8(shade>>16) / 2, A: 255})
		}
	}
}

// madeUpGame shows at each moment the last frame that its display has had.
type madeUpGame struct {
	draw       func(screen)
	usesChance bool
	runs       atomic.Int32
}

func (g *madeUpGame) Play(_ context.Context, plan probe.Plan) (trace probe.Trace, err error) {
	g.runs.Add(1)
	for _, at := range plan.StillTimes()[:stillsInFilm] {
		frames := math.Floor(at.Seconds() * plan.Refresh)
		var state int32
		if g.usesChance {
			state = int32(frames)
		}
		if plan.Reseed {
			state += 1e6
		}
		s := screen{image.NewRGBA(image.Rect(0, 0, 200, 120)), frames / plan.Refresh, frames, rand.New(rand.NewPCG(uint64(state), 0))}
		s.box(0, 0, 200, color.RGBA{B: 90, A: 255})
		g.draw(s)
		var still bytes.Buffer
		if err := jpeg.Encode(&still, s, &jpeg.Options{Quality: probe.StillQuality}); err != nil {
			return trace, err
		}
		trace.Film = append(trace.Film, probe.Still{JPEG: still.Bytes(), RandomState: &state})
	}
	return trace, nil
}

func shoot(t *testing.T, game *madeUpGame, rate float64) *film.Pair {
	t.Helper()
	pair, err := film.Shoot(t.Context(), game, film.Shot{Rate: rate, WantsMarks: true}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

// wantThingAt asks for one mark, which has little in it but a square, 20 px from the top.
func wantThingAt(t *testing.T, side film.Side, x, size int) {
	t.Helper()
	square := image.Rect(x, 20, x+size, 20+size)
	if len(side.Marks) != 1 || !side.Marks[0].IsThing || !square.In(side.Marks[0].Box) || !side.Marks[0].Box.In(square.Inset(-6)) {
		t.Errorf("the thing is at %v, and the marks are %+v", square, side.Marks)
	}
}

// A short film keeps the tests quick. Its moment at a third of a second has had 20 frames at 60 Hz, and 48 at 144 Hz.
const stillsInFilm, afterAThird = 16, probe.FilmRate / 3

func TestOnlyTheFaultyThingIsMarked(t *testing.T) {
	for name, background := range map[string]func(screen){
		"plain": func(screen) {},
		"tiled": func(s screen) { s.tiles(0) },
	} {
		t.Run(name, func(t *testing.T) {
			game := &madeUpGame{draw: func(s screen) {
				background(s)
				s.box(10+160*s.seconds, 80, 12, color.White)
				s.box(10+1.5*s.frames, 20, 12, color.White)
			}}
			moment := shoot(t, game, 144).Moments[afterAThird]
			wantThingAt(t, moment.Reference, 40, 12)
			wantThingAt(t, moment.Other, 82, 12)
			if runs := game.runs.Load(); runs != 2 {
				t.Errorf("a game with no chance was played %d times", runs)
			}
		})
	}
}

func TestOverAScrollingBackgroundBothPlacesAreMarkedWithNoGuessAtAGhost(t *testing.T) {
	moment := shoot(t, &madeUpGame{draw: func(s screen) {
		s.tiles(120 * s.seconds)
		s.box(10+1.5*s.frames, 20, 12, color.White)
	}}, 144).Moments[afterAThird]
	marks := moment.Other.Marks
	if len(marks) != 2 || moment.HasGhost() {
		t.Fatalf("the marks are %+v and %+v", moment.Reference.Marks, marks)
	}
	for _, middle := range []image.Point{{46, 26}, {88, 26}} {
		if !middle.In(marks[0].Box) && !middle.In(marks[1].Box) {
			t.Errorf("%v is in none of %+v", middle, marks)
		}
	}
}

func TestAPlainThingThatOverlapsItsGhostIsMarkedWhole(t *testing.T) {
	moment := shoot(t, &madeUpGame{draw: func(s screen) { s.box(20+s.frames/2, 20, 40, color.White) }}, 144).Moments[afterAThird]
	wantThingAt(t, moment.Reference, 30, 40)
	wantThingAt(t, moment.Other, 44, 40)
}

func hasMarks(m film.Moment) bool { return len(m.Reference.Marks)+len(m.Other.Marks) > 0 }

func TestFramesThatFallAtOtherTimesAreNoDifference(t *testing.T) {
	game := &madeUpGame{draw: func(s screen) { s.box(math.Mod(190*s.seconds, 190), 50, 3, color.White) }}
	for _, rate := range []float64{75, 144} {
		if pair := shoot(t, game, rate); slices.ContainsFunc(pair.Moments, hasMarks) {
			t.Errorf("at %g Hz, a correct bullet is marked", rate)
		}
	}
}

func TestChanceIsNotMarked(t *testing.T) {
	pair := shoot(t, &madeUpGame{usesChance: true, draw: func(s screen) {
		s.box(190*s.random.Float64(), 60+50*s.random.Float64(), 8, color.White)
		s.box(10+1.5*s.frames, 20, 12, color.White)
	}}, 144)
	wantThingAt(t, pair.Moments[afterAThird].Other, 82, 12)
	if !strings.Contains(pair.Caption(), "Random") {
		t.Errorf("it says %q", pair.Caption())
	}
}

func TestNothingIsMarkedWhenAllDiffers(t *testing.T) {
	for name, paint := range map[string]func(screen){
		"the view scrolls": func(s screen) { s.tiles(s.frames) },
		"the scene changes": func(s screen) {
			if s.frames > 30 {
				s.box(0, 0, 200, color.White)
			}
		},
	} {
		pair := shoot(t, &madeUpGame{draw: paint}, 144)
		if m := pair.Moments[afterAThird]; hasMarks(m) || !strings.HasPrefix(pair.CaptionAt(afterAThird), "Too much differs") {
			t.Errorf("when %s, it marks %v, and says %q", name, m.Other.Marks, pair.CaptionAt(afterAThird))
		}
	}
}
