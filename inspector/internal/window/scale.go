package window

// GLFW is linked in with giu's backend, which does not hand this function on.

// int glfwGetPlatform(void);
import "C"

import "github.com/AllenDang/cimgui-go/imgui"

// platform is GLFW's number for a window system.
type platform int

const (
	platformWindows platform = 0x00060001 + iota
	platformMacOS
	platformWayland
	platformX11
)

func presentPlatform() platform { return platform(C.glfwGetPlatform()) }

// scaleOfMonitor is how much we must enlarge what we draw. Call it once the window is open.
func scaleOfMonitor() float32 {
	return ownScale(presentPlatform(), imgui.CurrentStyle().FontScaleDpi())
}

// ownScale is our share of a monitor's scale. On macOS and Wayland, GLFW enlarges
// the whole framebuffer, so scaling there too would do it twice.
func ownScale(system platform, monitor float32) float32 {
	if system == platformMacOS || system == platformWayland {
		return 1
	}
	return max(monitor, 1)
}
