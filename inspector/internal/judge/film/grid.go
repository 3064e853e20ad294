package film

import (
	"context"
	"image"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// mostCellsAcross sets the size of a cell. A cell is large enough to average out JPEG noise, and small enough to show a
// bullet.
const mostCellsAcross = 200

// colour has red, green and blue.
type colour [3]uint8

// distance is the largest difference in any channel.
func (c colour) distance(other colour) (most int) {
	for i := range c {
		most = max(most, int(c[i])-int(other[i]), int(other[i])-int(c[i]))
	}
	return most
}

// grid is a picture in coarse cells, row by row.
type grid struct {
	width, height int
	cellSize      int // This is in the picture's px.
	cells         []colour
}

func gridOf(picture *image.RGBA) *grid {
	size := picture.Rect.Size()
	side := (max(size.X, size.Y) + mostCellsAcross - 1) / mostCellsAcross
	g := &grid{width: size.X / side, height: size.Y / side, cellSize: side}
	g.cells = make([]colour, g.width*g.height)
	for i := range g.cells {
		var sums [3]int
		for row := range side {
			pixels := picture.Pix[picture.PixOffset(i%g.width*side, i/g.width*side+row):]
			for column := range side {
				for channel := range sums {
					sums[channel] += int(pixels[4*column+channel])
				}
			}
		}
		for channel, sum := range sums {
			g.cells[i][channel] = uint8(sum / (side * side))
		}
	}
	return g
}

func gridsOf(ctx context.Context, stills []probe.Still) ([]*grid, error) {
	grids := make([]*grid, len(stills))
	return grids, forEach(ctx, len(stills), func(i int) error {
		picture, err := gamepicture.DecodeStill(stills[i].JPEG)
		if err == nil {
			grids[i] = gridOf(picture)
		}
		return err
	})
}

// forEach does some work for each index, on all cores.
func forEach(ctx context.Context, count int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && ctx.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (g *grid) hasSizeOf(other *grid) bool { return g.width == other.width && g.height == other.height }

// boxOf returns a cell's rectangle, measured in cells.
func (g *grid) boxOf(cell int) image.Rectangle {
	x, y := cell%g.width, cell/g.width
	return image.Rect(x, y, x+1, y+1)
}

// eachNear visits every cell at most reach cells away from the given cell, including that cell.
func (g *grid) eachNear(cell, reach int, visit func(near int)) {
	x, y := cell%g.width, cell/g.width
	for row := max(y-reach, 0); row <= min(y+reach, g.height-1); row++ {
		for column := max(x-reach, 0); column <= min(x+reach, g.width-1); column++ {
			visit(row*g.width + column)
		}
	}
}

// region is a connected set of cells.
type region struct {
	cells []int
	box   image.Rectangle
}

// floodFill returns the region that grows from one cell. A cell is added if it is within reach of a member, and joins
// allows it. Added cells are marked in isTaken.
func (g *grid) floodFill(from, reach int, isTaken []bool, joins func(cell, next int) bool) *region {
	p := &region{cells: []int{from}}
	isTaken[from] = true
	for i := 0; i < len(p.cells); i++ {
		cell := p.cells[i]
		p.box = p.box.Union(g.boxOf(cell))
		g.eachNear(cell, reach, func(next int) {
			if !isTaken[next] && joins(cell, next) {
				isTaken[next] = true
				p.cells = append(p.cells, next)
			}
		})
	}
	return p
}

// smoothStep is the most that a colour changes from cell to cell within a gradient, such as a sky.
const smoothStep = 8

// surfaces returns, for each cell, the surface that it belongs to. A surface is a region of one colour or one smooth
// gradient.
func (g *grid) surfaces() []*region {
	surfaces := make([]*region, len(g.cells))
	isTaken := make([]bool, len(g.cells))
	isSmooth := func(cell, next int) bool { return g.cells[cell].distance(g.cells[next]) <= smoothStep }
	for cell := range g.cells {
		if isTaken[cell] {
			continue
		}
		surface := g.floodFill(cell, 1, isTaken, isSmooth)
		for _, member := range surface.cells {
			surfaces[member] = surface
		}
	}
	return surfaces
}

// clusters groups the given cells into regions. Cells up to reach apart count as connected.
func (g *grid) clusters(cells []int, reach int) (clusters []*region) {
	isTaken := slices.Repeat([]bool{true}, len(g.cells))
	for _, cell := range cells {
		isTaken[cell] = false
	}
	for _, cell := range cells {
		if !isTaken[cell] {
			clusters = append(clusters, g.floodFill(cell, reach, isTaken, func(int, int) bool { return true }))
		}
	}
	return clusters
}
