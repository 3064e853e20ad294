package source

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// reconnectLimit is how long a page may take to load again, before it counts as gone.
const reconnectLimit = 30 * time.Second

// Replay is the progress of a page that is replaying its run, to go back to an earlier frame. It is the zero value once
// the page has continued from that frame.
type Replay struct {
	// Frame is the Index of the target frame. Reached is the Index of the last frame replayed so far.
	Frame   int64 `json:"-"`
	Reached int64 `json:"reached"`
	IsDone  bool  `json:"isDone"`

	// These fields compare what the page drew in the replay with what it drew the first time.
	ComparedFrames  int64 `json:"comparedFrames"`
	DifferentFrames int64 `json:"differentFrames"`
	FirstDifferent  int64 `json:"firstDifferent"`
	EndsDifferent   bool  `json:"endsDifferent"`
	// IsUnseen is set if some of the page's drawing cannot be compared.
	IsUnseen bool `json:"isUnseen"`

	HasNewCode bool `json:"hasNewCode"`
	// Unrepeatable lists what the page uses that cannot be played again, such as "a gamepad".
	Unrepeatable []string `json:"unrepeatable"`
	// Failure is an error that ended the replay early.
	Failure string `json:"failure"`

	asked time.Time
}

// IsUnderWay reports whether the replay has started, and has not finished yet.
func (r Replay) IsUnderWay() bool { return r.Frame > 0 && !r.IsDone }

// IsSame reports whether the replay has finished, and was seen to draw the same as the first time in every frame.
func (r Replay) IsSame() bool {
	return r.IsDone && r.Failure == "" && r.DifferentFrames == 0 && r.ComparedFrames > 0 && !r.IsUnseen
}

// Outcome tells the user how closely the replay matched the original run.
func (r Replay) Outcome() string {
	switch {
	case r.Failure != "":
		return fmt.Sprintf("The page did not reach frame %d, as playing it again failed: %.200s.", r.Frame, readable.Line(r.Failure))
	case r.IsSame() && r.HasNewCode:
		return fmt.Sprintf("Went back to frame %d with the new code. It drew with the same numbers, colours and texts as the old.", r.Frame)
	case r.IsSame():
		return fmt.Sprintf("Went back to frame %d. The page drew the same in every frame on the way.", r.Frame)
	case r.DifferentFrames == 0:
		return fmt.Sprintf("Played again to frame %d. It may not be as you saw it, as what the page draws could not be compared.", r.Frame)
	case r.HasNewCode:
		return fmt.Sprintf("Went back to frame %d with the new code, the same frame times and the same input. It first drew something else in frame %d.",
			r.Frame, r.FirstDifferent)
	case r.EndsDifferent:
		return fmt.Sprintf("Frame %d is not as you saw it: the page went another way at frame %d. %s", r.Frame, r.FirstDifferent, r.causes())
	}
	return fmt.Sprintf("Frame %d may not be as you saw it. It draws the same, but %s on the way did not, starting at frame %d. %s",
		r.Frame, readable.Count(r.DifferentFrames, "frame"), r.FirstDifferent, r.causes())
}

func (r Replay) causes() string {
	if len(r.Unrepeatable) == 0 {
		return "Its code may have changed, or it depends on something that is not played again, such as a server's answers."
	}
	return fmt.Sprintf("One cause may be what it uses that is not played again: %.200s.", readable.Line(strings.Join(r.Unrepeatable, ", ")))
}

// expectReplay records that the page will replay to a frame. Call it just before the page reloads.
func (b *inbox) expectReplay(frame int64) {
	b.locked(func() {
		b.endExpected = true
		b.mayReplay = true
		b.gameState.replay = Replay{Frame: frame, asked: time.Now()}
	})
}

// isReplay reports whether a game that connects is continuing the previous game's run. A page that starts a new run
// reports frame 0.
func (b *inbox) isReplay(s loopcore.Status) (is bool) {
	b.locked(func() {
		is = b.mayReplay && s.Frame.Index > 0
		b.mayReplay = is
		b.gameState.replay = Replay{}
		if is {
			b.gameState.replay = Replay{Frame: s.Frame.Index, asked: time.Now()}
		}
	})
	return is
}

// readReplay handles a page's progress message. It ignores the message unless a replay is under way.
func (b *inbox) readReplay(data []byte) {
	b.locked(func() {
		replay := b.gameState.replay
		if !replay.IsUnderWay() || json.Unmarshal(data, &replay) != nil {
			return
		}
		b.gameState.replay = replay
		if replay.IsDone {
			b.tell(Notice{Text: replay.Outcome()})
		}
	})
}

// replay returns the state of the replay at the last Poll.
func (s *Attached) replay() Replay {
	r := s.game.replay
	if !s.game.connected && (r.IsDone || time.Since(r.asked) > reconnectLimit) {
		return Replay{}
	}
	return r
}

// showReplay sets the lane's current frame to the frame that the page is going back to.
func (s *Attached) showReplay() {
	replay, lane := s.replay(), &s.lane
	lane.isReplaying = replay.IsUnderWay()
	if replay.Frame == 0 {
		return
	}
	lane.Status.Rewound = true
	lane.Status.Frame.Index = replay.Frame
	if at, ok := lane.Now(); ok {
		_, end := lane.History.Bounds()
		lane.Status.Frame = *lane.History.Frame(at)
		lane.Status.Newest = lane.History.Frame(end - 1).Display
	}
	if replay.IsDone && !replay.IsSame() && lane.Status.Reason == "" {
		lane.Status.Reason = replay.Outcome()
	}
}
