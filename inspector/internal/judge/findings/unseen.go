package findings

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

// doubtBlending rewrites the advice if the fix turns blending on in a game whose
// drawing was not run. That cures nothing unless the game draws with alpha.
func (f *Finding) doubtBlending(subject Subject) {
	blend, setsBlend := f.Patch["blend"]
	if subject.Scene || !setsBlend || blend == string(loopcore.BlendNone) {
		return
	}
	f.FixAssumed = true
	f.Advice = fmt.Sprintf("Set %s, and have Render draw previous + (current - previous) * alpha. "+
		"The cure is assumed, not seen: it worked on a stand-in that draws so. If Render ignores alpha, the judder stays.", Describe(f.Patch))
}
