package lines

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Patch is a set of cures that is yet to be proved.
type Patch struct {
	// Does says what it does, as in "It updates the game in fixed steps".
	Does string
	// Edits are those of the served scripts, and Diff is of the author's source.
	Edits []code.Edit
	Diff  string
	// IsBuilt is set if those are not the same files.
	IsBuilt bool
	// Unrounds is set if it takes a rounding out, which may change a speed at 60 Hz too.
	Unrounds bool

	changes []code.Change
}

// Patches lists the patches to try, the best first. None changes a line that is set aside.
func (r Report) Patches(aside Aside) (patches []Patch) {
	add := func(does string, changes []code.Change) {
		patch := newPatch(does, changes)
		if patch.Diff != "" && !slices.ContainsFunc(patches, func(other Patch) bool { return other.Diff == patch.Diff }) {
			patches = append(patches, patch)
		}
	}
	loops := loopsOf(r.suspects)
	// Code that was written with no frame time may rely on equal steps, as a bounce that turns a speed round does.
	suitsFixedStep := len(loops) > 0 && (r.Loop != nil || !r.analysis.followsTimeIn(loops))
	suitsFixedStep = suitsFixedStep && !slices.ContainsFunc(loops, func(l loop) bool { return slices.Contains(aside.loops, l) })
	addFixedSteps := func() {
		for choice := range mostFixedSteps {
			add("runs the game's update 60 times a second on every display, from an accumulator", r.fixedSteps(loops, choice))
		}
	}
	if suitsFixedStep && len(loops) == 1 {
		addFixedSteps()
	}
	if r.cap != nil {
		if change, ok := r.cap.ReplaceCap(); ok {
			add("puts an accumulator in place of the cap", []code.Change{change})
		}
	}
	does := "makes lines follow the frame's time"
	count := len(patches)
	add(does, r.lineCures(false, func(*Suspect) bool { return true }))
	hasRounding := slices.ContainsFunc(r.Lines, func(line Line) bool { return line.Kind == Round })
	if len(patches) > count {
		patches[count].Unrounds = hasRounding
	}
	if hasRounding {
		does += ", and keeps each rounded speed as it is at 60 Hz"
	}
	add(does, r.lineCures(true, func(*Suspect) bool { return true }))
	// A count that is no longer whole may break what reads it, as an index does.
	add(does, r.lineCures(true, func(s *Suspect) bool { return !s.IsCounter }))
	// An accumulator for each of several loops is much to add, so it comes last.
	if suitsFixedStep {
		addFixedSteps()
	}
	return patches
}

// mostFixedSteps is how many ranges of a loop are tried: all that does not draw, only what was seen to update, and all.
const mostFixedSteps = 3

// fixedSteps takes one choice of range in each loop. It returns nil unless every loop can have a fixed step.
func (r Report) fixedSteps(loops []loop, choice int) (changes []code.Change) {
	for i, l := range loops {
		ranges := r.analysis.fixedSteps(l, r.suspects)
		if len(ranges) == 0 {
			return nil
		}
		chosen := ranges[min(choice, len(ranges)-1)]
		change, ok := l.function.FixedStep(chosen.first, chosen.last, i)
		if !ok {
			return nil
		}
		changes = append(changes, change)
	}
	return changes
}

func (r Report) lineCures(keepsRounding bool, isWanted func(*Suspect) bool) (all []code.Change) {
	var needingClock []*code.Site
	var fixedSteps int
	for _, s := range r.suspects {
		if !isWanted(s) || s.site.Place().IsMinified() {
			continue
		}
		changes, needsTime := s.analysis.curesOf(s, code.OwnFrameTime, keepsRounding)
		// A count that must stay whole gets a fixed step of its own, if nothing else shares that accumulator.
		if len(changes) == 0 && s.IsCounter && slices.Max(s.usages[0].other.runs) == 1 {
			if change, ok := s.usages[0].term.CountInFixedStep(fixedSteps); ok {
				changes = []code.Change{change}
				fixedSteps++
			}
		}
		all = append(all, changes...)
		if needsTime {
			needingClock = append(needingClock, s.site)
		}
	}
	return append(all, clocksFor(needingClock)...)
}

// clocksFor gives each site a frame time. Plain scripts share one scope, so only the first that the page loads may declare it.
func clocksFor(needingClock []*code.Site) (all []code.Change) {
	slices.SortStableFunc(needingClock, func(a, b *code.Site) int { return a.Script.Order - b.Script.Order })
	firstShared := slices.IndexFunc(needingClock, (*code.Site).SharesScope)
	for i, site := range needingClock {
		if !site.SharesScope() || i == firstShared {
			all = append(all, site.FrameClock())
		}
	}
	return all
}

