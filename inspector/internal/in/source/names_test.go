package source

import (
	"testing"

	"github.com/loopscope/loopscope/loopcore"
)

func labelOfStep(t *testing.T, game *Attached) string {
	t.Helper()
	zones := []loopcore.Zone{{Name: "step"}}
	game.inbox.names.labelZones(zones)
	return zones[0].Name
}

func TestALabelIsNamedAgainUntilItIsFinal(t *testing.T) {
	game := connectedGame()
	message := []byte(`{"labels":{"step":"stack"}}`)
	game.inbox.readLabels(message)
	if label := labelOfStep(t, game); label != "step" {
		t.Errorf("a game that is no page has its zone renamed to %q", label)
	}

	answers := []string{"bundle.js", "game.ts"}
	game.inbox.namePlaces(func() Namer {
		return func(string) (string, bool) {
			answer := answers[0]
			answers = answers[1:]
			return answer, len(answers) == 0
		}
	})
	game.inbox.connected("page", loopcore.Status{})
	game.inbox.readLabels(message)
	for frame, want := range []string{"bundle.js", "game.ts", "game.ts"} {
		if label := labelOfStep(t, game); label != want {
			t.Errorf("frame %d has %q, want %q", frame+1, label, want)
		}
	}
}
