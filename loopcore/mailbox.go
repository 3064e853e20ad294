package loopcore

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Mailbox carries messages to a goroutine that drives loops, and interrupts
// what that goroutine is running. The zero value is ready for use.
type Mailbox[T any] struct {
	mu      sync.Mutex
	waiting []T
	hurry   bool // an urgent message waits behind others
	fresh   atomic.Bool

	parent                 <-chan struct{} // not the context itself, which may not be comparable
	untilMail, untilUrgent context.Context
	endMail, endUrgent     context.CancelFunc
}

// Send never blocks, and is safe on any goroutine.
func (m *Mailbox[T]) Send(message T, urgent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hurry = m.hurry || urgent && len(m.waiting) > 0
	m.waiting = append(m.waiting, message)
	m.fresh.Store(true)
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
	if !m.fresh.Load() && m.untilMail != nil && ctx.Done() == m.parent {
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
	if m.hurry {
		m.untilUrgent, m.endUrgent = context.WithTimeout(ctx, 100*time.Millisecond)
	} else {
		m.untilUrgent, m.endUrgent = context.WithCancel(ctx)
	}
	messages, m.waiting, m.hurry = m.waiting, nil, false
	m.fresh.Store(false)
	return messages, m.untilMail, m.untilUrgent
}
