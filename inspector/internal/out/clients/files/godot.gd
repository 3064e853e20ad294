#if godot3
# This autoload connects a Godot 3 game to the loopscope inspector.
# "loopscope client godot3" writes this file, and docs/clients.md is its manual.
#if godot4
# This autoload connects a Godot 4 game to the loopscope inspector.
# "loopscope client godot4" writes this file, and docs/clients.md is its manual.
#end
#
#if godot3
# Add it under Project Settings, AutoLoad, with the name Loopscope. Without
# LOOPSCOPE_ADDR in the environment it does nothing. Use it from the main thread only.
# It is tested with Godot 3.2.3 on Linux.
#if godot4
# Add it under Project Settings, Globals, Autoload, with the name Loopscope.
# Without LOOPSCOPE_ADDR in the environment it does nothing. Use it from the main thread only.
#
# It is UNTESTED: it is written from Godot 4's documentation, and has never been run.
#end
extends Node

# These three are the protocol's limits.
const _MOST_ZONES: int = 4096
const _MOST_WATCHES: int = 64
const _MOST_PARAMS: int = 256
# A name must fit beside a slider.
const _LONGEST_NAME: int = 63
# The send buffer holds minutes of ordinary frames. When it is full, frames are dropped. The inspector counts them from
# the gap in frame numbers.
const _MOST_UNSENT_BYTES: int = 4 << 20
# The inspector sends a message every second. After this long without one, the game resumes with its own settings.
const _SILENCE_TIMEOUT_USEC: int = 10000000
# One frame counts at most this much towards that timeout. A longer gap may mean that the whole machine was suspended.
const _MOST_SILENCE_PER_FRAME_USEC: int = 1000000
# On exit, the game waits up to this long for its last frames to be sent. The Go client does the same.
const _CLOSE_TIMEOUT_USEC: int = 1000000
# These are the inspector's ranges for the settings. It refuses a game that reports a value outside them.
const _HIGHEST_FPS: int = 1000
const _HIGHEST_RATE: int = 10000
const _LOWEST_SLOW: float = 0.1
const _HIGHEST_SLOW: float = 100.0
# Below this time scale the game counts as paused: a day of play would be under a second of game time.
const _LEAST_TIME_SCALE: float = 0.00001
# This is the time scale during a pause. A day's pause is then under 0.1 ms of game time. It is not 0, because a node
# that runs during a pause may divide by delta.
const _PAUSED_TIME_SCALE: float = 0.000000001
#if godot4
# These three are the protocol's limits for screenshots.
const _PICTURE_SIZE: int = 400
const _MOST_PICTURE_BYTES: int = 64 << 10
const _PICTURE_INTERVAL_USEC: int = 250000
# At this JPEG quality, a detailed screenshot should fit in _MOST_PICTURE_BYTES.
const _PICTURE_QUALITY: float = 0.6
#end
# This priority is higher than any that a game uses, so this node's _process runs last and can end the frame.
const _LAST_PRIORITY: int = 1 << 30

const _FLAG_STEPPED: int = 1
const _FLAG_CHANGED: int = 2
const _FLAG_BLENDED: int = 64
const _NEWLINE: int = 10

# Set this if the game interpolates between physics ticks in its own code, or moves everything in _process. The
# engine's physics interpolation is detected automatically.
var interpolated: bool = false
#if godot4
# Taking a screenshot waits for the GPU, four times a second. Set this to false if that causes stutter.
var sends_pictures: bool = true
#end

# This is null while there is no inspector.
var _link: StreamPeerTCP = null
var _outbox: Array[PackedByteArray] = []
var _unsent_bytes: int = 0
var _inbox: PackedByteArray = PackedByteArray()
var _silence_usec: int = 0
var _status_is_due: bool = false
var _lost_frame: Dictionary = {}
#if godot4
var _last_picture_usec: int = 0
#end

var _is_paused: bool = false
var _holds_tree: bool = false
var _holds_timers: bool = false
var _time_scale_before_hold: float = 1.0
var _game_is_stopped: bool = false
var _steps: Array[String] = []
var _breakpoints: Dictionary = {}
var _is_at_breakpoint: bool = false
var _hit_in_this_frame: bool = false
var _last_work_was_slow: bool = false
var _reason: String = ""

