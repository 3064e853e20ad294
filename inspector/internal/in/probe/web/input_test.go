package web

import (
	"fmt"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

func TestAMoveGivesThePageItsMovement(t *testing.T) {
	t.Parallel()
	// The page throws unless it has had exactly the moves that are expected.
	const game = `const moves = [];
		addEventListener("mousemove", (e) => moves.push([e.clientX, e.clientY, e.movementX, e.movementY]));
		const [x, y] = [innerWidth / 2, innerHeight / 2];
		eachFrame((seconds) => {
			if (seconds > 1 && String(moves) !== String(%s)) throw new Error(moves.join(" "));
			box(100 * seconds);
		});`
	for text, moves := range map[string]string{
		"0.1s move 40,0; 0.2s move -10,5":    "[[x, y, 0, 0], [x + 40, y, 40, 0], [x + 30, y + 5, -10, 5]]",
		"0.1s click 100,50; 0.3s move 0,-20": "[[100, 50, 0, 0], [100, 30, 0, -20]]",
	} {
		script, err := probe.ParseScript(text)
		if err != nil {
			t.Fatal(err)
		}
		plan := atTwiceTheRate
		plan.Script = script
		trace, err := playPage(t, pageWith(t, fmt.Sprintf(game, moves)), plan, probe.DefaultTimeout)
		if err != nil || !hasSpeeds(trace, 100) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
