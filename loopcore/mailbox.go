package loopcore

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// hurriedWait is how long messages may take when an urgent one waits behind
// them. It is about the longest delay that still feels immediate.
const hurriedWait = 100 * time.Millisecond

// Mailbox carries messages to a goroutine that drives loops, and interrupts
// what that goroutine is running. The zero value is ready for use.
//
// Deprecated: Mailbox is plumbing for loopscope's own packages. It goes on
// working, but a game needs only [Loop.Send].
type Mailbox[T any] struct {
	mu             sync.Mutex
	waiting        []T
	urgentIsBehind bool // An urgent message waits behind others.
	hasMail        atomic.Bool

	// parent stands for the context of the last Take, which may not be comparable itself.
	parent                 <-chan struct{}
	untilMail, untilUrgent context.Context
	endMail, endUrgent     context.CancelFunc
}

// Send never blocks, and is safe on any goroutine.
func (m *Mailbox[T]) Send(message T, urgent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if urgent && len(m.waiting) > 0 {
		m.urgentIsBehind = true
	}
	m.waiting = append(m.waiting, message)
	m.hasMail.Store(true)
	if m.untilMail == nil {
		return
	}
	m.endMail()
	if urgent {
		m.endUrgent()
	}
}

// Take returns what has been sent, and two children of ctx: the next message
// ends untilMail, and the next urgent one ends untilUrgent too. If an urgent one
// is behind others already, untilUrgent gives them a tenth of a second. Only one
// goroutine may call Take. It allocates nothing when there is no mail.
func (m *Mailbox[T]) Take(ctx context.Context) (messages []T, untilMail, untilUrgent context.Context) {
	if !m.hasMail.Load() && m.untilMail != nil && ctx.Done() == m.parent {
		return nil, m.untilMail, m.untilUrgent
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.untilMail != nil {
		m.endMail()
		m.endUrgent()
	}
	m.parent = ctx.Done()
	m.untilMail, m.endMail = context.WithCancel(ctx)
	if m.urgentIsBehind {
		m.untilUrgent, m.endUrgent = context.WithTimeout(ctx, hurriedWait)
	} else {
		m.untilUrgent, m.endUrgent = context.WithCancel(ctx)
	}
	messages = m.waiting
	m.waiting = nil
	m.urgentIsBehind = false
	m.hasMail.Store(false)
	return messages, m.untilMail, m.untilUrgent
}