# This holds the values that the inspector has set, by setting name.
var _given: Dictionary = {}
# _own_settings holds the engine settings that the game chose. _applied_settings holds what this node last wrote to the
# engine.
var _own_settings: Dictionary = {}
var _applied_settings: Dictionary = {}
var _setting_changed: bool = false

var _is_in_frame: bool = false
var _is_measuring: bool = false
var _is_updating: bool = false
var _frame_began_usec: int = 0
var _update_began_usec: int = 0
var _interval_usec: int = 0
var _update_usec: int = 0
var _updates: int = 0
var _skipped_updates: int = 0
var _time_scale: float = 1.0
var _last_alpha: float = 0.0

var _frame_number: int = 0
var _tick: int = 0
var _time_usec: int = 0
var _game_seconds: float = 0.0
var _step_seconds: float = 0.0

var _zones: Array[Dictionary] = []
var _open_zones: Array[Dictionary] = []
var _watches: Dictionary = {}
var _checked_watches: Dictionary = {}
var _params: Dictionary = {}


# Starts to time a part of a frame. Zones may nest, and a frame keeps 4,096.
func begin_zone(zone_name: String) -> void:
	if not _is_measuring:
		return
	var zone: Dictionary = {
		"name": zone_name.substr(0, _LONGEST_NAME),
		"depth": _open_zones.size(),
		"start_ns": (_now_usec() - _frame_began_usec) * 1000,
	}
	_open_zones.append(zone)
	if _zones.size() < _MOST_ZONES:
		_zones.append(zone)


# Ends the zone that began last.
func end_zone() -> void:
	if _is_measuring and not _open_zones.is_empty():
		var zone: Dictionary = _open_zones.pop_back()
		zone["length_ns"] = (_now_usec() - _frame_began_usec) * 1000 - zone["start_ns"]


# Plots a number. Every frame reports the value until it is set again. A game can have 64 watches.
func watch(watch_name: String, value: float) -> void:
	if _link == null:
		return
	var short_name: String = watch_name.substr(0, _LONGEST_NAME)
	if _watches.has(short_name) or _watches.size() < _MOST_WATCHES:
		_watches[short_name] = value


# Adds a slider to the inspector, and returns the slider's value. A game can have 256 parameters. Always pass the
# game's own value, and never overwrite that value with the result.
func param(param_name: String, own_value: float, lowest: float, highest: float) -> float:
	if _link == null or not _is_finite(own_value) or not _is_finite(highest - lowest):
		return own_value
	var short_name: String = param_name.substr(0, _LONGEST_NAME)
	var key: String = "params." + short_name.strip_edges().to_lower().replace("-", "_")
	if not _params.has(key):
		if _params.size() == _MOST_PARAMS:
			return own_value
		_params[key] = {"name": short_name, "value": own_value, "min": lowest, "max": highest}
		_status_is_due = true
	var value: float = _given_or(key, own_value)
	if value != _params[key]["value"]:
		_params[key]["value"] = value
		_status_is_due = true
	return value


# ---- The engine's loop: physics ticks, then _process, then drawing ----


func _enter_tree() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = _LAST_PRIORITY


func _ready() -> void:
	_connect_to_inspector(OS.get_environment("LOOPSCOPE_ADDR"))
	set_process(_link != null)
	if _link != null:
		# Both signals come before any node's callback.
#if godot3
		var _physics_error: int = get_tree().connect("physics_frame", self, "_before_physics")
		var _process_error: int = get_tree().connect("idle_frame", self, "_before_process")
#if godot4
		get_tree().physics_frame.connect(_before_physics)
		get_tree().process_frame.connect(_before_process)
#end


func _exit_tree() -> void:
	if _link != null:
		_say_goodbye()
		_disconnect_from_inspector()


func _before_physics() -> void:
	_begin_frame()
	_end_update()
	if not _is_measuring or _game_holds_tree():
		return
	var step_is_made: bool = _current_step() == "step-update" and _updates > 0
	if _hit_in_this_frame or step_is_made:
		_hold_tree(true)
		_skipped_updates += 1
		return
	_updates += 1
	_tick += 1
	_step_seconds = get_physics_process_delta_time()
	_game_seconds += _step_seconds
	_is_updating = true
	_update_began_usec = _now_usec()


func _before_process() -> void:
	_begin_frame()
	_end_update()
	if _is_measuring:
		# A breakpoint or a step may have paused the tree between two ticks. Unpause it, so that this frame still draws
		# the new state.
		_hold_tree(false)


