package source

import (
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

func fedFrame(index int64) FedFrame {
	const interval = time.Second / 60
	frame := loopcore.Frame{Index: index, Time: time.Duration(index) * interval, Interval: interval, Slow: 1, Flags: loopcore.OwnLoop}
	return FedFrame{Report: &loopcore.Report{Frame: frame}}
}

func TestAFeedGetsItsCueAfterTheFirstCommands(t *testing.T) {
	game := &Attached{inbox: newInbox(noObserver{})}
	feed := game.inbox.openFeed("fed", remote.Abilities{Commands: []loopcore.Op{loopcore.Pause}}, loopcore.Status{})
	game.Poll()
	game.Send(0, loopcore.Command{Op: loopcore.Pause})
	game.Poll()
	game.Poll()
	if got := feed.TakeCommands(); len(got) != 2 || got[0].Op != loopcore.Pause || got[1].Op != loopcore.Input {
		t.Errorf("it got %+v", got)
	}
}

func TestAGameThatConnectsByItselfTakesAFeedsPlace(t *testing.T) {
	game := &Attached{inbox: newInbox(noObserver{})}
	feed := game.inbox.openFeed("fed", remote.Abilities{}, loopcore.Status{})
	feed.Add(fedFrame(1))

	client := game.inbox.handler()
	client.Abilities(remote.Abilities{})
	client.Connected("own", loopcore.Status{})
	feed.Add(fedFrame(2))
	feed.Close()
	second := game.inbox.openFeed("fed again", remote.Abilities{}, loopcore.Status{})
	game.Poll()
	_, frames := game.lane.History.Bounds()
	if second != nil || frames != 1 || game.lane.Title != "own" || !game.Progress().Connected {
		t.Errorf("%q has %d frames, with %+v and the second feed %v", game.lane.Title, frames, game.Progress(), second)
	}

	client.Disconnected()
	if game.inbox.openFeed("fed again", remote.Abilities{}, loopcore.Status{}) == nil {
		t.Error("no feed can follow the game that has left")
	}
}
