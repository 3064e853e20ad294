package source

import "github.com/loopscope/loopscope/loopcore"

// Sampler has the stacks of a page's late frames. Its methods are called on the goroutine that hears the game.
type Sampler interface {
	StartRun()
	// HearOfLateFrames takes a message that comes just before those frames. It may wait for a moment.
	HearOfLateFrames(message []byte)
	// StacksOf returns a Report's Stacks, or nil.
	StacksOf(frame int64) []byte
}

func (b *inbox) sampleWith(s Sampler) { b.locked(func() { b.sampler = s }) }

func (b *inbox) startSampling() {
	b.locked(func() { b.runSampler = b.sampler })
	if b.runSampler != nil {
		b.runSampler.StartRun()
	}
}

// readLateFrames ignores any other game's own message of this type.
func (b *inbox) readLateFrames(data []byte) {
	if b.runSampler != nil {
		b.runSampler.HearOfLateFrames(data)
	}
}

func (b *inbox) addStacks(r *loopcore.Report) {
	if b.runSampler != nil {
		r.Stacks = b.runSampler.StacksOf(r.Index)
	}
}