# Commands take effect here, between two frames. If the tree were unpaused at the start of a tick instead, it would
# miss the physics server's callbacks, which come just before the tick.
func _process(_delta: float) -> void:
	if not _is_in_frame:
		return
#if godot4
	_queue_picture()
#end
	_end_frame()
	_release_timers()
	_silence_usec += int(min(_interval_usec, _MOST_SILENCE_PER_FRAME_USEC))
	if not _receive():
		_disconnect_from_inspector()
		return
	if _inspector_is_silent() and _is_paused:
		_set_paused(false)
	_apply_settings()
	_notice_the_games_own_pause()
	_hold_tree(_is_paused and _steps.is_empty())
	if _holds_tree:
		_hold_timers()
	if _status_is_due:
		_status_is_due = not _queue({"type": "status", "status": _status()})
	_send()


func _begin_frame() -> void:
	if _is_in_frame or _link == null:
		return
	var now: int = _now_usec()
	# The engine's main loop keeps running during a pause, so the first interval after a pause has a normal length.
	_interval_usec = now - _frame_began_usec if _frame_began_usec > 0 else 0
	_frame_began_usec = now
	_time_scale = Engine.time_scale
	_is_in_frame = true
	_is_measuring = not get_tree().paused and _time_scale >= _LEAST_TIME_SCALE
	_hit_in_this_frame = false
	_update_usec = 0
	_updates = 0
	_skipped_updates = 0
	_zones = []
	_open_zones = []


# An update lasts until the next signal, so that it includes the physics server's step.
func _end_update() -> void:
	if not _is_updating:
		return
	_is_updating = false
	_update_usec += _now_usec() - _update_began_usec
	if _tick == int(_breakpoint("tick")):
		_hit("reached tick %d" % _tick)
	_check_watches()


func _end_frame() -> void:
	var alpha: float = Engine.get_physics_interpolation_fraction()
	if _is_measuring:
		var work_usec: int = _now_usec() - _frame_began_usec
		_frame_number += 1
		_time_usec += _interval_usec
		var frame: Dictionary = _describe_frame(alpha, work_usec)
		_lost_frame = {} if _queue({"type": "frames", "frames": [frame]}) else frame
		_setting_changed = false
		# A "step-update" command stays queued until a frame has run a physics tick.
		if _current_step() == "step-frame" or (_current_step() == "step-update" and _updates > 0):
			_steps.pop_front()
			_status_is_due = true
		_check_frame(work_usec)
	_last_alpha = alpha
	_is_in_frame = false
	_is_measuring = false


func _describe_frame(alpha: float, work_usec: int) -> Dictionary:
	var flags: int = 0
	if not _steps.is_empty():
		flags |= _FLAG_STEPPED
	if _setting_changed:
		flags |= _FLAG_CHANGED
	var is_blended: bool = interpolated or _engine_interpolates()
	if is_blended:
		flags |= _FLAG_BLENDED
	var watches: Array = []
	for watch_name in _watches:
		watches.append({"name": watch_name, "value": _watches[watch_name]})
	var frame: Dictionary = {
		"frame": _frame_number,
		"flags": flags,
		"time_ns": _time_usec * 1000,
		"interval_ns": _interval_usec * 1000,
		"updates": _updates,
		"tick": _tick,
		"game_ns": int(round(_game_seconds * 1e9)),
		"alpha": alpha if is_blended else 0.0,
		"held_ns": int(alpha * _step_seconds * 1e9),
		"update_ns": _update_usec * 1000,
		"render_ns": (work_usec - _update_usec) * 1000,
		"dropped_ns": int(_dropped_updates(alpha) * 1e9 / _engine_settings()["rate"]),
		"slow": 1.0 / _time_scale,
		"fps": _engine_settings()["fps"],
		"zones": _zones,
		"watches": watches,
	}
	if _tick > 0:
		frame["step_s"] = _step_seconds
	return frame


# The engine silently drops ticks beyond its limit per frame. This works out how many from the elapsed time.
func _dropped_updates(alpha: float) -> int:
	var dropped: int = _skipped_updates if _hit_in_this_frame else 0
	var engine_updates: int = _updates + _skipped_updates
	if engine_updates >= _most_updates_per_frame():
		var due: float = _interval_usec / 1e6 * _engine_settings()["rate"] + _last_alpha - alpha
		dropped += int(max(round(due) - engine_updates, 0))
	return dropped


