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

// Patch is a set of fixes that has not been tested yet.
type Patch struct {
	// Does completes the sentence "The patch ...", as in "puts an accumulator in place of the cap".
	Does string
	// Edits applies the patch to the served scripts. Diff applies it to the author's source files.
	Edits []code.Edit
	Diff  string
	// IsBuilt is set if the served scripts are built from the source files, and so differ from them.
	IsBuilt bool
	// RemovesRounding is set if the patch removes a rounding, which may change a speed at 60 Hz too.
	RemovesRounding bool

	changes []code.Change
}

// Patches lists the patches to try, best first. None of them changes an accepted line. A game that uses no delta time
// gets a fixed timestep first. Otherwise each line is scaled by the game's own delta time, or by a small clock that the
// patch adds to the file.
func (r Report) Patches(acceptedLines AcceptedLines) (patches []Patch) {
	add := func(does string, changes []code.Change) {
		patch := newPatch(does, changes)
		if patch.Diff != "" && !slices.ContainsFunc(patches, func(other Patch) bool { return other.Diff == patch.Diff }) {
			patches = append(patches, patch)
		}
	}
	loops := loopsOf(r.suspects)
	// Code written without delta time may rely on equal steps, so a fixed timestep is safer for it. For example, a
	// bounce that negates the speed can stick if steps vary.
	suitsFixedStep := len(loops) > 0 && (r.Loop != nil || !r.analysis.followsTimeIn(loops))
	suitsFixedStep = suitsFixedStep && !slices.ContainsFunc(loops, func(l loop) bool { return slices.Contains(acceptedLines.loops, l) })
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
		patches[count].RemovesRounding = hasRounding
	}
	if hasRounding {
		does += ", and keeps each rounded speed as it is at 60 Hz"
	}
	add(does, r.lineCures(true, func(*Suspect) bool { return true }))
	// Also try leaving the counters alone. A fractional counter may break code that uses it as an index.
	add(does, r.lineCures(true, func(s *Suspect) bool { return !s.IsCounter }))
	// With several loops, each needs its own accumulator. That is a large patch, so it is tried last.
	if suitsFixedStep {
		addFixedSteps()
	}
	return patches
}

// mostFixedSteps is how many ranges of a loop are tried inside a fixed timestep: everything but drawing, only the
// statements with faulty lines, and the whole body.
const mostFixedSteps = 3

// fixedSteps wraps a range of each loop in a fixed timestep. choice is an index into the ranges from
// Analysis.fixedSteps. It returns nil if any loop cannot be wrapped.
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
		// A counter that must stay a whole number gets its own accumulator. This works only if the line runs once per
		// frame, because several objects would share that accumulator.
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

// clocksFor adds the code that measures delta time, for sites that cannot see one of the game's. Scripts that are not
// modules share one scope, so only the first of them to load gets the declaration.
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

// curesOf returns the fixes for a suspect. Where the line cannot see a delta time variable of the game's, the fix uses
// standIn, and needsTime is set.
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

// SpeedChangedIn finds a line with a rounding fault whose speed at 60 Hz is different in the patched game. Players are
// used to the rounded speed, so a patch must keep it.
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
				const share = 0.01 // Even a clock in whole milliseconds is this accurate over a second.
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

// Join merges the patches from several checks of one game. If two change the same text, the first wins.
func Join(patches []Patch) Patch {
	// Each check has its own code.File for the same file. The edits must share one, to end up in one diff.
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
		// The patch program reads a file name with a space in it only if a tab follows the name.
		name := file.Path
		if strings.Contains(name, " ") {
			name += "\t"
		}
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, file.Text, file.Edited(code.Span{End: len(file.Text)}, source)))
	}
	patch.Diff = diff.String()
	return patch
}
