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
	mu           sync.Mutex
	waiting      []T
	beforeUrgent int // So many of them wait in front of the last urgent one.
	hasMail      atomic.Bool

	// parent stands for the context of the last Take, which may not be comparable itself.
	parent                 <-chan struct{}
	untilMail, untilUrgent context.Context
	endMail, endUrgent     context.CancelFunc
	// hurried is for the messages in front of an urgent one. The last Take had hurriedCount of those.
	hurried      context.Context
	endHurried   context.CancelFunc
	hurriedCount int
}

// Send never blocks, and is safe on any goroutine.
func (m *Mailbox[T]) Send(message T, urgent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if urgent {
		m.beforeUrgent = len(m.waiting)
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
		return nil, m.untilMail, m.hurried
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.untilMail != nil {
		m.endMail()
		m.endUrgent()
		m.endHurried()
	}
	m.parent = ctx.Done()
	m.untilMail, m.endMail = context.WithCancel(ctx)
	m.untilUrgent, m.endUrgent = context.WithCancel(ctx)
	m.hurried, m.endHurried = m.untilUrgent, m.endUrgent
	if m.beforeUrgent > 0 {
		m.hurried, m.endHurried = context.WithTimeout(m.untilUrgent, hurriedWait)
	}
	m.hurriedCount = m.beforeUrgent
	messages = m.waiting
	m.waiting = nil
	m.beforeUrgent = 0
	m.hasMail.Store(false)
	return messages, m.untilMail, m.hurried
}

// Deliver is Take, and hands each message to obey with the context that may cut
// it short. A message that came after the last urgent one is not hurried.
func (m *Mailbox[T]) Deliver(ctx context.Context, obey func(context.Context, T)) (untilMail context.Context) {
	messages, untilMail, hurried := m.Take(ctx)
	for i, message := range messages {
		if i < m.hurriedCount {
			obey(hurried, message)
		} else {
			obey(m.untilUrgent, message)
		}
	}
	return untilMail
}