#if godot4
# Sends a screenshot of the last frame, if one is due. The time that this takes shows as a zone.
func _queue_picture() -> void:
	var is_due: bool = _now_usec() - _last_picture_usec >= _PICTURE_INTERVAL_USEC
	if not sends_pictures or not is_due or Engine.get_frames_drawn() == 0 or DisplayServer.get_name() == "headless":
		return
	_last_picture_usec = _now_usec()
	begin_zone("loopscope's picture")
	var image: Image = get_viewport().get_texture().get_image()
	if image != null and not image.is_empty():
		var shrink: float = minf(float(_PICTURE_SIZE) / maxi(image.get_width(), image.get_height()), 1.0)
		image.resize(maxi(int(image.get_width() * shrink), 1), maxi(int(image.get_height() * shrink), 1))
		image.convert(Image.FORMAT_RGB8)
		# Godot 4.4 is the first to have this method.
		if _picture_is_linear() and image.has_method("linear_to_srgb"):
			image.call("linear_to_srgb")
		var jpeg: PackedByteArray = image.save_jpg_to_buffer(_PICTURE_QUALITY)
		if not jpeg.is_empty() and jpeg.size() <= _MOST_PICTURE_BYTES:
			_queue({"type": "picture", "image": Marshalls.raw_to_base64(jpeg)})
	end_zone()


# With HDR 2D, which came in Godot 4.2, the picture has linear colours, and would look too dark.
# The Compatibility renderer, which has no rendering device, gives sRGB even then.
func _picture_is_linear() -> bool:
	return get_viewport().get("use_hdr_2d") == true and RenderingServer.get_rendering_device() != null


#end
# ---- Engine calls that differ between Godot versions ----


func _now_usec() -> int:
	return Time.get_ticks_usec()


#if godot3
# The engine has this limit built in.
func _most_updates_per_frame() -> int:
	return 8
#if godot4
func _most_updates_per_frame() -> int:
	return Engine.max_physics_steps_per_frame
#end


#if godot3
# Godot 3.5 is the first to have physics interpolation.
#if godot4
# Godot 4.3 is the first to have physics interpolation.
#end
func _engine_interpolates() -> bool:
	return get_tree().get("physics_interpolation") == true


func _engine_settings() -> Dictionary:
	return {"fps": Engine.max_fps, "rate": Engine.physics_ticks_per_second, "time_scale": Engine.time_scale}


func _set_engine_settings(fps: int, rate: int, time_scale: float) -> void:
	if Engine.max_fps != fps:
		Engine.max_fps = fps
	Engine.physics_ticks_per_second = rate
	Engine.time_scale = time_scale


# ---- Settings ----


func _inspector_is_silent() -> bool:
	return _silence_usec >= _SILENCE_TIMEOUT_USEC


# Returns the inspector's value for a setting, or else own_value. The inspector's values are ignored while it is
# silent.
func _given_or(key: String, own_value: float) -> float:
	return own_value if _inspector_is_silent() else _given.get(key, own_value)


# Returns the updates in one second of game time. The engine takes only whole rates.
func _game_rate() -> int:
	return int(round(1.0 / _given_or("step", 1.0 / _own_settings["rate"])))


# Applies the sliders to the engine: the frame cap, the tick rate and the time scale. Lowering only the time scale
# would shrink delta, and so change the physics. So slow motion lowers the tick rate and the time scale together, on
# top of the game's own time scale. The tick rate is a whole number of at least 1, so a 60 Hz game can be slowed at
# most 60 times.
func _apply_settings() -> void:
	var found: Dictionary = _engine_settings()
	for key in found:
		if not _applied_settings.has(key) or found[key] != _applied_settings[key]:
			_own_settings[key] = found[key]
	var fps: int = int(round(_given_or("fps", _own_settings["fps"])))
	var real_rate: int = int(max(round(_game_rate() / _given_or("slow", 1.0)), 1))
	var speed: float = float(real_rate) / _game_rate()
	_set_engine_settings(fps, real_rate, _own_settings["time_scale"] * speed)

	var applied: Dictionary = _engine_settings()
	if not _applied_settings.is_empty() and applied.values() != _applied_settings.values():
		_setting_changed = true
		_status_is_due = true
	_applied_settings = applied


