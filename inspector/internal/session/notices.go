package session

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// newsLifetime is long enough to read two lines slowly.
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

// Current returns the last notice, unless it is old news by now. An error stays until the next notice.
func (n *Notices) Current(now time.Time) Notice {
	if !n.last.IsError && now.Sub(n.postedAt) > newsLifetime {
		return Notice{}
	}
	return n.last
}

// Tell gives news that is no error.
func (n *Notices) Tell(text string) { n.post(Notice{Text: text}) }

// Report makes an error the notice, and says whether there was one.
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
