package window

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// garbageRoom is how much may pile up between collections.
const garbageRoom = 12 << 20

// The collector's percentage is kept between these. The higher is Go's default.
const leastGCPercent, usualGCPercent = 2, 100

// limitGarbage keeps the process near the size of its history, until the context
// ends. Go would let garbage grow as large as all that is live, and so double it.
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
			want := int(min(max(100*garbageRoom/liveBytes, leastGCPercent), usualGCPercent))
			// Setting it stops the world, so do that only for a change.
			if want != percent {
				percent = want
				debug.SetGCPercent(percent)
			}
		}
	}
}
