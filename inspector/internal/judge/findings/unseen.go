package findings

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

// markAssumedFix marks a fix as assumed if it turns interpolation on in the user's own game. The model did not run that
// game's drawing code, and the setting does nothing unless that code uses alpha.
func (f *Finding) markAssumedFix(subject Subject) {
	blend, setsBlend := f.Patch["blend"]
	if subject.Scene || !setsBlend || blend == string(loopcore.BlendNone) {
		return
	}
	f.FixAssumed = true
	f.Advice = fmt.Sprintf("Set %s, and have Render draw previous + (current - previous) * alpha. "+
		"This worked in a simulation that draws that way, but was not tested on your game. If Render ignores alpha, the judder stays.", Describe(f.Patch))
}
