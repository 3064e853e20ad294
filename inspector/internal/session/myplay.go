package session

import (
	"fmt"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/loopcore"
)

// longestIdle is how much is judged after the last key or click. It outlasts an intro, and a game that was left running costs no more.
const longestIdle = 30 * time.Second

// MyPlay is what the user has played of the attached game, for a copy of it to play again.
type MyPlay struct {
	// Recorded has no Script if there is no play, and the check is to try its own input.
	Recorded probe.Recorded
	// The play is judged between these times.
	From, Until time.Duration

	// Text says in a sentence which play this is.
	Text string
	// Doubts has a sentence for each way in which the copy may not do what the user saw.
	Doubts []string
}

// Exists reports whether there is a play for a copy to follow. A selected range is one, even with no key in it.
func (p MyPlay) Exists() bool { return p.Until > 0 }

// playIn takes the selected frames of a history, or with none the last run that had a key or a click.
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
			return run.asWhole("Your play from before the game started again")
		default:
			last = first
		}
	}
	return MyPlay{Text: "You had pressed no key, so the check tried its own input."}
}

// playedRun is one run of the game, from its start until the end of some frames.
type playedRun struct {
	frames   Span
	recorded probe.Recorded
	// The frames that were asked for start at this time. With isCut, they start in an earlier run.
	from  time.Duration
	isCut bool

	hasStart, hasGap bool
	storedKeys       int // The page found so many in its localStorage.
	cameByLink       bool
}

func readRun(h *loopcore.History, wanted Span, isPage bool) *playedRun {
	first, _ := h.Bounds()
	start := wanted.To - 1
	for start > first && h.Frame(start).Flags&loopcore.Restarted == 0 {
		start--
	}
	run := &playedRun{frames: Span{From: start, To: wanted.To}, isCut: wanted.From < start}
	// A page's times count from its loading, so that event must still be there.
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

// whyNot says why a copy cannot play the run again. It is empty if one can.
func (r *playedRun) whyNot() string {
	switch {
	case !r.hasStart:
		return "its start is no longer in the timeline; restart the game, and play again"
	case r.cameByLink:
		return "it was on a page that the first one led to; attach that page itself"
	case r.recorded.Err != nil:
		return r.recorded.Err.Error()
	}
	return ""
}

func explored(whyNot string) MyPlay {
	return MyPlay{Text: "This is not your play: the check tried its own input.", Doubts: []string{"Your play could not be played again, as " + whyNot + "."}}
}

func (r *playedRun) asWhole(name string) MyPlay {
	if why := r.whyNot(); why != "" {
		return explored(why)
	}
	// What the last input started must be judged too, however soon the check was asked for.
	lastInput := r.recorded.Script.End()
	until := max(min(r.recorded.Now(), lastInput+longestIdle), lastInput+check.AfterInput+check.DefaultDuration)
	play := r.between(name, 0, until)
	if r.recorded.Now() > probe.LongestPlay {
		play.Doubts = append(play.Doubts, fmt.Sprintf("Only the first %g minutes of a run are played again.", probe.LongestPlay.Minutes()))
	}
	return play
}

func (r *playedRun) asSelection() MyPlay {
	if why := r.whyNot(); why != "" {
		return explored(why)
	}
	if r.from+check.LeastDuration > probe.LongestPlay {
		return explored(fmt.Sprintf("the range is past the first %g minutes of its run", probe.LongestPlay.Minutes()))
	}
	play := r.between("The selected part of your play", r.from, max(r.recorded.Now(), r.from+check.LeastDuration))
	if r.isCut {
		play.Doubts = append(play.Doubts, "The game started again within the selected range, so only the part after that was judged.")
	}
	return play
}

func (r *playedRun) between(name string, from, until time.Duration) MyPlay {
	until = min(until, probe.LongestPlay)
	play := MyPlay{
		Recorded: r.recorded, From: from, Until: until,
		Text: fmt.Sprintf("%s, %s to %s s.", name, readable.Rounded(from.Seconds(), 1), readable.Rounded(until.Seconds(), 1)),
	}
	play.Recorded.Script = append(probe.Script{}, r.recorded.Script...) // An empty one is no input, and is not explored.
	if r.storedKeys > 0 {
		play.Doubts = append(play.Doubts, fmt.Sprintf(
			"The page had %s in its localStorage as it loaded, and the copy had none. If that changes how the game starts, the copy played another scene; compare the pictures.",
			readable.Count(r.storedKeys, "key")))
	}
	if r.hasGap {
		play.Doubts = append(play.Doubts, "Some frames of your play were lost on the way here, so the copy may have missed a key or a click.")
	}
	return play
}
