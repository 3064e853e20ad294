package window

// giu's backend links GLFW, but does not expose these functions.

// void *glfwGetPrimaryMonitor(void);
// void glfwGetMonitorWorkarea(void *monitor, int *x, int *y, int *width, int *height);
import "C"

import (
	"image"

	"github.com/AllenDang/giu"
)

// browserEdge, in px, allows for the borders of both windows.
const browserEdge = 16

// placement keeps our window from being covered by the browser's, which opens at the left of the screen.
type placement struct {
	window *giu.MasterWindow

	isAside bool
	// ownWidth is the width that the user chose. asideWidth is the width that we gave the window to fit beside the browser.
	ownWidth, asideWidth int
}

// follow moves the window aside once when a page is attached, and restores its width when the page is left.
// pageWidth is 0 while no page is attached.
func (p *placement) follow(pageWidth int, scale float32) {
	if (pageWidth > 0) == p.isAside {
		return
	}
	p.isAside = pageWidth > 0
	width, height := p.window.GetSize()
	_, y := p.window.GetPos()
	screen := workArea()
	if screen.Empty() {
		return
	}
	if !p.isAside {
		if own := p.chosenWidth(width); own != width {
			p.window.SetPos(max(screen.Max.X-own, screen.Min.X), y)
			p.window.SetSize(own, height)
		}
		return
	}
	scaled := func(px int) int { return int(float32(px) * scale) }
	x, aside := besideBrowser(screen, scaled(pageWidth+browserEdge), width, scaled(narrowWidth+2*browserEdge))
	p.ownWidth, p.asideWidth = width, aside
	p.window.SetSize(aside, height)
	p.window.SetPos(x, y)
}

// chosenWidth returns the user's own width if we have narrowed the window, and otherwise width. So our narrowing
// is not saved as a preference.
func (p *placement) chosenWidth(width int) int {
	if width == p.asideWidth {
		return p.ownWidth
	}
	return width
}

// besideBrowser returns the window's position and width to the right of the browser. The window is narrowed to
// fit, but not below leastWidth. If it still does not fit, the browser overlaps its left side, so that the
// findings on the right stay visible.
func besideBrowser(screen image.Rectangle, browserWidth, ownWidth, leastWidth int) (x, width int) {
	width = min(ownWidth, max(screen.Dx()-browserWidth, leastWidth))
	return max(min(screen.Min.X+browserWidth, screen.Max.X-width), screen.Min.X), width
}

// workArea returns the main monitor's area without its task bars. It is empty if that is not known.
func workArea() image.Rectangle {
	monitor := C.glfwGetPrimaryMonitor()
	// Wayland lets no window choose its place.
	if monitor == nil || presentPlatform() == platformWayland {
		return image.Rectangle{}
	}
	var x, y, width, height C.int
	C.glfwGetMonitorWorkarea(monitor, &x, &y, &width, &height)
	return image.Rect(int(x), int(y), int(x+width), int(y+height))
}
