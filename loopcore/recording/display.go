package recording

import "github.com/loopscope/loopscope/loopcore"

// displayTrack encodes or decodes a D chunk. For each frame of the next F chunk, that chunk says when the
// modelled display showed the frame, and where it tore.
type displayTrack struct {
	codec          codec
	onScreen, tear series
	anyKnown       bool
}

func (t *displayTrack) reset(data []byte) {
	t.codec.reset(data)
	t.onScreen = series{}
	t.tear = series{}
	t.anyKnown = false
}

// pass writes or reads one frame's two numbers.
func (t *displayTrack) pass(f *loopcore.Frame) {
	t.codec.rising(&t.onScreen, nanos(&f.OnScreen))
	t.codec.float(&t.tear, &f.Tear, false)
}

func (t *displayTrack) write(f *loopcore.Frame) {
	t.anyKnown = t.anyKnown || f.OnScreen != 0
	t.pass(f)
}

// read fills in the next frame. Its numbers are 0 if the track has run out.
func (t *displayTrack) read(f *loopcore.Frame) {
	f.OnScreen = 0
	f.Tear = 0
	if len(t.codec.data) > 0 {
		t.pass(f)
	}
}
