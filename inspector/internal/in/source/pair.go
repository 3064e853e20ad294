package source

import "github.com/loopscope/loopscope/loopcore"

// pair shows two files side by side, as two lanes. They cannot be played or changed.
type pair struct {
	sides [2]Source
	name  string
}

// Pair joins two sources into one. Both must come from Load, and must already be closed.
func Pair(name string, before, after Source) Source {
	p := pair{sides: [2]Source{before, after}, name: name}
	for _, side := range p.sides {
		side.Lanes()[0].Canvas = nil // No scene is drawn.
	}
	return p
}

func (p pair) Lanes() []*Lane { return []*Lane{p.sides[0].Lanes()[0], p.sides[1].Lanes()[0]} }

func (p pair) About() About {
	before, after := p.sides[0].About(), p.sides[1].About()
	return About{Clock: p.name, Complete: true, Builtin: before.Builtin && after.Builtin, TimesOnly: before.TimesOnly && after.TimesOnly}
}

func (pair) Can() Abilities {
	can := capture{new(stored)}.Can()
	for _, ability := range []*Ability{&can.Pause, &can.StepUpdate, &can.StepFrame, &can.Rewind, &can.Restart} {
		*ability = lacking("open one of the two files alone to play it")
	}
	return can
}

func (pair) Takes(string) Ability       { return alreadyHappened }
func (pair) Configure(Change) bool      { return false }
func (pair) Poll() []Notice             { return nil }
func (pair) Send(int, loopcore.Command) {}
func (pair) Visit(int, int64)           {}
func (pair) SetView(View)               {}
func (pair) Restart() bool              { return true }
func (pair) Close()                     {}
