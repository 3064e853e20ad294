package scenes

import "math"

const (
	// shakePlaces is enough frames to show a few swings.
	shakePlaces = 16
	// shakeWindow, in seconds, is how long each reading covers.
	shakeWindow = 1.0
	// A frame is ignored if its length differs from the previous frame's by more than the factor
	// evenRatio. So the jump after a stall does not count as shake.
	evenRatio = 1.75
)

// shakeMeter measures how far an object moves back and forth on screen, when it should stand still. Smooth
// motion in one direction, as when a camera settles, does not count.
type shakeMeter struct {
	places         [shakePlaces]float64 // The newest is first.
	lastDT         float64
	swings, frames float64
	elapsed        float64
	reading        float64 // This is the mean swing of a frame in the last window, in px.
}

func (m *shakeMeter) fields() []*float64 {
	fields := []*float64{&m.lastDT, &m.swings, &m.frames, &m.elapsed, &m.reading}
	for i := range m.places {
		fields = append(fields, &m.places[i])
	}
	return fields
}

// add records the object's screen position in a frame of dt seconds.
func (m *shakeMeter) add(place, dt float64) {
	move := place - m.places[0]
	lastMove := m.places[0] - m.places[1]
	turned := move*lastMove < 0
	even := dt < evenRatio*m.lastDT && m.lastDT < evenRatio*dt
	if turned && even {
		m.swings += math.Abs(move-lastMove) / 2
	}
	copy(m.places[1:], m.places[:])
	m.places[0] = place
	m.lastDT = dt
	m.frames++
	m.elapsed += dt
	if m.elapsed >= shakeWindow-timeSlack {
		m.reading = m.swings / m.frames
		m.swings = 0
		m.frames = 0
		m.elapsed = 0
	}
}

// middle returns the mean of the recent places.
func (m *shakeMeter) middle() float64 {
	var sum float64
	for _, place := range m.places {
		sum += place
	}
	return sum / shakePlaces
}
