package film

import (
	"context"
	"image"
	"slices"
)

// Even a correct game is not pixel-identical on two displays, because their frames fall at different times. So a cell
// counts as different only if the other film has no similar colour nearby, at the same moment or the moments just
// before and after. Anything that also differs between two seeds on one display is random, and is ignored. Each
// remaining difference is marked in the picture that shows a thing there, and not in the one that shows background.

const (
	// leastContrast is the smallest colour difference that counts, out of 255. It is well above JPEG noise.
	leastContrast = 28
	// nearby is how many cells away a matching colour may be, which is 1% of the picture. Together with the
	// neighbouring moments, this allows for a thing that crosses the picture in one second.
	nearby = 2
	// leastCells is the smallest region that is marked, so that a stray cell is ignored.
	leastCells = 3
	// If there are more marks than this, or they cover more of the picture, nothing is marked, because no single thing
	// would stand out.
	mostMarks       = 12
	mostMarkedShare = 0.35
	// A surface counts as background if it covers leastBackgroundShare of the picture, and is leastBackgroundRatio
	// times as large as the surface at the same cell in the other picture.
	leastBackgroundShare = 0.05
	leastBackgroundRatio = 3
	// If this fraction of a surface differs, the whole surface has moved. If less differs, something else has only
	// moved across it.
	leastMovedShare = 0.05
	// A colour also counts as background if a cell shows it for leastStillShare of both films, and leastTimeRatio times
	// as long as the other colour. The share is over a half, so a thing that comes to rest in only one film cannot
	// reach it.
	leastStillShare = 0.55
	leastTimeRatio  = 2
)

// Mark is a place at which one display shows something that the other does not.
type Mark struct {
	Box image.Rectangle // This is in the still's px.
	// IsThing is set if this display is known to have a thing there, where the other has background.
	IsThing bool
}

// reel is one display's film, in cells.
type reel struct {
	grids []*grid
	// control is the same film with different random numbers. It is nil if both displays got the same random numbers.
	control []*grid
}

func (p *Pair) mark(ctx context.Context, films, controls *bothFilms) (err error) {
	var reference, other reel
	if reference.grids, other.grids, err = films.grids(ctx); err != nil {
		return err
	}
	if controls != nil {
		if reference.control, other.control, err = controls.grids(ctx); err != nil {
			return err
		}
	}
	all := slices.Concat(reference.grids, other.grids, reference.control, other.control)
	if slices.ContainsFunc(all, func(g *grid) bool { return !g.hasSizeOf(all[0]) }) {
		return nil // The game has changed the size of its window.
	}
	p.WasCompared = true
	hasChance := make([]bool, len(p.Moments))
	err = forEach(ctx, len(p.Moments), func(i int) error {
		byChance := slices.Concat(reference.cellsOfChance(i), other.cellsOfChance(i))
		hasChance[i] = len(byChance) >= leastCells
		p.Moments[i].mark(reference, other, i, byChance)
		return nil
	})
	p.HasChance = slices.Contains(hasChance, true)
	return err
}

func (b *bothFilms) grids(ctx context.Context) (reference, other []*grid, err error) {
	if reference, err = gridsOf(ctx, b.reference[:b.length()]); err != nil {
		return nil, nil, err
	}
	other, err = gridsOf(ctx, b.other[:b.length()])
	return reference, other, err
}

// cellsOfChance lists the cells that have another colour with another seed.
func (r reel) cellsOfChance(moment int) (cells []int) {
	if r.control == nil {
		return nil
	}
	for cell, c := range r.grids[moment].cells {
		// With the other seed, the game may have ended by now.
		if moment >= len(r.control) || c.distance(r.control[moment].cells[cell]) >= leastContrast {
			cells = append(cells, cell)
		}
	}
	return cells
}

// lacks reports whether colour c is clearly outside the range of colours near a cell, at this moment and its two
// neighbours.
func (r reel) lacks(c colour, cell, moment int) bool {
	lowest := r.grids[moment].cells[cell]
	highest := lowest
	for _, g := range r.grids[max(moment-1, 0):min(moment+2, len(r.grids))] {
		g.eachNear(cell, nearby, func(near int) {
			for channel, value := range g.cells[near] {
				lowest[channel] = min(lowest[channel], value)
				highest[channel] = max(highest[channel], value)
			}
		})
	}
	var nearest colour
	for channel, value := range c {
		nearest[channel] = min(max(value, lowest[channel]), highest[channel])
	}
	return c.distance(nearest) >= leastContrast
}

// shareShown is the share of the moments in which a cell has a colour.
func (r reel) shareShown(c colour, cell int) float64 {
	var count float64
	for _, g := range r.grids {
		if c.distance(g.cells[cell]) < leastContrast {
			count++
		}
	}
	return count / float64(len(r.grids))
}

