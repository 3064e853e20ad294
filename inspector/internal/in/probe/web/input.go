package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// pointer is the state of the mouse after the scripted input so far.
type pointer struct {
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	buttons int64   // This is MouseEvent.buttons.
	// isPlaced is set once the mouse has moved. navigationsAtMove is the value of run.navigations at the last move.
	isPlaced          bool
	navigationsAtMove int
}

// mouseButtons has each button's name and its bit, in the order of MouseEvent.button.
var mouseButtons = []struct {
	name input.MouseButton
	bit  int64
}{{input.MouseButtonLeft, 1}, {input.MouseButtonMiddle, 4}, {input.MouseButtonRight, 2}}

// give sends one input through the browser, so that the page gets a trusted event, as from a real player.
func (r *run) give(in probe.Input) error {
	if r.cutShort {
		return nil
	}
	if in.IsRelative {
		if err := r.showPointer(); err != nil {
			return err
		}
		in.X += r.pointer.X
		in.Y += r.pointer.Y
	}
	if in.Action == probe.MouseMove {
		if err := r.aim(in); err != nil {
			return err
		}
	}
	_, err := withHangTimeout(r, func(ctx context.Context) (chromedp.Void, error) {
		if in.Action == probe.KeyDown || in.Action == probe.KeyUp {
			return chromedp.Void{}, call(ctx, input.DispatchKeyEvent, keyEvent(in))
		}
		return chromedp.Void{}, call(ctx, input.DispatchMouseEvent, r.pointer.event(in))
	})
	return err
}

// showPointer sends a mouse move to a document that has not had one yet. The browser computes movementX from the
// previous move, so a relative move would otherwise read as 0.
func (r *run) showPointer() error {
	if r.pointer.isPlaced && r.pointer.navigationsAtMove == r.navigations {
		return nil
	}
	move := probe.Input{Action: probe.MouseMove, X: r.pointer.X, Y: r.pointer.Y}
	if !r.pointer.isPlaced {
		move.X = float64(r.player.setup.Width / 2)
		move.Y = float64(r.player.setup.Height / 2)
	}
	return r.give(move)
}

func (r *run) aim(in probe.Input) error {
	place := &pointer{X: in.X, Y: in.Y}
	if in.Selector != "" {
		var err error
		place, err = ask[*pointer](r, "locate", in.Selector)
		if _, hangs := errors.AsType[probe.Undecided](err); hangs {
			return err
		}
		if err != nil || place == nil {
			return probe.Undecided{Reason: fmt.Sprintf("at %v there is no %.60q to click", in.At, in.Selector), InputMissed: true}
		}
	}
	r.pointer.X, r.pointer.Y = place.X, place.Y
	r.pointer.isPlaced = true
	r.pointer.navigationsAtMove = r.navigations
	return nil
}

func keyEvent(in probe.Input) input.DispatchKeyEventParams {
	e := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyUp, Code: in.Key.Code, Key: in.Key.Value, WindowsVirtualKeyCode: in.Key.Virtual,
	}
	if in.Key.IsShifted {
		const shiftBit = 8
		e.Modifiers = shiftBit
	}
	if in.Action == probe.KeyDown {
		e.Type = input.DispatchKeyEventTypeKeyDown
		e.Text = in.Key.Text
	}
	return e
}

func (p *pointer) event(in probe.Input) input.DispatchMouseEventParams {
	e := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: p.X, Y: p.Y}
	if in.Action != probe.MouseMove && in.Button >= 0 && in.Button < len(mouseButtons) {
		button := mouseButtons[in.Button]
		e.Button = button.name
		e.ClickCount = 1
		if in.Action == probe.MouseDown {
			e.Type = input.DispatchMouseEventTypeMousePressed
			p.buttons |= button.bit
		} else {
			e.Type = input.DispatchMouseEventTypeMouseReleased
			p.buttons &^= button.bit
		}
	}
	e.Buttons = p.buttons
	return e
}
