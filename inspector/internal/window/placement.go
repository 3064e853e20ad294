package window

// GLFW is linked in with giu's backend, which does not hand these functions on.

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
	// ownWidth is the width that the user chose, while the window has been narrowed to asideWidth.
	ownWidth, asideWidth int
}

// follow moves the window once when a page is attached. It takes 0 while there is none.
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

// chosenWidth undoes our own narrowing, so that it is not saved as the user's choice.
func (p *placement) chosenWidth(width int) int {
	if width == p.asideWidth {
		return p.ownWidth
	}
	return width
}

// besideBrowser narrows the window to the room that is left, but not below leastWidth.
// Where it still does not fit, its right side stays in the clear, which has the findings.
func besideBrowser(screen image.Rectangle, browserWidth, ownWidth, leastWidth int) (x, width int) {
	width = min(ownWidth, max(screen.Dx()-browserWidth, leastWidth))
	return max(min(screen.Min.X+browserWidth, screen.Max.X-width), screen.Min.X), width
}

// workArea is the main monitor, less its task bars. It is empty if that is not known.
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
