package loopcore

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// beforeUrgentTimeout is the timeout for handling the messages queued before an urgent message. It is about the
// longest delay that still feels immediate.
const beforeUrgentTimeout = 100 * time.Millisecond

// Mailbox is a message queue for a goroutine that runs loops. Sending a message also interrupts that
// goroutine, by cancelling a context. The zero value is ready for use.
//
// Deprecated: Mailbox is plumbing for loopscope's own packages. It goes on
// working, but a game needs only [Loop.Send].
type Mailbox[T any] struct {
	mu           sync.Mutex
	waiting      []T
	beforeUrgent int // How many messages are queued before the last urgent message.
	hasMail      atomic.Bool

	// parent is the Done channel of the context passed to the last Take. We compare the channel, because
	// comparing contexts can panic.
	parent                 <-chan struct{}
	untilMail, untilUrgent context.Context
	endMail, endUrgent     context.CancelFunc
	// hurried is the context for handling the messages queued before an urgent message. The last Take
	// returned hurriedCount such messages.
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

// Take returns the queued messages, and two contexts derived from ctx. The next message cancels untilMail.
// The next urgent message cancels untilUrgent too. If the returned messages include an urgent message
// behind other messages, untilUrgent also times out after 100 ms.
//
// Only one goroutine may call Take. It allocates nothing when the queue is empty.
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
		m.hurried, m.endHurried = context.WithTimeout(m.untilUrgent, beforeUrgentTimeout)
	}
	m.hurriedCount = m.beforeUrgent
	messages = m.waiting
	m.waiting = nil
	m.beforeUrgent = 0
	m.hasMail.Store(false)
	return messages, m.untilMail, m.hurried
}

// Deliver takes the queued messages, and calls obey with each. The context passed to obey is cancelled by
// the next urgent message. For messages queued before an urgent message, it also times out after 100 ms.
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
