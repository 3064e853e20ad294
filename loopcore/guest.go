package loopcore

// guest records the changes that an inspector (the "guest") has made to a game, so that they can be undone
// when the inspector disconnects. Changes that the game made itself are never undone.
type guest struct {
	edits     map[string]guestEdit
	ownsPause bool        // The inspector caused the current pause.
	armed     bool        // The inspector set the current breakpoints.
	ownPoints Breakpoints // The breakpoints that the game itself last set.
}

// guestEdit holds two values of one setting: the game's own value, and the value given by the inspector.
type guestEdit struct{ own, given string }

// noteCommand records who owns the pause and the breakpoints. Call it just before running any command except Set.
func (g *guest) noteCommand(c Command, paused bool) {
	switch c.Op {
	case Break:
		g.armed = c.Guest
		if !c.Guest {
			g.ownPoints = c.Breakpoints
		}
	case Resume:
		g.ownsPause = false
	case Pause, StepLine, StepUpdate, StepFrame, StepBack, Seek:
		g.ownsPause = c.Guest && (g.ownsPause || !paused)
	}
}

// noteSet records what a successful Set command changed. before and after hold every setting and parameter.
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

// release returns the commands that undo the inspector's breakpoints and pause.
func (g *guest) release() (undo []Command) {
	if g.armed {
		undo = append(undo, Command{Op: Break, Breakpoints: g.ownPoints})
	}
	if g.ownsPause {
		undo = append(undo, Command{Op: Resume})
	}
	g.armed = false
	g.ownsPause = false
	return undo
}

// unset returns the commands that undo the inspector's setting changes. It skips a value that differs from
// what the inspector set, because the game has written to that parameter since.
func (g *guest) unset(present Patch) (undo []Command) {
	for _, key := range present.Keys() {
		if edit, edited := g.edits[key]; edited && edit.given == present[key] {
			undo = append(undo, Command{Op: Set, Patch: Patch{key: edit.own}})
		}
	}
	g.edits = nil
	return undo
}
