package window

import (
	"cmp"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const mostStatusLines = 3

var playbackSpeeds = []struct {
	label string
	value float64
}{{"1x", 1}, {"1/4x", 0.25}, {"1/20x", 0.05}}

const playbackHint = "Playback speed. Unlike the slow factor, it changes no result"

// statusBar shows the last notice or error, and the playback speed.
type statusBar struct {
	run       *session.Run
	notices   *session.Notices
	presets   *session.Presets
	diagnosis *session.Diagnosis
	commands  *commands
}

// message returns the most urgent thing to say, or "" if there is nothing.
func (s *statusBar) message() (string, loopcore.Color) {
	var stopReason string
	for _, lane := range s.run.Lanes() {
		if lane.Hang.Stuck {
			return lane.Hang.Text, ui.Fault
		}
		stopReason = cmp.Or(stopReason, lane.Status.Reason)
	}
	// If there is both an error and a reason for a pause, show both.
	notice := s.notices.Current(time.Now())
	switch {
	case s.presets.Err() != nil:
		return twoLines("Error: "+s.presets.Err().Error()+" (the last good settings are still running)", stopReason), ui.Fault
	case notice.IsError:
		return twoLines("Error: "+notice.Text, stopReason), ui.Fault
	case stopReason != "":
		return stopReason, ui.Notice
	}
	return notice.Text, ui.Muted
}

func twoLines(first, second string) string { return strings.TrimSpace(first + "\n" + second) }

func (s *statusBar) tip() string {
	switch {
	case s.presets.Page() != nil:
		return "PageDown goes on, and PageUp goes back. F5 presents."
	case s.commands.showsCheck() && s.commands.pair.pair == nil:
		return "Esc goes back to the game."
	case s.commands.showsCheck():
		return "Space plays both displays, and the comma and the full stop step them. Esc goes back to the game."
	case len(s.diagnosis.Stalls()) > 0:
		return "J and K go to the next stall and the one before. F1 lists the keys."
	case s.run.About().RunsSetup:
		return "Drag a slider and watch. Rest the pointer on anything for a hint."
	}
	return "Rest the pointer on anything for a hint. F1 lists the keys."
}

// playbackWidth returns the width of the playback speed buttons, or 0 if the source has no playback speed.
func (s *statusBar) playbackWidth() float64 {
	if !s.run.Can().Playback.OK() {
		return 0
	}
	width := ui.Small.Width("Playback") + ui.Wide + ui.Tight
	for _, speed := range playbackSpeeds {
		width += ui.Button{Label: speed.label, Kind: ui.Chip}.Width()
	}
	return width
}

// height returns the bar's height. Only a warning or an error may take more than one line.
func (s *statusBar) height(width float64) float64 {
	lines := 1
	if text, color := s.message(); color != ui.Muted {
		lines = min(len(ui.Small.Wrap(text, width-2*ui.Pad-s.playbackWidth())), mostStatusLines)
	}
	return ui.Pad + float64(lines)*ui.Small.LineHeight()
}

func (s *statusBar) draw(r ui.Rect) {
	text, color := s.message()
	r = r.Inset(ui.Pad, 0)
	s.drawPlayback(r.CutRight(s.playbackWidth()))
	ui.Small.WriteWrapped(r, cmp.Or(text, s.tip()), color)
}

func (s *statusBar) drawPlayback(r ui.Rect) {
	if r.Width == 0 {
		return
	}
	r = r.Centered(ui.RowHeight)
	ui.Small.WriteIn(r.CutLeft(ui.Small.Width("Playback")+ui.Wide), ui.Right, "Playback", ui.Muted)
	r.CutLeft(ui.Tight)
	for _, speed := range playbackSpeeds {
		chip := ui.Button{Label: speed.label, Hint: playbackHint, Kind: ui.Chip, On: s.run.View().Speed == speed.value}
		if chip.DrawIn(r.CutLeft(chip.Width())) {
			s.run.SetSpeed(speed.value)
		}
	}
}
