package window

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostListedLines limits the list, to keep drawing fast. Nobody would fix more lines than this by hand.
	mostListedLines = 100
	// mostProofLines limits the text about the patch, to leave room for the list. A tooltip has the whole text.
	mostProofLines = 6
)

// changeList is the left card of the check's view. It lists the lines to change, or the check's summary if there are none. The
// patch's buttons are at the bottom.
type changeList struct {
	check   *session.Check
	game    *session.Game
	project *session.Project
	notices *session.Notices
	views   *views
	files   *fileDialogs

	of     *summary.Check
	chosen int // This is the selected line, as an index into the result of entriesOf.
}

// follow selects the first line whenever the result is new.
func (l *changeList) follow(result *summary.Check) {
	if l.of != result {
		l.of = result
		l.chosen = 0
	}
}

// entriesOf returns the lines to list. If the whole game depends on the frame rate, its main loop comes first.
// Accepted lines come last.
func entriesOf(result *summary.Check) (entries []lines.Line) {
	if result.Loop != nil {
		entries = append(entries, lines.Line{Diagnostic: *result.Loop})
	}
	for _, isAccepted := range []bool{false, true} {
		for _, line := range result.Lines {
			if (line.Accepted != "") == isAccepted {
				entries = append(entries, line)
			}
		}
	}
	return entries
}

func (l *changeList) chosenLine(result *summary.Check) (line lines.Line, ok bool) {
	entries := entriesOf(result)
	if len(entries) == 0 {
		return line, false
	}
	return entries[min(l.chosen, len(entries)-1)], true
}

func (l *changeList) draw(r ui.Rect, result *summary.Check) {
	entries := entriesOf(result)
	head := cutCardTitle(&r)
	title := "What to change"
	switch {
	case result.IsAssignment():
		title = "The stages"
	case len(entries) == 0:
		title = "What was found"
	case len(result.Lines) > 0 && result.Lines[0].Rate() > 0:
		ui.Small.WriteIn(head, ui.Right, fmt.Sprintf("at %g Hz", result.Lines[0].Rate()), ui.Muted)
	}
	ui.Strong.WriteIn(head, ui.Left, title, ui.Ink)
	l.drawFoot(&r, result)
	ui.Scroll("changes", r, func() {
		if l.check.HasGameRestarted() && !l.game.IsPatched() {
			ui.Small.Paragraph("The game has started again since this check. If you have changed it, check again.", ui.Notice)
		}
		if result.IsAssignment() {
			drawStages(result)
			return
		}
		if len(entries) == 0 {
			drawSummary(result)
		}
		l.drawEntries(result, entries)
		drawDoubts(l.check.MyPlay())
		l.drawNotes(result)
	})
}

func drawSummary(result *summary.Check) {
	ui.Body.Paragraph(result.Summary, ui.Ink)
	ui.Space(ui.Gap)
	switch unreached := result.UnreachedLines(); {
	case result.MayMissPlay():
		ui.Body.Paragraph("Go back to the game, play into a level, and check that.", ui.Notice)
	case result.Verdict == check.Same && unreached > 0:
		ui.Body.Paragraph(fmt.Sprintf("The play did not reach %s that can change the game. To judge more, play further and check that.",
			readable.Count(unreached, "line")), ui.Notice)
	}
	ui.Space(ui.Gap)
}

func drawStages(result *summary.Check) {
	for i, stage := range result.Stages {
		stripe, ink := ui.Fault, ui.Ink
		switch {
		case stage.Met:
			stripe = ui.Accent
		case stage.NotJudged:
			stripe, ink = ui.Line, ui.Muted
		}
		ui.Tile(fmt.Sprint("stage", i), stripe, func() {
			ui.Strong.Paragraph(fmt.Sprintf("%d. %s: %s", i+1, readable.Capital(stage.Name), stage.Mark()), ink)
			if !stage.Met {
				ui.Small.Paragraph(stage.Why, ink)
			}
		})
	}
	if ideas := result.Ideas.Sentence(); ideas != "" {
		ui.Small.Paragraph(ideas, ui.Muted)
	}
}

