package window

import "testing"

func TestACombIsTitledByWhatItDraws(t *testing.T) {
	for name, want := range map[string]string{
		"SDL_RenderFillRectF": "Rectangles", "SDL_RenderCopyEx": "Sprites", "game.js:71": "Drawn at game.js:71", "glDrawArrays": "Moving things", "": "Moving things",
	} {
		if got := combTitle(name); got != want {
			t.Errorf("%s is titled %q", name, got)
		}
	}
}

func TestADoubleMoveIsAJumpAndSpeedingUpIsNot(t *testing.T) {
	doubled, speedingUp := []float64{0, 1, 2, 4, 5}, []float64{0, 1.2, 2.8, 4.8, 7.2}
	for i := range 4 {
		if isJump(doubled, i) != (i == 2) || isJump(speedingUp, i) {
			t.Errorf("move %d: %v and %v", i, isJump(doubled, i), isJump(speedingUp, i))
		}
	}
}