// differingCells returns the cells that differ between the two films at a moment. It drops tiny clusters, and any
// cluster that includes a cell in byChance.
func differingCells(reference, other reel, moment int, byChance []int) (cells []int) {
	a, b := reference.grids[moment], other.grids[moment]
	for cell := range a.cells {
		differs := a.cells[cell].distance(b.cells[cell]) >= leastContrast
		if differs && (reference.lacks(b.cells[cell], cell, moment) || other.lacks(a.cells[cell], cell, moment)) {
			cells = append(cells, cell)
		}
	}
	isChance := make([]bool, len(a.cells))
	for _, cell := range byChance {
		isChance[cell] = true
	}
	var kept []int
	for _, cluster := range a.clusters(cells, nearby) {
		if len(cluster.cells) >= leastCells && !slices.ContainsFunc(cluster.cells, func(cell int) bool { return isChance[cell] }) {
			kept = append(kept, cluster.cells...)
		}
	}
	return kept
}

// view is one display's picture of a moment, as it is being marked.
type view struct {
	*grid
	surfaces []*region
	things   []int // At these cells it has a thing, and the other display has background.
}

func (m *Moment) mark(reference, other reel, moment int, byChance []int) {
	cells := differingCells(reference, other, moment, byChance)
	if len(cells) == 0 {
		return
	}
	a := &view{grid: reference.grids[moment], surfaces: reference.grids[moment].surfaces()}
	b := &view{grid: other.grids[moment], surfaces: other.grids[moment].surfaces()}
	shareShown := func(v *view, cell int) float64 {
		return (reference.shareShown(v.cells[cell], cell) + other.shareShown(v.cells[cell], cell)) / 2
	}
	outlasts := func(background, thing *view, cell int) bool {
		return shareShown(background, cell) >= max(leastStillShare, leastTimeRatio*shareShown(thing, cell))
	}
	var undecided []int
	for _, cell := range cells {
		switch {
		case b.isBackgroundOf(a, cell):
			a.things = append(a.things, cell)
		case a.isBackgroundOf(b, cell):
			b.things = append(b.things, cell)
		case outlasts(b, a, cell):
			a.things = append(a.things, cell)
		case outlasts(a, b, cell):
			b.things = append(b.things, cell)
		default:
			undecided = append(undecided, cell)
		}
	}
	m.Reference.Marks = a.thingMarks()
	m.Other.Marks = b.thingMarks()
	things := slices.Concat(m.Reference.Marks, m.Other.Marks)
	for _, cluster := range a.clusters(undecided, nearby) {
		mark := a.markOf(cluster)
		if len(cluster.cells) >= leastCells && !slices.ContainsFunc(things, func(thing Mark) bool { return thing.Box.Overlaps(mark.Box) }) {
			m.Reference.Marks = append(m.Reference.Marks, mark)
			m.Other.Marks = append(m.Other.Marks, mark)
		}
	}
	if a.isCrowdedBy(m.Reference.Marks) || a.isCrowdedBy(m.Other.Marks) {
		m.IsAllDifferent = true
		m.Reference.Marks = nil
		m.Other.Marks = nil
	}
}

// isBackgroundOf reports whether v has a large surface at a cell, where the other view has a much smaller one.
func (v *view) isBackgroundOf(other *view, cell int) bool {
	size := v.surfaceSizeAt(cell)
	return float64(size) >= leastBackgroundShare*float64(len(v.cells)) && size >= leastBackgroundRatio*other.surfaceSizeAt(cell)
}

// surfaceSizeAt returns the size of the largest nearby surface with a similar colour. So a speck of JPEG noise counts
// as part of the surface around it.
func (v *view) surfaceSizeAt(cell int) (size int) {
	v.eachNear(cell, nearby, func(near int) {
		if v.cells[cell].distance(v.cells[near]) < leastContrast {
			size = max(size, len(v.surfaces[near].cells))
		}
	})
	return size
}

// thingMarks returns a mark for each thing in the view. It marks the whole of a surface that has moved, because a
// plain-coloured thing that moves a little differs only at its edges.
func (v *view) thingMarks() (marks []Mark) {
	differing := map[*region]int{}
	for _, cell := range v.things {
		differing[v.surfaces[cell]]++
	}
	cells := slices.Clone(v.things)
	for surface, count := range differing {
		if float64(count) >= leastMovedShare*float64(len(surface.cells)) {
			cells = append(cells, surface.cells...)
		}
	}
	slices.Sort(cells)
	for _, cluster := range v.clusters(cells, nearby) {
		if len(cluster.cells) >= leastCells {
			mark := v.markOf(cluster)
			mark.IsThing = true
			marks = append(marks, mark)
		}
	}
	return marks
}

// markOf returns the box round a region, in px, with a margin for soft edges.
func (g *grid) markOf(p *region) Mark {
	box := p.box.Inset(-nearby).Intersect(image.Rect(0, 0, g.width, g.height))
	return Mark{Box: image.Rectangle{Min: box.Min.Mul(g.cellSize), Max: box.Max.Mul(g.cellSize)}}
}

func (g *grid) isCrowdedBy(marks []Mark) bool {
	var area int
	for _, mark := range marks {
		area += mark.Box.Dx() * mark.Box.Dy()
	}
	return len(marks) > mostMarks || float64(area) > mostMarkedShare*float64(len(g.cells)*g.cellSize*g.cellSize)
}
