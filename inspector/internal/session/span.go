package session

import (
	"context"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/loopcore"
)

// Span is a range of positions in a history. It includes From and excludes To. The zero value is empty.
type Span struct{ From, To int64 }

// IsEmpty reports whether it has no frame.
func (s Span) IsEmpty() bool { return s.To <= s.From }

// each calls a function for every frame of the span, until the context ends. With earlierSettings, the first frame also carries
// the setting changes from before the span.
func (s Span) each(ctx context.Context, h *loopcore.History, earlierSettings bool, each func(*loopcore.Report)) {
	var earlier framefile.EarlierSettings
	for at, _ := h.Bounds(); earlierSettings && at < s.From; at++ {
		earlier.Keep(h.Report(at).Events)
	}
	var r loopcore.Report
	for at := s.From; at < s.To && ctx.Err() == nil; at++ {
		r = h.Report(at)
		if at == s.From {
			r.Events = slices.Concat(earlier, r.Events)
		}
		each(&r)
	}
}
