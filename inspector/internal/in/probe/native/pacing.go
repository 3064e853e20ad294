package native

import "github.com/loopscope/loopscope/inspector/internal/in/probe"

// pacing detects a game that caps its frame rate on one thread and presents on another. Only the presenting thread's
// sleeps advance the modelled clock, so such a game would wrongly be judged as uncapped.
type pacing struct {
	frames, withSleep int
}

func (p *pacing) add(f *frame) {
	p.frames++
	if f.has(frameFirstThreadSlept) {
		p.withSleep++
	}
}

func (p *pacing) check() error {
	// A frame cap sleeps once per frame. The two threads race, so one frame may get two sleeps and the next none. Well
	// over a third of the frames still contain a sleep.
	const framesPerSleep = 3
	if p.withSleep*framesPerSleep <= p.frames {
		return nil
	}
	return probe.Undecided{Reason: "it sleeps on one thread and presents from another, so its frame cap cannot be modelled; " +
		"turn off its cap or its render thread"}
}
