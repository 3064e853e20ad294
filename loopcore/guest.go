package loopcore

// guest remembers what an inspector has done to a game, so that it can be undone
// when the inspector goes. What the game has chosen for itself is never undone.
type guest struct {
	edits     map[string]guestEdit
	holding   bool        // The present pause is the guest's doing.
	armed     bool        // The present breakpoints are the guest's.
	ownPoints Breakpoints // The game itself set these last.
}

// guestEdit is one key's value as the game had it, and as the guest set it.
type guestEdit struct{ own, given string }

// noteCommand takes any command but Set, just before it is carried out.
func (g *guest) noteCommand(c Command, paused bool) {
	switch c.Op {
	case Break:
		g.armed = c.Guest
		if !c.Guest {
			g.ownPoints = c.Breakpoints
		}
	case Resume:
		g.holding = false
	case Pause, StepLine, StepUpdate, StepFrame, StepBack, Seek:
		g.holding = c.Guest && (g.holding || !paused)
	}
}

// noteSet takes a Set that was obeyed, with all values from before and after it.
func (g *guest) noteSet(c Command, before, after Patch) {
	if !c.Guest {
		for name := range c.Patch {
			delete(g.edits, NormalName(name))
		}
		return
	}
	if g.edits == nil {
		g.edits = map[string]guestEdit{}
	}
	for key, now := range after {
		if now == before[key] {
			continue
		}
		edit, editedBefore := g.edits[key]
		if !editedBefore || edit.given != before[key] {
			edit.own = before[key]
		}
		edit.given = now
		g.edits[key] = edit
	}
}

// release returns the commands that undo the guest's breakpoints and pause.
func (g *guest) release() (undo []Command) {
	if g.armed {
		undo = append(undo, Command{Op: Break, Breakpoints: g.ownPoints})
	}
	if g.holding {
		undo = append(undo, Command{Op: Resume})
	}
	g.armed = false
	g.holding = false
	return undo
}

// unset returns the commands that undo the guest's settings. A game can write
// to its own parameter at any time, so a value that has moved is the game's.
func (g *guest) unset(present Patch) (undo []Command) {
	for _, key := range present.Keys() {
		if edit, edited := g.edits[key]; edited && edit.given == present[key] {
			undo = append(undo, Command{Op: Set, Patch: Patch{key: edit.own}})
		}
	}
	g.edits = nil
	return undo
}
