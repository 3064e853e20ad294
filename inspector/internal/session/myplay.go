package session

import (
	"fmt"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/loopcore"
)

// longestIdle is how long a check continues after the user's last key or click. It is longer than a typical intro. The limit
// keeps the check short if the game was left running.
const longestIdle = 30 * time.Second

// MyPlay is the keys and clicks that the user gave the attached game. A check replays them on a copy of the game.
type MyPlay struct {
	// Recorded has a nil Script if there is no input to replay. The check then generates its own input.
	Recorded probe.Recorded
	// The check judges only the period between these times, which count from the game's start.
	From, Until time.Duration

	// Text is a sentence for the user that says which input was checked.
	Text string
	// Doubts lists warnings for the user. Each is a reason why the copy may not do what the user saw.
	Doubts []string
}

// Exists reports whether there is anything to replay. A selected range counts, even if no key was pressed in it.
func (p MyPlay) Exists() bool { return p.Until > 0 }

// playIn extracts the input to replay from a history. If frames are selected, it uses the run that they end in. Otherwise it
// uses the latest run that had a key or a click. So after a reload with no input, the play from before the reload is checked.
func playIn(h *loopcore.History, selection Span, isPage bool) MyPlay {
	first, end := h.Bounds()
	selection.From = max(selection.From, first)
	if !selection.IsEmpty() {
		return readRun(h, selection, isPage).asSelection()
	}
	for last := end; last > first; {
		run := readRun(h, Span{From: last - 1, To: last}, isPage)
		switch {
		case run.recorded.Script == nil && run.recorded.Err == nil && run.hasStart:
			last = run.frames.From
		case last == end:
			return run.asWhole("Your play")
		case run.whyNot() == "":
			return run.asWhole("Your play from before the game restarted")
		default:
			last = first
		}
	}
	return MyPlay{Text: "You had pressed no key, so the check generated its own input."}
}

// playedRun is the input of one run of the game, from its start or restart up to a given frame.
type playedRun struct {
	frames   Span
	recorded probe.Recorded
	// from is the time in the run at which the requested frames start. isCut is set if they start in an earlier run.
	from  time.Duration
	isCut bool

	hasStart, hasGap bool
	storedKeys       int // This is how many keys were in localStorage when the page loaded.
	cameByLink       bool
}

func readRun(h *loopcore.History, wanted Span, isPage bool) *playedRun {
	first, _ := h.Bounds()
	start := wanted.To - 1
	for start > first && h.Frame(start).Flags&loopcore.Restarted == 0 {
		start--
	}
	run := &playedRun{frames: Span{From: start, To: wanted.To}, isCut: wanted.From < start}
	// A page's input is timed from its page_loaded event. So a page has a start only if add finds that event.
	run.hasStart = !isPage && (h.Frame(start).Flags&loopcore.Restarted != 0 || h.Frame(start).Index == 1)
	for at := start; at < wanted.To && run.recorded.Now() <= probe.LongestPlay; at++ {
		report := h.Report(at)
		run.add(&report)
		if at == wanted.From {
			run.from = run.recorded.Now()
		}
	}
	if run.recorded.Now() > probe.LongestPlay && run.from == 0 && wanted.From > start {
		run.from = run.recorded.Now()
	}
	return run
}

func (r *playedRun) add(report *loopcore.Report) {
	r.recorded.Add(report)
	r.hasGap = r.hasGap || report.Flags&loopcore.Gap != 0
	for _, e := range report.Events {
		switch e.Name {
		case "page_loaded":
			r.hasStart = true
		case "page_stored_keys":
			r.storedKeys = int(e.Value)
		case "page_linked":
			r.cameByLink = true
		}
	}
}

// whyNot says why the run cannot be replayed. It returns "" if it can.
func (r *playedRun) whyNot() string {
	switch {
	case !r.hasStart:
		return "its start is no longer in the timeline; restart the game, and play again"
	case r.cameByLink:
		return "you followed a link to another page; attach that page directly"
	case r.recorded.Err != nil:
		return r.recorded.Err.Error()
	}
	return ""
}

func withGeneratedInput(whyNot string) MyPlay {
	return MyPlay{Text: "This is not your play: the check generated its own input.", Doubts: []string{"Your play could not be replayed, because " + whyNot + "."}}
}

func (r *playedRun) asWhole(name string) MyPlay {
	if why := r.whyNot(); why != "" {
		return withGeneratedInput(why)
	}
	// Always judge some time after the last input, even if the user started the check at once. The input's
	// effects must be judged too.
	lastInput := r.recorded.Script.End()
	until := max(min(r.recorded.Now(), lastInput+longestIdle), lastInput+check.AfterInput+check.DefaultDuration)
	play := r.between(name, 0, until)
	if r.recorded.Now() > probe.LongestPlay {
		play.Doubts = append(play.Doubts, fmt.Sprintf("Only the first %g minutes of a run are replayed.", probe.LongestPlay.Minutes()))
	}
	return play
}

func (r *playedRun) asSelection() MyPlay {
	if why := r.whyNot(); why != "" {
		return withGeneratedInput(why)
	}
	if r.from+check.LeastDuration > probe.LongestPlay {
		return withGeneratedInput(fmt.Sprintf("the selected range is more than %g minutes after the game started", probe.LongestPlay.Minutes()))
	}
	play := r.between("The selected part of your play", r.from, max(r.recorded.Now(), r.from+check.LeastDuration))
	if r.isCut {
		play.Doubts = append(play.Doubts, "The game restarted within the selected range, so only the part after the restart was judged.")
	}
	return play
}

func (r *playedRun) between(name string, from, until time.Duration) MyPlay {
	until = min(until, probe.LongestPlay)
	play := MyPlay{
		Recorded: r.recorded, From: from, Until: until,
		Text: fmt.Sprintf("%s, %s to %s s.", name, readable.Rounded(from.Seconds(), 1), readable.Rounded(until.Seconds(), 1)),
	}
	play.Recorded.Script = append(probe.Script{}, r.recorded.Script...) // A nil script would make the check generate input. An empty script means no input.
	if r.storedKeys > 0 {
		play.Doubts = append(play.Doubts, fmt.Sprintf(
			"The page had %s in its localStorage when it loaded, but the check starts with none. If saved data changes how your game starts, the check may have played another scene. Look at its pictures.",
			readable.Count(r.storedKeys, "key")))
	}
	if r.hasGap {
		play.Doubts = append(play.Doubts, "Some frames of your play did not reach loopscope, so the check may have missed a key or a click.")
	}
	return play
}
