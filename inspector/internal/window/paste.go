package window

import (
	"cmp"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const (
	pasteDialogWidth = 900
	targetListWidth  = 200
)

// codeOffer shows a loop or an engine's settings, to be pasted into the user's game.
type codeOffer struct {
	game    *session.Game
	notices *session.Notices
	dialogs *dialogs

	chosen string // This names the language or engine that the user has picked, if any.
}

// button returns the button that opens the dialog. With isSecond, it goes beside the previous button.
func (o *codeOffer) button(isSecond bool) ui.Button {
	return ui.Button{Label: "Code to paste", Hint: "Show this as a loop in your language, or as your engine's settings", Beside: isSecond}
}

func (o *codeOffer) target() loopcode.Target {
	target, _ := loopcode.Find(cmp.Or(o.chosen, o.game.WrittenIn(), "js")) // All three are valid names, so Find cannot fail.
	return target
}

// show opens the dialog. patch holds the settings that differ from the default loop with no frame cap.
func (o *codeOffer) show(patch loopcore.Patch) {
	settings, err := loopcore.Defaults().Apply(loopcore.Patch{"fps": "0"}.With(patch))
	if o.notices.Report(err) {
		return
	}
	o.dialogs.show(&dialog{title: "Code to paste", width: pasteDialogWidth, height: dialogHeight + 120, draw: func(r ui.Rect, _ bool) bool {
		target := o.target()
		code, err := target.Code(settings)
		if err != nil {
			code = err.Error()
		}
		o.drawTargets(r.CutTop(ui.ControlHeight), target, patch)
		buttons := r.CutBottom(ui.ControlHeight)
		r = r.Inset(0, ui.Gap)
		ui.Fill(r, ui.Well(), ui.ControlRadius)
		ui.Scroll("code "+target.Name, r, func() { ui.SmallCode.Paragraph(strings.ReplaceAll(code, "\t", "    "), ui.Ink) })
		isCopied := err == nil && rightButton(&buttons, ui.Button{Label: "Copy", Name: "Copy the code", Hint: "Put it on the clipboard", Kind: ui.Primary})
		if isCopied {
			imgui.SetClipboardText(code)
			o.notices.Tell("Copied the code for " + target.Title + ".")
		}
		return rightButton(&buttons, ui.Button{Label: "Close"}) || isCopied
	}})
}

func (o *codeOffer) drawTargets(row ui.Rect, target loopcode.Target, patch loopcore.Patch) {
	all := loopcode.Targets()
	list := row.CutLeft(targetListWidth)
	ui.Panel("targets", list, func() {
		options := func() (options []widgets.Option) {
			for _, t := range all {
				options = append(options, widgets.Option{Label: t.Title})
			}
			return options
		}
		if i, ok := ui.Dropdown("Written in", target.Title, "What your game is written in", options); ok {
			o.chosen = all[i].Name
		}
	})
	ui.SmallCode.WriteIn(row, ui.Right, loopcode.Command(target.Name, patch), ui.Muted)
}
