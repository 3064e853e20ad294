package web

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// targetWait is how long a scripted click waits for its element, in the page's time. Scripts are written for a
// check, where time stops while the page loads something. In a live page time keeps running, so the element can be
// late.
const targetWait = 2 * time.Second

// performer plays scripted input in a live page, by the page's own clock. It starts again on each load that we
// start.
type performer struct {
	script probe.Script
	cancel context.CancelFunc
}

func (p *performer) stop() {
	if p.cancel != nil {
		p.cancel()
	}
}

// perform starts a load, and then plays the script in the background. The caller must hold l.reloading.
func (l *Live) perform(load func() error) error {
	if len(l.performer.script) == 0 {
		return load()
	}
	if err := awaitNewDocument(l.browser.ctx, load); err != nil {
		return err
	}
	var tab context.Context
	tab, l.performer.cancel = context.WithCancel(l.browser.ctx)
	l.working.Go(func() {
		if err := (&scriptRun{tab: tab}).play(l.performer.script); tab.Err() == nil {
			l.link.EndInput(err)
		}
	})
	return nil
}

// scriptRun is one playing of a script.
type scriptRun struct {
	tab     context.Context
	pointer pointer
	// now is the time since the script began. The current document's own time is now minus offset.
	now, offset   time.Duration
	width, height float64
}

func (p *scriptRun) play(script probe.Script) error {
	for i, step := range script {
		followsPress := i > 0 && script[i-1].Action != probe.MouseMove && script[i-1].At < step.At
		if i == 0 || step.At > p.now || followsPress {
			if err := p.waitUntil(step.At); err != nil {
				return err
			}
		}
		// Skip a mouse move if the next one is already due. The browser takes a frame for each move, so recorded
		// moves would fall further and further behind.
		if i+1 < len(script) && isMoveToPlace(step) && isMoveToPlace(script[i+1]) && script[i+1].At <= p.now {
			continue
		}
		if err := p.give(step); err != nil {
			return err
		}
	}
	// Wait one more refresh, so that the game sees the last input.
	return p.waitUntil(p.now)
}

func isMoveToPlace(step probe.Input) bool {
	return step.Action == probe.MouseMove && step.Selector == "" && !step.IsRelative
}

// waitUntil waits until a time in the script. It always waits for at least one refresh.
func (p *scriptRun) waitUntil(at time.Duration) error {
	type reached struct{ MS, Width, Height float64 }
	for {
		expression := fmt.Sprintf("%s.scripted.until(%g)", probeObject, milliseconds(at-p.offset))
		r, err := chromedp.Run(p.tab, chromedp.Evaluate[reached](expression, chromedp.EvalAwaitPromise))
		if err == nil {
			p.now = p.offset + time.Duration(r.MS*float64(time.Millisecond))
			p.width, p.height = r.Width, r.Height
			return nil
		}
		// The call fails when the page navigates, as when a menu opens the game's own page. The new document's time
		// starts here.
		p.offset = p.now
		select {
		case <-p.tab.Done():
			return p.tab.Err()
		case <-time.After(loadPoll):
		}
	}
}

func (p *scriptRun) give(step probe.Input) error {
	if step.Action == probe.KeyDown || step.Action == probe.KeyUp {
		return call(p.tab, input.DispatchKeyEvent, keyEvent(step))
	}
	if step.Action == probe.MouseMove {
		if err := p.aim(step); err != nil {
			return err
		}
	}
	if step.Action == probe.MouseDown && (p.pointer.X >= p.width || p.pointer.Y >= p.height) {
		return fmt.Errorf("at %v the click at %g,%g is outside the page, which is %g by %g px", step.At, p.pointer.X, p.pointer.Y, p.width, p.height)
	}
	return call(p.tab, input.DispatchMouseEvent, p.pointer.event(step))
}

func (p *scriptRun) aim(step probe.Input) error {
	switch {
	case step.Selector != "":
		return p.aimAtElement(step)
	case step.IsRelative:
		// The browser computes movementX from the previous move, so place the mouse first.
		if !p.pointer.isPlaced {
			if err := p.give(probe.Input{Action: probe.MouseMove, X: p.width / 2, Y: p.height / 2}); err != nil {
				return err
			}
		}
		step.X += p.pointer.X
		step.Y += p.pointer.Y
	}
	p.pointer.X, p.pointer.Y = step.X, step.Y
	p.pointer.isPlaced = true
	return nil
}

// aimAtElement moves the pointer to an element, and waits for the element if needed. Later inputs are delayed by
// the time that it waited.
func (p *scriptRun) aimAtElement(step probe.Input) error {
	selector, _ := json.Marshal(step.Selector) // A string always encodes.
	for began := p.now; p.now-began <= targetWait; {
		place, err := chromedp.Run(p.tab, chromedp.Evaluate[*pointer](fmt.Sprintf("%s.modelled.locate(%s)", probeObject, selector)))
		if err == nil && place != nil {
			p.offset -= p.now - began
			p.now = began
			return p.aim(probe.Input{X: place.X, Y: place.Y})
		}
		if err := p.waitUntil(p.now); err != nil {
			return err
		}
	}
	return fmt.Errorf("at %v there is no %.60q to click, and none came in the next %v", step.At, step.Selector, targetWait)
}
