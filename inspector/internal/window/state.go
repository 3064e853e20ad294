package window

import (
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// state is what the source is doing, such as running or paused. The header shows it in a rounded label.
type state struct {
	text  string
	icon  ui.Icon
	color loopcore.Color
}

func stateOf(run *session.Run, files *session.Files, game *session.Game) state {
	about := run.About()
	switch {
	case files.Loading():
		return state{"Reading the file", ui.Dot, ui.Wait}
	case game.Starting():
		return state{"Starting the game", ui.Dot, ui.Wait}
	case about.State == source.Waiting:
		return state{about.Clock, ui.Dot, ui.Wait}
	case about.State == source.Ended && about.Failed:
		return state{about.Clock, ui.Stop, ui.Fault}
	case about.State == source.Ended:
		return state{about.Clock, ui.Stop, ui.Muted}
	case files.Comparison() != nil:
		return state{"Two files, compared", ui.File, ui.Muted}
	case about.Complete && !run.Can().Pause.OK():
		return state{"A capture", ui.File, ui.Muted}
	}
	for _, lane := range run.Lanes() {
		switch {
		case lane.Panic != "":
			return state{"Stopped: the game panicked", ui.Stop, ui.Fault}
		case lane.Hang.Stuck:
			return state{"Not responding", ui.Stop, ui.Fault}
		case lane.Status.AtBreakpoint:
			return state{"Stopped: " + strings.TrimPrefix(lane.Status.Reason, "Breakpoint: "), ui.Stop, ui.Fault}
		}
	}
	var patched string
	if game.IsPatched() {
		patched = ", with the patch"
	}
	switch replay := about.Replay; {
	case replay.IsUnderWay():
		return state{fmt.Sprintf("Going back: %d%%", 100*replay.Reached/replay.Frame), ui.Dot, ui.Wait}
	case replay.IsDone && replay.HasNewCode:
		return state{fmt.Sprintf("Frame %d, with new code", replay.Frame) + patched, ui.Dot, ui.Notice}
	case replay.IsDone && replay.EndsDifferent:
		return state{fmt.Sprint("The replay differs from frame ", replay.FirstDifferent) + patched, ui.Stop, ui.Fault}
	case replay.IsDone && !replay.IsSame():
		return state{fmt.Sprintf("Frame %d may differ", replay.Frame) + patched, ui.Stop, ui.Fault}
	}
	if status := &run.Lane().Status; status.Paused {
		return state{slides.PausedWhere(status) + patched, ui.Dot, ui.Notice}
	}
	return state{runningHow(run) + patched, ui.Dot, ui.Accent}
}

func runningHow(run *session.Run) string {
	about, lane := run.About(), run.Lane()
	switch {
	case about.Complete:
		return "Playing"
	case run.Can().Playback.OK():
		return "Running, in simulated time"
	case about.Attached && lane.Knows("refresh") && lane.Status.OwnLoop && lane.Status.Settings.Refresh > 0:
		return fmt.Sprintf("Running as on %g Hz", lane.Status.Settings.Refresh)
	}
	return "Running live"
}
