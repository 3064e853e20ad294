package native

import "github.com/loopscope/loopscope/inspector/internal/in/probe"

// pacing finds a game that caps its frames on one thread and presents them from another.
// Only the second thread's sleeps move the modelled clock, so it would be judged as if it had no cap.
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
	// A cap sleeps once for each frame. As the threads race, two of its sleeps
	// may fall in one frame and none in the next, which still leaves well over a third with one.
	const framesPerSleep = 3
	if p.withSleep*framesPerSleep <= p.frames {
		return nil
	}
	return probe.Undecided{Reason: "it sleeps on one thread and presents from another, so its frame cap cannot be modelled; " +
		"turn off its cap or its render thread"}
}
