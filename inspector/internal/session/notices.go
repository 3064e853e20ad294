package session

import "github.com/loopscope/loopscope/inspector/internal/in/source"

// Notice is something worth telling the user.
type Notice = source.Notice

// Notices keeps the last notice.
type Notices struct {
	last     Notice
	listener func(Notice)
}

// Last returns the zero Notice until there is one.
func (n *Notices) Last() Notice { return n.last }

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
	if n.listener != nil {
		n.listener(notice)
	}
}
