package window

import (
	"cmp"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

// commands is what the user can ask for, by a key, a menu or a button.
type commands struct {
	run      *session.Run
	notices  *session.Notices
	settings *session.Settings
	lesson   *session.Lesson
	game     *session.Game
	check    *session.Check
	project  *session.Project

	views   *views
	screen  *screen
	files   *fileDialogs
	dialogs *dialogs
	tuner   *session.Tuner
	pair    *pairPanel

	quitWanted bool
}

// command is one action, with its label and key. Menus, buttons and the keyboard share it.
type command struct {
	label, hint string
	key         key
	whyNot      string // If it does not apply now, this says why.
	do          func()
}

func (c command) applies() bool { return c.whyNot == "" }

// described returns the command's tooltip, followed by its key.
func (c command) described() string {
	if c.key.name == "" {
		return cmp.Or(c.hint, c.label)
	}
	return cmp.Or(c.hint, c.label) + " (" + c.key.name + ")"
}

func unless(applies bool, whyNot string) string {
	if applies {
		return ""
	}
	return whyNot
}

func (c *commands) pause() command {
	return command{
		label: "Pause or resume", hint: "Pause or resume the game. No figure counts paused time", key: key{code: imgui.KeySpace, name: "Space"},
		whyNot: c.run.Can().Pause.WhyNot(), do: c.togglePause,
	}
}

func (c *commands) togglePause() {
	switch {
	case c.lesson.Asking():
		c.lesson.Forward()
	case c.lesson.HasStopped():
		c.lesson.RunAgain()
	case c.run.Lane().Status.Paused:
		c.run.Send(loopcore.Resume)
		c.views.follow()
	default:
		c.run.Send(loopcore.Pause)
	}
}

func (c *commands) stepping(label string, code imgui.Key, keyName string, can source.Ability, op loopcore.Op) command {
	return command{label: label, key: key{code: code, name: keyName, repeats: true}, whyNot: can.WhyNot(), do: func() {
		c.run.Send(op)
		c.views.showPresent()
	}}
}

func (c *commands) stepBack() command {
	return c.stepping("Step back one update", imgui.KeyComma, ",", c.run.Can().Rewind, loopcore.StepBack)
}

// goBack replays a page up to the selected frame. The built-in scenes need no such command, because selecting a
// frame rewinds them.
func (c *commands) goBack() command {
	graph := &c.views.selected().graph
	whyNot := c.game.WhyNotGoBack(graph.Selected)
	if c.run.About().Page != nil && !graph.HasSelected {
		whyNot = "select a frame in the timeline first"
	}
	return command{
		label: "Go back here", key: key{code: imgui.KeyB, name: "B"}, whyNot: whyNot,
		hint: "Play the page again to the selected frame, with the same frame times and input, and pause there",
		do:   func() { c.notices.Report(c.game.GoBack(graph.Selected)) },
	}
}

func (c *commands) stepUpdate() command {
	return c.stepping("Step one update", imgui.KeyPeriod, ".", c.run.Can().StepUpdate, loopcore.StepUpdate)
}

func (c *commands) stepFrame() command {
	return c.stepping("Step one frame", imgui.KeyN, "N", c.run.Can().StepFrame, loopcore.StepFrame)
}

func (c *commands) stepLine() command {
	return c.stepping("Step one line of code", imgui.KeyL, "L", c.run.Can().StepLine, loopcore.StepLine)
}

func (c *commands) restart() command {
	can := c.run.Can()
	if c.run.About().Complete {
		can.Restart = can.Restart.And(can.Pause)
	}
	return command{
		label: "Restart", hint: "Start again with the same settings", key: key{code: imgui.KeyR, name: "R"},
		whyNot: can.Restart.WhyNot(), do: c.settings.Reset,
	}
}

func (c *commands) running() []command {
	return []command{c.pause(), c.stepUpdate(), c.stepFrame(), c.stepLine(), c.stepBack(), c.goBack(), c.restart()}
}

// needsOneRun says why a command does not apply while two files are compared.
func (c *commands) needsOneRun() string {
	return unless(c.files.files.Comparison() == nil, "two files are on view; open one of them alone")
}

func (c *commands) stall(label string, k key, forwards bool) command {
	return command{
		label: label, key: k, whyNot: cmp.Or(c.needsOneRun(), unless(len(c.views.diagnosis.Stalls()) > 0, "no stall has been found")),
		do: func() { c.views.jumpToStall(c.views.stalls(), forwards) },
	}
}

func (c *commands) nextStall() command {
	return c.stall("Go to the next stall", key{code: imgui.KeyJ, name: "J", repeats: true}, true)
}

func (c *commands) moving() []command {
	return []command{
		c.nextStall(),
		c.stall("Go to the stall before", key{code: imgui.KeyK, name: "K", repeats: true}, false),
		{label: "Show all frames", key: key{code: imgui.KeyHome, name: "Home"}, whyNot: c.needsOneRun(), do: func() { c.views.zoomTo(true) }},
		{label: "Show the newest frames", key: key{code: imgui.KeyEnd, name: "End"}, whyNot: c.needsOneRun(), do: func() { c.views.zoomTo(false) }},
	}
}

func (c *commands) open() command {
	return command{
		label: "Open a file...", hint: "A recording, a preset, or a capture from PresentMon, MangoHud, Chrome and the like",
		key: key{code: imgui.KeyO, name: "Ctrl+O", withCtrl: true}, do: c.files.askToOpen,
	}
}

func (c *commands) attach() command {
	return command{
		label: "Attach a game...", hint: "A web game's folder or address, or the command that starts a desktop game",
		key:    key{code: imgui.KeyG, name: "Ctrl+G", withCtrl: true},
		whyNot: unless(c.game.CanAttach(), "this window is part of a game"), do: c.files.askToAttach,
	}
}

func (c *commands) compare() command {
	return command{
		label: "Compare two files...", hint: "Tell whether a change helped, on shared axes",
		key: key{code: imgui.KeyD, name: "Ctrl+D", withCtrl: true}, do: c.files.askToCompare,
	}
}

func (c *commands) leave() command {
	label := "Close the file"
	if c.run.About().Attached {
		label = "Leave the game"
	}
	return command{
		label: label, hint: "Go back to the built-in loop. A game that loopscope started is ended",
		whyNot: unless(!c.run.About().RunsSetup, "nothing is open"), do: c.game.Leave,
	}
}

func (c *commands) export(label, hint string, format session.Format) command {
	return command{
		label: label, hint: hint, whyNot: unless(c.views.selected().hasFrames(), "there is no frame yet"),
		do: func() { c.files.askToExport(strings.TrimSuffix(label, "..."), hint, format) },
	}
}

func (c *commands) saveRecording() command {
	save := c.export("Save a recording...", "All of this lane's frames, to open later or to compare", session.Recording)
	save.key = key{code: imgui.KeyS, name: "Ctrl+S", withCtrl: true}
	save.whyNot = cmp.Or(c.run.Can().Record.WhyNot(), save.whyNot)
	return save
}

func (c *commands) exportReport() command {
	return c.export("Export a report...", "One HTML file that opens anywhere, with no network", session.Report)
}

func (c *commands) saving() []command {
	return []command{
		c.saveRecording(),
		{
			label: "Save my play...", hint: "Add your keys and clicks to loopscope.toml, for CI",
			whyNot: unless(c.project.Can(), "no page or program is attached"),
			do:     func() { askToSavePlay(c.dialogs, c.project, c.check.PlaySoFar()) },
		},
		c.exportReport(),
		c.export("Export a picture...", "A PNG of the graphs", session.Picture),
		c.export("Export CSV...", "A row for each frame", session.CSV),
		c.export("Export a trace...", "A Chrome trace, which Perfetto opens", session.Trace),
	}
}

func (c *commands) checkDisplays() command {
	label, hint := "Check every display", "Check my play: a copy plays what you have played, or the selected range, at 30 to 240 Hz"
	if c.game.IsHomework() {
		label, hint = "Mark my loop", "Find out which stages loop.js meets, as you last saved it"
	}
	return command{
		label: label, hint: hint,
		whyNot: unless(c.check.Can() && !c.check.Running(), "no page or program is attached"),
		do: func() {
			c.check.Start()
			c.views.isOnCheck = true
		},
	}
}

func (c *commands) hasCheck() bool { return c.check.Result() != nil || c.check.Running() }

// showsCheck reports whether the check's view is filling the window.
func (c *commands) showsCheck() bool {
	return c.views.isOnCheck && c.hasCheck() && !c.screen.presenting
}

func (c *commands) showCheck() command {
	return command{label: "Show the check", whyNot: unless(c.hasCheck(), "there has been no check"), do: func() { c.views.isOnCheck = true }}
}

func (c *commands) leaveCheck() command {
	return command{
		label: "Back to the game", hint: "Show the live game. The check stays", key: key{code: imgui.KeyEscape, name: "Esc"},
		do: func() { c.views.isOnCheck = c.views.isOnCheck && isPopupOpen() },
	}
}

func (c *commands) tune() command {
	return command{label: "Tune the step", hint: "Search for the step that suits this game", whyNot: c.needsOneRun(), do: func() {
		c.screen.wholeInspector = true
		c.views.isOnCheck = false
		c.views.mainTab = tuneTab
		c.tuner.Start()
	}}
}

func (c *commands) learn(lesson session.LessonEntry) command {
	return command{label: lesson.Title, hint: lesson.Description, do: func() {
		c.screen.wholeInspector = false
		c.game.Learn(lesson.Entry)
	}}
}

func (c *commands) present() command {
	return command{
		label: "Present", hint: "Large type, and only what the page needs", key: key{code: imgui.KeyF5, name: "F5"},
		do: func() { c.screen.presenting = !c.screen.presenting },
	}
}

func (c *commands) listKeys() command {
	return command{label: "Keys", key: key{code: imgui.KeyF1, name: "F1"}, do: func() { c.dialogs.showKeys(c.withKeys()) }}
}

// isPopupOpen reports whether a menu or dialog is open. Esc then closes only that popup.
func isPopupOpen() bool { return imgui.IsPopupOpenStrV("", imgui.PopupFlagsAnyPopup) }

func (c *commands) escape() {
	if !isPopupOpen() {
		c.screen.presenting = false
		c.views.diagnosis.Select(session.Span{})
	}
}

// withKeys lists every command that has a key.
func (c *commands) withKeys() []command {
	anywhere := []command{c.open(), c.attach(), c.compare(), c.saveRecording(), c.listKeys(), c.present()}
	if c.showsCheck() {
		return append([]command{c.pair.playBoth(), c.pair.stepBack(), c.pair.stepOn(), c.leaveCheck()}, anywhere...)
	}
	noLesson := unless(c.lesson.IsOnView(), "no lesson is on view")
	return slices.Concat(c.running(), c.moving(), anywhere, []command{
		{label: "Stop presenting, or clear the selection", key: key{code: imgui.KeyEscape, name: "Esc"}, do: c.escape},
		{label: "Go on in a lesson: run, answer, step or turn the page", key: key{code: imgui.KeyPageDown, name: "PageDown"}, whyNot: noLesson, do: c.lesson.Forward},
		{label: "Go back a line of code, or a page", key: key{code: imgui.KeyPageUp, name: "PageUp"}, whyNot: noLesson, do: c.lesson.Back},
	})
}