func (l *changeList) drawEntries(result *summary.Check, entries []lines.Line) {
	for i, line := range entries[:min(len(entries), mostListedLines)] {
		if i == 1 && result.Loop != nil && !ui.Section(readable.Count(len(result.Lines), "line")+" that this loop runs", "", false) {
			return
		}
		imgui.PushIDInt(int32(i))
		if drawEntry(line, line.Title(result.Outcomes), i == l.chosen) {
			l.chosen = i
			l.showAtWork(line, result)
		}
		imgui.PopID()
	}
	if more := len(entries) - mostListedLines; more > 0 {
		ui.Small.Paragraph(fmt.Sprintf("And %d more. \"loopscope check --json\" has them all.", more), ui.Muted)
	}
}

// showAtWork switches to a film that starts when the line first has an effect. The current film stays if that
// moment is in its first half.
func (l *changeList) showAtWork(line lines.Line, result *summary.Check) {
	films := l.check.Films()
	if start := result.StartOf(line); start < films.Start() || start > films.Start()+film.Length/2 {
		films.Choose(start, films.Rate())
	}
}

func drawEntry(line lines.Line, title string, isChosen bool) (clicked bool) {
	const stripeWidth = 3
	text := ui.Strong
	stripe, ink := ui.Fault, ui.Ink
	if line.Accepted != "" {
		title = "Accepted: " + line.Accepted
		text = ui.Body
		stripe, ink = ui.Muted.Fade(0.5), ui.Muted
	}
	r := ui.Room()
	titleHeight := text.Height(title, r.Width-2*ui.Pad)
	r.Height = titleHeight + ui.Tight + ui.SmallCode.LineHeight() + 2*ui.Gap
	clicked, hovered := ui.Clickable("line "+line.Where(), r)
	if imgui.IsItemVisible() {
		ui.Fill(r, ui.Well(), ui.ControlRadius)
		ui.PaintRow(r, false, hovered)
		if isChosen {
			ui.Outline(r, ui.Accent, ui.ControlRadius)
		}
		edge := r
		ui.Fill(edge.CutLeft(stripeWidth), stripe, stripeWidth)
		r = r.Inset(ui.Pad, ui.Gap)
		text.WriteWrapped(r.CutTop(titleHeight), title, ink)
		place := fmt.Sprintf("%s:%d %s", path.Base(line.File), line.Line, line.Code)
		ui.SmallCode.WriteIn(r.CutBottom(ui.SmallCode.LineHeight()), ui.Left, place, ui.Muted)
	}
	ui.Space(ui.Gap - 2)
	return clicked
}

func (l *changeList) drawNotes(result *summary.Check) {
	note := func(text string, color loopcore.Color) {
		ui.Small.Paragraph(text, color)
		ui.Space(ui.Gap - 2)
	}
	if len(result.Lines) == 0 {
		for _, outcome := range result.Outcomes {
			note(outcome.Text, ui.Ink)
		}
	}
	for _, warning := range result.Warnings {
		note(warning, ui.Notice)
	}
	if result.TriedInput != "" {
		note("The copy was given this input: "+result.TriedInput, ui.Muted)
	}
	if result.Verdict == check.Unknown && result.Covered != nil && !l.check.MyPlay().Exists() {
		note("If it needs a way past a menu, go back to the game, play into a level, and check that.", ui.Muted)
	}
}

