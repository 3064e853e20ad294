package session

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// newsLifetime is how long a notice that is not an error stays in the status line. It is long enough to read two lines slowly.
const newsLifetime = 15 * time.Second

// Notice is something worth telling the user.
type Notice = source.Notice

// Notices keeps the last notice.
type Notices struct {
	last     Notice
	postedAt time.Time
	listener func(Notice)
}

// Last returns the zero Notice until there is one.
func (n *Notices) Last() Notice { return n.last }

// Current returns the notice to show. An ordinary notice expires after newsLifetime. An error stays until the next notice.
func (n *Notices) Current(now time.Time) Notice {
	if !n.last.IsError && now.Sub(n.postedAt) > newsLifetime {
		return Notice{}
	}
	return n.last
}

// Tell posts a notice that is not an error.
func (n *Notices) Tell(text string) { n.post(Notice{Text: text}) }

// Report posts err as a notice, unless it is nil. It reports whether err was an error.
func (n *Notices) Report(err error) (failed bool) {
	if err != nil {
		n.post(Notice{Text: err.Error(), IsError: true})
	}
	return err != nil
}

func (n *Notices) post(notice Notice) {
	n.last = notice
	n.postedAt = time.Now()
	if n.listener != nil {
		n.listener(notice)
	}
}