func _status() -> Dictionary:
	var settings: Dictionary = {}
	if _applied_settings["fps"] <= _HIGHEST_FPS:
		settings["fps"] = _applied_settings["fps"]
	if _game_rate() <= _HIGHEST_RATE:
		settings["step"] = "1/%d" % _game_rate()
	var slow: float = float(_game_rate()) / _applied_settings["rate"]
	settings["slow"] = clamp(slow, _LOWEST_SLOW, _HIGHEST_SLOW)
	return {
		"paused": _is_paused or _game_is_stopped,
		"breakpoint": _is_at_breakpoint,
		"reason": "The game has paused itself." if _game_is_stopped and not _is_at_breakpoint else _reason,
		"frame": _frame_number,
		"tick": _tick,
		"settings": settings,
		"params": _params.values(),
	}


# Stores a value from the inspector. Returns false if the game has no such slider, or if the value is out of range.
func _set_slider(key: String, text: String) -> bool:
	var value: float = _parse_step(text) if key == "step" else text.to_float()
	var suits: bool = false
	if key == "step":
		suits = value >= 1.0 / _HIGHEST_RATE and value <= 1.0
	elif key == "slow":
		suits = value >= _LOWEST_SLOW and value <= _HIGHEST_SLOW
	elif key == "fps":
		suits = value >= 0.0 and value <= _HIGHEST_FPS
	elif _params.has(key) and text.is_valid_float():
		var lowest: float = _params[key]["min"]
		var highest: float = _params[key]["max"]
		suits = lowest >= highest or (value >= lowest and value <= highest)
	if suits:
		_given[key] = value
		_setting_changed = true
	return suits


# Reads a step as the inspector spells it: "1/60", "59.94hz" or "16.5ms". It returns 0 for any other text.
func _parse_step(text: String) -> float:
	var parts: PackedStringArray = text.rstrip("hzms").split("/")
	var above: float = parts[0].to_float()
	var below: float = parts[1].to_float() if parts.size() > 1 else 1.0
	if above <= 0.0 or below <= 0.0:
		return 0.0
	if text.ends_with("hz"):
		return below / above
	return above / below / 1000.0 if text.ends_with("ms") else above / below


# ---- Pause, steps and breakpoints ----


# Pauses or unpauses the scene tree. It never undoes a pause that the game made itself.
func _hold_tree(holds: bool) -> void:
	if holds and not get_tree().paused:
		get_tree().paused = true
		_holds_tree = true
	elif not holds and _holds_tree:
		get_tree().paused = false
		_holds_tree = false


# A timer from create_timer keeps running in a paused tree, so only the time scale can stop it.
#if godot4
# A timer with ignore_time_scale still runs.
#end
func _hold_timers() -> void:
	_holds_timers = true
	_time_scale_before_hold = Engine.time_scale
	Engine.time_scale = _PAUSED_TIME_SCALE


# Undoes _hold_timers, unless the game has set its own time scale meanwhile. Call this before reading the engine's
# settings.
func _release_timers() -> void:
	# The engine may keep the scale with fewer digits, so an exact comparison could fail.
	if _holds_timers and is_equal_approx(Engine.time_scale / _PAUSED_TIME_SCALE, 1.0):
		Engine.time_scale = _time_scale_before_hold
	_holds_timers = false


func _game_holds_tree() -> bool:
	return get_tree().paused and not _holds_tree


func _notice_the_games_own_pause() -> void:
	var is_stopped: bool = _game_holds_tree() or Engine.time_scale < _LEAST_TIME_SCALE
	if is_stopped != _game_is_stopped:
		_game_is_stopped = is_stopped
		_status_is_due = true
	if is_stopped:
		_steps.clear()


func _set_paused(is_paused: bool) -> void:
	_is_paused = is_paused
	_is_at_breakpoint = false
	_reason = ""
	_status_is_due = true
	if not is_paused:
		_steps.clear()


func _current_step() -> String:
	return "" if _steps.is_empty() else _steps[0]


# Returns the threshold of a breakpoint, or 0 if the breakpoint is off.
func _breakpoint(key: String) -> float:
	return float(_breakpoints.get(key, 0.0))


func _hit(description: String) -> void:
	if _inspector_is_silent():
		return
	_set_paused(true)
	_is_at_breakpoint = true
	_hit_in_this_frame = true
	_reason = "Breakpoint: " + description


