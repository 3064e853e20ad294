package window

// giu's backend links GLFW, but does not expose this function.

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

// ownScale returns the part of the monitor's scale that we must apply ourselves. On macOS and Wayland, GLFW already enlarges the
// whole framebuffer, so it is 1.
func ownScale(system platform, monitor float32) float32 {
	if system == platformMacOS || system == platformWayland {
		return 1
	}
	return max(monitor, 1)
}
