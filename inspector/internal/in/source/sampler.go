package source

import "github.com/loopscope/loopscope/loopcore"

// Sampler supplies the stack samples for a page's late frames. Its methods are called on the goroutine that receives
// the game's messages.
type Sampler interface {
	StartRun()
	// HearOfLateFrames takes the "late" message, which arrives just before the frames that it lists. It may block
	// briefly.
	HearOfLateFrames(message []byte)
	// StacksOf returns the value for a frame's Report.Stacks, or nil.
	StacksOf(frame int64) []byte
}

func (b *inbox) sampleWith(s Sampler) { b.locked(func() { b.sampler = s }) }

func (b *inbox) startSampling() {
	b.locked(func() { b.runSampler = b.sampler })
	if b.runSampler != nil {
		b.runSampler.StartRun()
	}
}

// readLateFrames passes a "late" message to the Sampler. A game with no Sampler may use that type for a message of its
// own, which is ignored.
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