// drawFoot draws the patch's status and the buttons at the bottom of the card, and cuts their space from r.
func (l *changeList) drawFoot(r *ui.Rect, result *summary.Check) {
	// A short window has no room for this link. The File menu can still save the play.
	canSavePlay := l.project.Can() && l.check.MyPlay().Exists() && r.Height > leastHeightForTwoRows
	if !l.check.IsProving() && result.Patch == nil && !canSavePlay {
		return
	}
	foot := r.Inset(ui.Pad, 0)
	foot.CutBottom(ui.Gap)
	if canSavePlay {
		save := ui.Button{Label: "Save my play, for CI", Hint: "Add it to " + l.project.Path(), Kind: ui.Link}
		row := foot.CutBottom(ui.RowHeight)
		if save.DrawIn(row.CutLeft(save.Width())) {
			askToSavePlay(l.files.dialogs, l.project, l.check.MyPlay())
		}
	}
	foot.CutBottom(ui.Tight)
	switch patch := result.Patch; {
	case patch == nil && !l.check.IsProving():
	case patch == nil:
		writeAtFoot(&foot, ui.Small, "A patch is being made and played on every display. Each try takes as long as the check did...", ui.Muted)
	case patch.Diff == "":
		writeAtFoot(&foot, ui.Small, patch.Text, ui.Muted)
		writeAtFoot(&foot, ui.Strong, "No patch is offered", ui.Ink)
	default:
		l.drawPatchButtons(&foot, result)
		if foot.Height > leastHeightForTwoRows {
			// Drop the sentence that the headline already gives.
			writeAtFoot(&foot, ui.Small, strings.Replace(patch.Text, " "+check.ProvedSentence, "", 1), ui.Muted)
		}
		headline, color := proofOf(result)
		ui.HintOver(writeAtFoot(&foot, ui.Strong, headline, color), patch.Text)
	}
	ui.Fill(foot.CutBottom(ui.Gap).Centered(1), ui.Line, 0)
	r.Height = foot.Height
}

// writeAtFoot writes text at the bottom of foot, cuts that space from foot, and returns it.
func writeAtFoot(foot *ui.Rect, text ui.Type, words string, color loopcore.Color) ui.Rect {
	place := foot.CutBottom(min(text.Height(words, foot.Width), mostProofLines*text.LineHeight()))
	text.WriteWrapped(place, words, color)
	foot.CutBottom(ui.Tight)
	return place
}

// proofOf returns a headline that says how well the patch worked. The result must have a patch with a diff.
func proofOf(result *summary.Check) (headline string, color loopcore.Color) {
	patch := result.Patch
	switch {
	case isProved(patch):
		return "With the patch, every display is the same", ui.Proved
	case len(patch.Left) > 0:
		return fmt.Sprintf("The patch leaves %d of %s", len(patch.Left), readable.Count(len(result.Lines), "line")), ui.Notice
	}
	return "The patch may not fix everything", ui.Notice
}

func isProved(patch *check.Patch) bool {
	return patch != nil && patch.Diff != "" && patch.Verdict == check.Same && patch.SameAt60
}

// isCureProved reports whether the patch passed its check, and contains this line's replacement.
func isCureProved(line lines.Line, patch *check.Patch) bool {
	hasIt := func(row string) bool { return strings.HasPrefix(row, "+") && strings.Contains(row, line.Replacement) }
	return isProved(patch) && slices.ContainsFunc(strings.Split(patch.Diff, "\n"), hasIt)
}

func (l *changeList) drawPatchButtons(foot *ui.Rect, result *summary.Check) {
	save := ui.Button{Label: "Save the patch", Hint: "Write it as a diff, for patch -p1", Kind: ui.Primary}
	play := ui.Button{Label: "Play it patched", Hint: "Reload the live game with the patch. No file is changed"}
	if l.game.IsPatched() {
		play = ui.Button{Label: "Play it unpatched", Hint: "Reload the live game as its files have it"}
	}
	row := foot.CutBottom(toolbarControls)
	playPlace := ui.Rect{X: row.X + save.Width() + ui.Gap, Y: row.Y, Width: play.Width(), Height: row.Height}
	if l.game.CanPatch() && playPlace.Right() > row.Right() {
		playPlace.X = row.X
		foot.CutBottom(ui.Tight)
		row = foot.CutBottom(toolbarControls)
	}
	foot.CutBottom(ui.Gap)
	if save.DrawIn(row.CutLeft(save.Width())) {
		l.files.askToSavePatch(*result)
	}
	if l.game.CanPatch() && play.DrawIn(playPlace) {
		l.togglePatch(result.Patch)
	}
}

func (l *changeList) togglePatch(patch *check.Patch) {
	if l.game.IsPatched() {
		l.game.PlayUnpatched()
	} else if failed := l.notices.Report(l.game.PlayPatched(patch.Edits)); failed {
		return
	}
	l.views.isOnCheck = false
}
