package loopcode

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// An engine has its own loop, so this file generates settings for it. docs/code.md lists the engine versions
// whose documentation was checked. For Unity, that was the reference for Time, Application.targetFrameRate and
// QualitySettings.

// snippet builds the text of an engine's settings.
type snippet struct {
	loopcore.Settings
	text strings.Builder
}

func (s *snippet) line(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

func (s *snippet) lineIf(holds bool, format string, args ...any) {
	if holds {
		s.line(format, args...)
	}
}

func (s *snippet) blends() bool { return s.Blend != loopcore.BlendNone }

func (s *snippet) speed() string { return floatLiteral(1 / s.Slow) }

// wholeRate rounds the update rate, for an engine that accepts only whole numbers. If that changes the rate, it
// writes a note, using comment as the comment marker.
func (s *snippet) wholeRate(comment string) float64 {
	rate := math.Round(s.Step.Rate())
	s.lineIf(rate != s.Step.Rate(), "%s The engine takes whole rates, so %s Hz is rounded.", comment, readable.Number(s.Step.Rate()))
	return rate
}

// longestFrame returns the most time that one frame may simulate, in seconds. It is the stricter of max_frame
// and max_updates, because most engines have only one such limit.
func (s *snippet) longestFrame() float64 {
	if s.MaxUpdates > 0 {
		return min(s.MaxFrame.Seconds(), float64(s.MaxUpdates)*s.Step.Seconds())
	}
	return s.MaxFrame.Seconds()
}

// maxSteps returns longestFrame as a number of steps.
func (s *snippet) maxSteps() float64 { return max(math.Round(s.longestFrame()*s.Step.Rate()), 1) }

const godotInterpolation = "\t# In the project settings, turn on physics/common/physics_interpolation. It needs %s."

func godot4(s *snippet) {
	s.line("# Godot 4. Put this in an autoload. Move things in _physics_process, by its delta.")
	s.line("func _ready() -> void:")
	s.line("\tEngine.physics_ticks_per_second = %.0f", s.wholeRate("\t#"))
	s.line("\tEngine.max_physics_steps_per_frame = %.0f", s.maxSteps())
	s.lineIf(s.FPS > 0, "\tEngine.max_fps = %.0f", s.FPS)
	s.lineIf(s.Slow != 1, "\tEngine.time_scale = %s # This shrinks delta, so results can change.", s.speed())
	s.lineIf(s.blends(), godotInterpolation, "4.3 for 2D, and 4.4 for 3D")
}

func godot3(s *snippet) {
	s.line("# Godot 3. Put this in an autoload. Move things in _physics_process, by its delta.")
	s.line("# The engine keeps its own limit on the steps in one frame.")
	s.line("func _ready() -> void:")
	s.line("\tEngine.iterations_per_second = %.0f", s.wholeRate("\t#"))
	s.lineIf(s.FPS > 0, "\tEngine.target_fps = %.0f", s.FPS)
	s.lineIf(s.Slow != 1, "\tEngine.time_scale = %s # This shrinks delta, so results can change.", s.speed())
	s.lineIf(s.blends(), godotInterpolation, "3.5 for 3D, and 3.6 for 2D")
}

func unity(s *snippet) {
	s.line("// Unity. Run this once, as in Awake. Move things in FixedUpdate, by Time.fixedDeltaTime.")
	s.line("Time.fixedDeltaTime = %sf;", stepLiteral(s.Settings, "f"))
	s.line("Time.maximumDeltaTime = %sf;", readable.Rounded(s.longestFrame(), 4))
	s.lineIf(s.Slow != 1, "Time.timeScale = %sf;", s.speed())
	s.lineIf(s.FPS > 0, "QualitySettings.vSyncCount = 0; // With vsync, desktop and web builds ignore the next line.")
	s.lineIf(s.FPS > 0, "Application.targetFrameRate = %.0f;", s.FPS)
	s.lineIf(s.FPS == 0 && s.Sync == loopcore.SyncOff, "QualitySettings.vSyncCount = 0;")
	s.lineIf(s.Queue > 0 && s.Sync != loopcore.SyncOff, "QualitySettings.maxQueuedFrames = %d; // This is for Direct3D.", s.Queue)
	mode := map[loopcore.Blend]string{loopcore.Interpolate: "Interpolate", loopcore.Extrapolate: "Extrapolate"}[s.Blend]
	s.lineIf(s.blends(), "// Do this for each body that the player watches. A Rigidbody2D takes RigidbodyInterpolation2D.")
	s.lineIf(s.blends(), "GetComponent<Rigidbody>().interpolation = RigidbodyInterpolation.%s;", mode)
}

func bevy(s *snippet) {
	s.line("// Bevy. Move things in FixedUpdate systems, by the delta of their Time.")
	s.line("app.insert_resource(Time::<Fixed>::from_hz(%s));", floatLiteral(s.Step.Rate()))
	s.line("app.insert_resource(Time::<Virtual>::from_max_delta(std::time::Duration::from_millis(%.0f)));", math.Ceil(s.longestFrame()*1000))
	s.lineIf(s.Slow != 1, "app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(%s);", s.speed())
	s.lineIf(s.Sync == loopcore.SyncOff, "// In your Window, set present_mode: PresentMode::AutoNoVsync.")
	s.lineIf(s.Queue > 0 && s.Sync != loopcore.SyncOff, "// In your Window, set desired_maximum_frame_latency: std::num::NonZero::new(%d).", s.Queue)
	s.lineIf(s.FPS > 0, "// Bevy has no frame cap of its own, so the cap of %g fps is left out.", s.FPS)
	s.lineIf(s.blends(), "// Bevy does not interpolate for you. Keep each position from before its last update,\n"+
		"// and draw previous.lerp(current, fixed_time.overstep_fraction()), where fixed_time is a Res<Time<Fixed>>.")
}

func phaser(s *snippet) {
	rate := readable.Number(s.Step.Rate())
	s.line("// Phaser 3.90 or 4. Merge this into your game's config, and keep the physics that you use.")
	s.line("// Let bodies move by their velocity. A scene's update still runs once in each frame, so scale by its delta there.")
	s.lineIf(s.blends(), "// Phaser does not interpolate, so motion judders on a display whose rate does not divide %s Hz.", rate)
	s.line("const timing = {")
	s.lineIf(s.FPS > 0, "  fps: { limit: %g },", s.FPS)
	s.line("  physics: {")
	s.line("    arcade: { fixedStep: true, fps: %s, timeScale: %s },", rate, readable.Number(s.Slow))
	s.line("    matter: { runner: { fps: %s, maxUpdates: %.0f, maxFrameTime: %.0f }, timing: { timeScale: %s } },",
		rate, s.maxSteps(), math.Ceil(s.longestFrame()*1000), readable.Number(1/s.Slow))
	s.line("  },")
	s.line("};")
}

func ebitengine(s *snippet) {
	s.line("// Ebitengine. Call this before RunGame. The engine keeps its own limit on the ticks in one frame.")
	s.line("ebiten.SetTPS(%.0f)", s.wholeRate("//"))
	s.lineIf(s.Sync == loopcore.SyncOff, "ebiten.SetVsyncEnabled(false)")
	s.lineIf(s.FPS > 0, "// Ebitengine has no frame cap of its own, so the cap of %g fps is left out.", s.FPS)
	s.line("")
	s.line("// In Update, multiply each speed by this. A game that counts ticks changes speed with the TPS.")
	s.line("dt := %s / float64(ebiten.TPS())", s.speed())
	s.lineIf(s.blends(), "\n// Ebitengine does not interpolate. To get alpha, call ebitenscope.RunGame, and give your game\n"+
		"// DrawInterpolated(screen *ebiten.Image, alpha float64). Draw previous + (current-previous)*alpha there.")
}
