package web

import (
	"errors"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// mostTrackFrames limits tracks times frames, which bounds one run's state to about 250 MB. The script stays within
// the same limit.
const mostTrackFrames = 1 << 24

func stateConfigOf(plan probe.Plan) *stateConfig {
	if plan.State == nil {
		return nil
	}
	c := &stateConfig{FromMS: milliseconds(plan.State.From), Rates: []float64{plan.Refresh}, BlockFrames: probe.BlockFrames, Exaggerated: plan.State.Exaggerated}
	c.IsSurvey = plan.State.IsSurvey
	c.WantsOffers = plan.State.WantsOffers
	if plan.State.Alternates {
		c.Rates = []float64{probe.ReferenceRate, probe.AlternateRate}
	}
	return c
}

// collectedState is what the script's state.collect returns.
type collectedState struct {
	Frames    []probe.Frame    `json:"frames"`
	Tracks    []collectedTrack `json:"tracks"`
	Unwatched []string         `json:"unwatched"`
}

type collectedTrack struct {
	Site    int         `json:"site"`
	Calls   []int       `json:"calls"`
	Origin  []int       `json:"origin"`
	Carried int         `json:"carried"`
	IsWhole bool        `json:"isWhole"`
	Draws   bool        `json:"draws"`
	Vector  code.Vector `json:"vector"`
	// Rows has five 32-bit floats for each frame in which the line ran: the frame's index, and then Runs, Total,
	// Before and After of probe.Track.
	Rows []byte `json:"rows"`
}

var errBadState = errors.New("its state does not match its frames and its scripts")

func (c *collectedState) state(catalog *code.Catalog) (*probe.State, error) {
	if c == nil || len(c.Frames)*len(c.Tracks) > mostTrackFrames {
		return nil, errBadState
	}
	state := &probe.State{Frames: c.Frames, Unwatched: c.Unwatched}
	for _, heard := range c.Tracks {
		track, err := heard.track(catalog, len(c.Frames))
		if err != nil {
			return nil, err
		}
		state.Tracks = append(state.Tracks, track)
	}
	return state, nil
}

func (c collectedTrack) track(catalog *code.Catalog, frames int) (probe.Track, error) {
	t := probe.Track{Site: catalog.Site(c.Site), Carried: c.Carried, IsWhole: c.IsWhole, Draws: c.Draws, Vector: c.Vector}
	for _, id := range c.Calls {
		t.Calls = append(t.Calls, catalog.Site(id))
	}
	for _, id := range c.Origin {
		t.Origin = append(t.Origin, catalog.Site(id))
	}
	if t.Site == nil || slices.Contains(t.Calls, nil) || slices.Contains(t.Origin, nil) {
		return t, errBadState
	}
	columns := []*[]float32{&t.Runs, &t.Total, &t.Before, &t.After}
	for _, column := range columns {
		*column = make([]float32, frames)
	}
	for rows := floatsIn(c.Rows); len(rows) > len(columns); rows = rows[1+len(columns):] {
		if !(rows[0] >= 0 && rows[0] < float32(frames)) { // NaN fails this too.
			return t, errBadState
		}
		for i, column := range columns {
			(*column)[int(rows[0])] = rows[1+i]
		}
	}
	return t, nil
}
