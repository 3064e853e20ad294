package findings

import (
	"fmt"
	"path"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file writes the part of a finding's title that says where the problem shows.

// longestName limits a zone's or function's name in a title, in characters, so that the title fits a few lines of a
// card.
const longestName = 60

func atLastFrame(_ *stretch, f *Finding) string { return fmt.Sprint(" at frame ", f.Last) }

func fromFirstFrame(_ *stretch, f *Finding) string { return fmt.Sprint(", from frame ", f.First) }

func atFrameRate(s *stretch, _ *Finding) string { return fmt.Sprintf(" at %.0f fps", s.fps()) }

// withStepRate is empty if the game has no fixed step, or does not report it.
func withStepRate(s *stretch, _ *Finding) string {
	if s.step == 0 || s.hasVariableStep() {
		return ""
	}
	return fmt.Sprintf(" with %s Hz steps", readable.Rounded(1/s.step, 2))
}

func withBothRates(s *stretch, f *Finding) string { return withStepRate(s, f) + atFrameRate(s, f) }

// stallsTitle reads as "9 stalls of up to 316 ms in rebuild_navmesh, game.c:10".
func (g group) stallsTitle(f Finding, worst stall) string {
	title := fmt.Sprintf("%d stalls of up to %.0f ms", len(g.stalls), worst.MS)
	when := fmt.Sprintf(", the worst at %.1f s", worst.TimeS)
	if len(g.stalls) == 1 {
		title = fmt.Sprintf("1 stall of %.0f ms", worst.MS)
		when = fmt.Sprintf(" at %.1f s", worst.TimeS)
	}
	if g.periodS > 0 {
		when = fmt.Sprintf(", every %s s", readable.Rounded(g.periodS, 2))
	}
	switch {
	case f.kind == kindGarbage || f.Spent == string(stacks.Garbage):
		return title + " in garbage collection"
	case g.culprit == onMachine:
		return title + ", while the machine was busy"
	case f.Function != nil && f.Function.Line > 0:
		return fmt.Sprintf("%s in %s, %s:%d", title, readable.Shortened(f.Where, longestName), path.Base(f.Function.File), f.Function.Line)
	case f.Function != nil || g.culprit == inZone:
		return title + " in " + readable.Shortened(f.Where, longestName)
	case g.sampled != nil:
		return title + ", " + f.Where
	}
	return title + placeOfCulprit[g.culprit] + when
}

var placeOfCulprit = map[culprit]string{
	inUpdates:       " in updates",
	inRendering:     " in rendering",
	onCPU:           " on the CPU",
	onGPU:           " on the GPU",
	onDisplay:       " on the way to the display",
	outsideTheLoop:  " outside the game loop",
	severalCulprits: " with other causes",
}

// makeTitlesUnique makes the titles unique. If an earlier finding has the same title, it appends the frame number of the
// first stall. Only findings about stalls can share a title, because every other kind is reported once.
func makeTitlesUnique(found []Finding) {
	for i := range found {
		f := &found[i]
		if slices.ContainsFunc(found[:i], func(earlier Finding) bool { return earlier.Title == f.Title }) {
			f.Title += fmt.Sprint(", from frame ", f.Stalls[0].Frame)
		}
	}
}
