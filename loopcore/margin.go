package loopcore

import (
	"slices"
	"time"
)

const (
	// rememberedWakeUps is about a second's worth, so the margin follows the machine's load.
	rememberedWakeUps = 64
	// ignoredWakeUps is how many of the largest oversleeps the margin does not cover.
	// To cover them too would take a far longer spin in every frame.
	ignoredWakeUps = 2
	// fewestWakeUps is how many sleeps must be measured before the margin is learned from them.
	fewestWakeUps = 8
)

// margin is how long before a deadline the loop stops sleeping and starts to spin.
// It is learned from recent oversleeps. An oversleep is how much later than asked
// the system ended a sleep. The zero value is ready.
type margin struct {
	oversleeps [rememberedWakeUps]time.Duration
	count      int
	learned    time.Duration
}

func (m *margin) length() time.Duration {
	if m.count < fewestWakeUps {
		return widestMargin
	}
	return m.learned
}

// learn records the oversleep of one sleep, and chooses the margin again.
func (m *margin) learn(oversleep time.Duration) {
	m.oversleeps[m.count%rememberedWakeUps] = oversleep
	m.count++
	if m.count < fewestWakeUps {
		return
	}
	scratch := m.oversleeps
	recent := scratch[:min(m.count, rememberedWakeUps)]
	slices.Sort(recent)
	m.learned = chooseMargin(recent, widestMargin)
}

// chooseMargin returns the margin for these oversleeps, which are sorted from the
// smallest. The margin is never more than limit.
//
// If the limit allows it, the margin covers nearly every oversleep, and so nearly
// every frame starts on time. That suits a quiet host, and a coarse but steady timer.
//
// Otherwise the host is noisy: the scheduler decides the worst frames, however long
// we spin. The margin then leaves out the oversleeps above the limit, and covers three
// quarters of the rest. An interval is exact only if the frames at both ends are on time.
// Three quarters squared is just over a half, so this short spin keeps the median error low.
func chooseMargin(sorted []time.Duration, limit time.Duration) time.Duration {
	if nearlyAll := sorted[len(sorted)-1-ignoredWakeUps]; nearlyAll <= limit {
		return nearlyAll
	}
	withinLimit, _ := slices.BinarySearch(sorted, limit+1)
	if withinLimit == 0 {
		return 0
	}
	return sorted[withinLimit*3/4]
}
