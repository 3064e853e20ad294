package loopcore

import "time"

const (
	// rememberedWakeUps is about a second's worth, so the margin follows the machine's load.
	rememberedWakeUps = 64
	// ignoredWakeUps are the very latest of those. To cover them too would take a far longer spin in every frame.
	ignoredWakeUps = 2
	// fewestWakeUps are needed before the margin is taken from them.
	fewestWakeUps = 8
)

// margin is how long before a deadline a sleep must end. It is learned from how
// late the system has lately woken us. The zero value is ready.
type margin struct {
	lateness [rememberedWakeUps]time.Duration
	count    int
	learned  time.Duration
}

func (m *margin) length() time.Duration {
	if m.count < fewestWakeUps {
		return widestMargin
	}
	return m.learned
}

// learn takes how late a sleep ended.
func (m *margin) learn(late time.Duration) {
	m.lateness[m.count%rememberedWakeUps] = late
	m.count++
	// This holds the latest few, the very latest first.
	var latest [ignoredWakeUps + 1]time.Duration
	for _, each := range &m.lateness {
		for i := range latest {
			if each > latest[i] {
				latest[i], each = each, latest[i]
			}
		}
	}
	m.learned = min(latest[ignoredWakeUps], widestMargin)
}
