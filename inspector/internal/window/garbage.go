package window

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// maxGarbage is how many bytes of garbage may build up between collections.
const maxGarbage = 12 << 20

// GOGC is kept between these values. The higher one is Go's default.
const leastGCPercent, usualGCPercent = 2, 100

// limitGarbage lowers GOGC as the heap grows, until the context ends. By default Go allows as much garbage as live data, which
// would double the memory that a long history needs.
func limitGarbage(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	defer debug.SetGCPercent(usualGCPercent)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := usualGCPercent
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			metrics.Read(live)
			liveBytes := live[0].Value.Uint64() + 1 // It is never 0, as we divide by it.
			want := int(min(max(100*maxGarbage/liveBytes, leastGCPercent), usualGCPercent))
			// SetGCPercent stops the world, so call it only when the value changes.
			if want != percent {
				percent = want
				debug.SetGCPercent(percent)
			}
		}
	}
}