func _check_watches() -> void:
	var level: float = _breakpoint("level")
	for watch_name in _watches:
		var value: float = _watches[watch_name]
		var was_finite: bool = _is_finite(_checked_watches.get(watch_name, 0.0))
		if _breakpoints.get("not_finite", false) and was_finite and not _is_finite(value):
			_hit("%s became %s" % [watch_name, value])
		if watch_name == _breakpoints.get("watch", "") and _checked_watches.has(watch_name):
			var before: float = _checked_watches[watch_name]
			if (before < level and value >= level) or (before > level and value <= level):
				_hit("%s crossed its level, at %s" % [watch_name, value])
		_checked_watches[watch_name] = value


func _check_frame(work_usec: int) -> void:
	_check_watches()
	if _breakpoint("updates") > 0 and _updates > _breakpoint("updates"):
		_hit("frame %d ran %d updates" % [_frame_number, _updates])
	var limit_usec: float = _breakpoint("slower_ns") / 1000.0
	# A slow frame also makes the next frame's interval long. That is the same stall, so it must not hit the breakpoint
	# twice.
	var took_usec: int = work_usec if _last_work_was_slow else int(max(work_usec, _interval_usec))
	_last_work_was_slow = limit_usec > 0 and work_usec > limit_usec
	if limit_usec > 0 and took_usec > limit_usec:
		# A frame's interval is the length of the previous frame, so a long interval is the previous frame's fault.
		var back: int = 1 if took_usec > work_usec and _frame_number > 1 else 0
		_hit("frame %d took %.1f ms" % [_frame_number - back, took_usec / 1000.0])


func _obey(command: Dictionary) -> void:
	var op: String = command.get("op", "")
	if op == "pause" or op == "resume":
		_steps.clear()
		_set_paused(op == "pause")
	elif op == "step-frame" or op == "step-update":
		_set_paused(true)
		_steps.append(op)
	elif op == "break":
		_breakpoints = command.get("breakpoints", {})
	elif op == "set":
		_apply_patch(command.get("patch", {}))
	_status_is_due = true


func _apply_patch(patch: Dictionary) -> void:
	if not _is_at_breakpoint:
		_reason = ""
	for key in patch:
		if not _set_slider(key, str(patch[key])):
			_reason = "The game cannot set %s to %s." % [key, patch[key]]


# ---- The connection ----


func _connect_to_inspector(address: String) -> void:
	if address == "":
		return
	var parts: PackedStringArray = address.trim_prefix("ws://").replace(":", "/").split("/")
	if parts.size() != 3 or not parts[0].is_valid_ip_address() or not parts[1].is_valid_int():
		printerr("loopscope: LOOPSCOPE_ADDR must look like ws://127.0.0.1:PORT/TOKEN")
		return
	var link: StreamPeerTCP = StreamPeerTCP.new()
	if link.connect_to_host(parts[0], parts[1].to_int()) != OK:
		printerr("loopscope: no inspector is listening at LOOPSCOPE_ADDR")
		return
	_link = link
	_apply_settings()
	var hello: Dictionary = {
		"type": "hello",
		"version": 1,
		"token": parts[2],
		"name": str(ProjectSettings.get_setting("application/config/name")),
		"can": ["pause", "step-update", "step-frame", "set", "break"],
		"status": _status(),
	}
	_status_is_due = not _queue(hello)
	_send()
	if _link_status() == StreamPeerTCP.STATUS_CONNECTED:
		# Without this, the system would hold a small message back for up to 40 ms.
		_link.set_no_delay(true)


# Disconnects, and undoes the inspector's pause and settings. The game's own settings stay.
func _disconnect_from_inspector() -> void:
	_link.disconnect_from_host()
	_link = null
	_outbox.clear()
	_given.clear()
	_is_measuring = false
	_is_updating = false
	_release_timers()
	_apply_settings()
	_hold_tree(false)
	set_process(false)


func _say_goodbye() -> void:
	var deadline: int = _now_usec() + _CLOSE_TIMEOUT_USEC
	var has_said_bye: bool = false
	# Wait for the inspector to close the connection. If we closed it with unread data, TCP could discard our last
	# messages.
	while _now_usec() < deadline and _receive():
		if _outbox.is_empty() and not has_said_bye:
			# If the last frame was dropped, send it now. Its number lets the inspector count the frames dropped before
			# it.
			var frames: Array = [] if _lost_frame.is_empty() else [_lost_frame]
			has_said_bye = _queue({"type": "frames", "frames": frames}) and _queue({"type": "bye"})
		_send()
		OS.delay_msec(1)


