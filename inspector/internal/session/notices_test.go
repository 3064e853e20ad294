package session

import (
	"errors"
	"testing"
	"time"
)

func TestNewsLeavesTheStatusLineAndAnErrorStays(t *testing.T) {
	var n Notices
	n.Tell("The probe is preloaded.")
	later := n.postedAt.Add(time.Minute)
	if n.Current(n.postedAt).Text == "" || n.Current(later).Text != "" {
		t.Errorf("at first %q, and later %q", n.Current(n.postedAt).Text, n.Current(later).Text)
	}
	n.Report(errors.New("the file is damaged"))
	if !n.Current(later.Add(time.Hour)).IsError {
		t.Error("the error has gone")
	}
}
