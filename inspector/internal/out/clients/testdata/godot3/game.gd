# This game prints what each update was given, and the test steers it through its
# parameters. ../game.c is the same game.
extends Node2D

var updates: int = 0
var body: RigidBody2D = RigidBody2D.new()
var timer: SceneTreeTimer = null
var played_seconds: float = 0.0


func _ready() -> void:
	body.gravity_scale = 0.0
	body.linear_damp = 0.0
	body.linear_velocity = Vector2(100, 0)
	add_child(body)
	timer = get_tree().create_timer(1000)


func _physics_process(delta: float) -> void:
	updates += 1
	Loopscope.begin_zone("physics")
	Loopscope.begin_zone("a \"quoted\" \\ name\n" + char(11) + "é")
	Loopscope.end_zone()
	Loopscope.end_zone()
	var speed: float = Loopscope.param("Top-Speed <x>", 2.5, 0, 1000)
	Loopscope.watch("count", updates)
	Loopscope.watch("tiny", -1.25 * pow(10, -20))
	Loopscope.watch("health", NAN if Loopscope.param("poison", 0, 0, 1) > 0 else 1.0)
	Loopscope.watch("body", body.position.x)
	var values: Array = [updates, delta * 1e6, speed * 100, Engine.target_fps, Engine.time_scale * 100]
	print("update %d: step %.0f us, speed %.0f%%, fps %d, time %.0f%%" % values)


func _process(delta: float) -> void:
	# This sum stays the same for as long as the timer counts only the frames that the game plays.
	Loopscope.watch("timer and play", timer.time_left + played_seconds)
	played_seconds += delta
	Loopscope.interpolated = Loopscope.param("blend", 0, 0, 1) > 0
	if Loopscope.param("flood", 0, 0, 1) > 0:
		for _i in range(5000):
			Loopscope.begin_zone("a name that is too long to keep, with a character cut in two: é and more")
			Loopscope.end_zone()
		print("flooded")
	OS.delay_msec(int(Loopscope.param("stall", 0, 0, 0.9) * 1000))
	if Loopscope.param("own scale", 0, 0, 1) > 0:
		Engine.time_scale = 0.5
	if Loopscope.param("own pause", 0, 0, 1) > 0:
		get_tree().paused = true
	if Loopscope.param("quit", 0, 0, 1) > 0:
		get_tree().quit()