func _link_status() -> int:
#if godot4
	_link.poll()
#end
	return _link.get_status()


# Handles each complete line that has arrived. Returns false if the connection has ended.
func _receive() -> bool:
	var status: int = _link_status()
	if status != StreamPeerTCP.STATUS_CONNECTED:
		return status == StreamPeerTCP.STATUS_CONNECTING
	var available: int = _link.get_available_bytes()
	if available <= 0:
		return true
	var result: Array = _link.get_partial_data(available)
	if result[0] != OK:
		return false
	_silence_usec = 0
	for byte in result[1]:
		if byte == _NEWLINE:
			_handle_message(_inbox.get_string_from_utf8())
			_inbox = PackedByteArray()
		else:
			_inbox.append(byte)
	return true


func _handle_message(line: String) -> void:
#if godot3
	var parsed: JSONParseResult = JSON.parse(line)
	if parsed.error != OK or not parsed.result is Dictionary:
		return
	var message: Dictionary = parsed.result
#if godot4
	var parsed: Variant = JSON.parse_string(line)
	if typeof(parsed) != TYPE_DICTIONARY:
		return
	var message: Dictionary = parsed
#end
	if message.get("type", "") == "command":
		_obey(message.get("command", {}))
	elif message.get("type", "") == "refused":
		printerr("loopscope: the inspector refused this game: ", message.get("reason", ""))


# Returns false if there is no room for the message.
func _queue(message: Dictionary) -> bool:
	if _unsent_bytes >= _MOST_UNSENT_BYTES:
		return false
	var bytes: PackedByteArray = (_to_json(message) + "\n").to_utf8_buffer()
	_outbox.append(bytes)
	_unsent_bytes += bytes.size()
	return true


# Sends as much as the socket accepts without blocking.
func _send() -> void:
	while not _outbox.is_empty() and _link_status() == StreamPeerTCP.STATUS_CONNECTED:
		var bytes: PackedByteArray = _outbox[0]
		var result: Array = _link.put_partial_data(bytes)
		var sent: int = result[1]
		if result[0] != OK or sent == 0:
			return
		_unsent_bytes -= sent
		if sent < bytes.size():
#if godot3
			_outbox[0] = bytes.subarray(sent, bytes.size() - 1)
#if godot4
			_outbox[0] = bytes.slice(sent)
#end
			return
		_outbox.pop_front()


# ---- JSON. The engine's own writer rounds numbers, and lets NaN and control characters through. ----


func _to_json(value: Variant) -> String:
	var items: PackedStringArray = PackedStringArray()
	match typeof(value):
		TYPE_DICTIONARY:
			for key in value:
				items.append('"' + key + '":' + _to_json(value[key]))
			return "{" + ",".join(items) + "}"
		TYPE_ARRAY:
			for item in value:
				items.append(_to_json(item))
			return "[" + ",".join(items) + "]"
		TYPE_STRING, TYPE_STRING_NAME:
			return _text_to_json(value)
		TYPE_FLOAT:
			return _number_to_json(value)
		TYPE_BOOL:
			return "true" if value else "false"
	return str(value)


func _text_to_json(text: String) -> String:
	var escaped: String = text.replace("\\", "\\\\").replace('"', '\\"')
	if escaped.strip_escapes() != escaped:
		# JSON requires every control character, below the space, to be escaped.
		for code in range(1, " ".unicode_at(0)):
			escaped = escaped.replace(String.chr(code), "\\u%04x" % code)
	return '"' + escaped + '"'


func _number_to_json(value: float) -> String:
	if is_nan(value):
		return '"NaN"'
	if is_inf(value):
		return '"+Inf"' if value > 0.0 else '"-Inf"'
	var exponent: int = 0 if value == 0.0 else int(floor(log(abs(value)) / log(10.0)))
	var power: float = pow(10.0, exponent)
	if power == 0.0:
		return "0"
	# A double holds 15 digits for certain, and one of them is before the point.
	return "%.14fe%d" % [value / power, exponent]


func _is_finite(value: float) -> bool:
	return not is_nan(value) and not is_inf(value)