// curesOf also reports whether the cures use the stand-in, as the line can see no frame time of the game's.
func (a *Analysis) curesOf(s *Suspect, standIn code.FrameTime, keepsRounding bool) (changes []code.Change, needsTime bool) {
	type amount struct {
		site     *code.Site
		argument int
	}
	isCured := map[amount]bool{}
	for _, u := range s.usages {
		fault := a.amountToCure(u)
		remedy := remedyFor(u.fault, keepsRounding)
		times := a.frameTimesAt(fault.Site)
		lacksTime := len(times) == 0 && remedy == code.ByFrameTime
		if len(times) == 0 {
			times = []code.FrameTime{standIn}
		}
		if isCured[amount{fault.Site, fault.Argument}] || u.needsWholeNumbers() {
			continue
		}
		isCured[amount{fault.Site, fault.Argument}] = true
		if change, ok := fault.Cure(remedy, times); ok {
			changes = append(changes, change)
			needsTime = needsTime || lacksTime
		}
	}
	return changes, needsTime
}

func (a *Analysis) amountToCure(u *usage) code.Fault {
	fault := code.Fault{Site: a.blamed(u), Argument: u.argument, Role: u.term.Role, Vector: u.vector, Range: u.term.Range}
	fault.IsLikely = u.term.Role == code.Chance && slices.Max(u.anyTrack().After) > 0.5
	if fault.Site.Role != code.Call {
		fault.Argument = 0
	}
	return fault
}

// needsWholeNumbers reports whether a fraction would fail a test such as "count === 60".
func (u *usage) needsWholeNumbers() bool {
	return u.term.Role == code.Add && u.reference.isWhole && u.fault == ignoresTime && u.term.IsComparedExactly()
}

// SpeedChangedIn finds a line that was rounded, and that adds another amount in a second at 60 Hz in the patched game.
func (r Report) SpeedChangedIn(patched Report) (where string, ok bool) {
	lineOf := func(site *code.Site) string {
		if site == nil {
			return ""
		}
		return fmt.Sprint(site.Place().File.Path, site.Place().Line, site.Property)
	}
	for _, s := range r.suspects {
		for _, before := range s.usages {
			isAsItWas := func(after *usage) bool {
				const share = 0.01 // A clock in whole ms is as near over a second.
				return lineOf(after.term) == lineOf(before.term) && lineOf(after.call) == lineOf(before.call) &&
					isNear(after.reference.perSecondAt(probe.ReferenceRate), before.reference.perSecondAt(probe.ReferenceRate), share)
			}
			if before.fault == losesByRounding && (patched.analysis == nil || !slices.ContainsFunc(patched.analysis.usages, isAsItWas)) {
				return s.Where(), true
			}
		}
	}
	return "", false
}

func remedyFor(f fault, keepsRounding bool) code.Remedy {
	switch {
	case f == usesTimeTwice || f == scalesMouse:
		return code.OneLessFrameTime
	case f == losesByRounding && keepsRounding:
		return code.RoundAt60
	case f == losesByRounding:
		return code.Unround
	}
	return code.ByFrameTime
}

// Join makes one patch of those of several checks of one game. Where they change the same text, the first is kept.
func Join(patches []Patch) Patch {
	// Each check has read the files for itself.
	files := map[[2]string]*code.File{}
	shared := func(edits []code.Edit) []code.Edit {
		edits = slices.Clone(edits)
		for i, edit := range edits {
			key := [2]string{edit.File.Path, edit.File.Text}
			files[key] = cmp.Or(files[key], edit.File)
			edits[i].File = files[key]
		}
		return edits
	}
	var changes []code.Change
	var needingClock []*code.Site
	var does []string
	for _, patch := range patches {
		does = union(does, []string{patch.Does})
		for _, change := range patch.changes {
			if change.ClockFor != nil {
				needingClock = append(needingClock, change.ClockFor)
			} else {
				changes = append(changes, change)
			}
		}
	}
	changes = append(changes, clocksFor(needingClock)...)
	for i, change := range changes {
		changes[i].Source, changes[i].Served = shared(change.Source), shared(change.Served)
	}
	return newPatch(strings.Join(does, ", and "), changes)
}

func newPatch(does string, changes []code.Change) Patch {
	patch := Patch{Does: does, changes: changes}
	var source []code.Edit
	files := map[*code.File]bool{}
	for _, change := range changes {
		source = append(source, change.Source...)
		patch.Edits = append(patch.Edits, change.Served...)
		patch.IsBuilt = patch.IsBuilt || change.Source[0].File != change.Served[0].File
		files[change.Source[0].File] = true
	}
	var diff strings.Builder
	for _, file := range slices.SortedFunc(maps.Keys(files), func(a, b *code.File) int { return cmp.Compare(a.Path, b.Path) }) {
		// A name with a space in it is read whole only if a tab ends it.
		name := file.Path
		if strings.Contains(name, " ") {
			name += "\t"
		}
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, file.Text, file.Edited(code.Span{End: len(file.Text)}, source)))
	}
	patch.Diff = diff.String()
	return patch
}
