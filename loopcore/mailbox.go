package loopcore

import (
	"context"
	"sync"
	"sync/atomic"
)

// Mailbox carries messages to a goroutine that drives loops, and interrupts
// what that goroutine is running. The zero value is ready for use.
type Mailbox[T any] struct {
	mu      sync.Mutex
	waiting []T
	fresh   atomic.Bool

	parent, untilMail, untilUrgent context.Context
	endMail, endUrgent             context.CancelFunc
}

// Send never blocks, and is safe on any goroutine.
func (m *Mailbox[T]) Send(message T, urgent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, message)
	m.fresh.Store(true)
	if m.parent == nil {
		return
	}
	m.endMail()
	if urgent {
		m.endUrgent()
	}
}

// Take returns what has been sent, and two children of ctx: the next message
// ends untilMail, and the next urgent one ends untilUrgent too. Only one
// goroutine may call it. It allocates nothing when there is no mail.
func (m *Mailbox[T]) Take(ctx context.Context) (messages []T, untilMail, untilUrgent context.Context) {
	if !m.fresh.Load() && ctx == m.parent {
		return nil, m.untilMail, m.untilUrgent
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.parent != nil {
		m.endUrgent()
	}
	m.parent = ctx
	m.untilUrgent, m.endUrgent = context.WithCancel(ctx)
	m.untilMail, m.endMail = context.WithCancel(m.untilUrgent)
	messages, m.waiting = m.waiting, nil
	m.fresh.Store(false)
	return messages, m.untilMail, m.untilUrgent
}
