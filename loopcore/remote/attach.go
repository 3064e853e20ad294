// Package remote links a game to an inspector in another process, and lets a
// game record itself. It needs no cgo.
//
// A game adds one line, before its loop starts:
//
//	defer remote.Attach(loop)()
//
// "loopscope attach -- go run ./mygame" then shows the game. The game never waits for the inspector. If
// the inspector falls 32,768 frames or 16 MiB behind, frames are lost, counted and marked as a gap.
//
// If the inspector dies, tracing stops, and the inspector's pause, breakpoints and setting changes are
// undone. Changes that the game made itself stay.
//
// While an inspector or a recording listens, each frame also reads the process's memory counters. That
// neither allocates nor stops the world.
package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// AddrVariable is the environment variable that holds the inspector's address.
const AddrVariable = "LOOPSCOPE_ADDR"

const recordVariable = "LOOPSCOPE_RECORD"

// Attach connects to the inspector at LOOPSCOPE_ADDR, and records to the file
// that LOOPSCOPE_RECORD names. With neither set it does nothing at all: no
// socket, no goroutine, no cost in a frame.
//
// Attach never fails. It prints any problem on standard error, and the game keeps running. Call detach
// before the program ends, to send the last frames.
func Attach(t loopcore.Target) (detach func()) {
	name := filepath.Base(os.Args[0])
	var closers []func()
	if path := os.Getenv(recordVariable); path != "" {
		closers = append(closers, record(t, name, path))
	}
	if addr := os.Getenv(AddrVariable); addr != "" {
		closers = append(closers, connect(t, name, addr))
	}
	return sync.OnceFunc(func() {
		for _, finish := range closers {
			finish()
		}
	})
}

func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "loopscope: "+format+"\n", args...)
}

func record(t loopcore.Target, name, path string) (finish func()) {
	file, err := createNumbered(path)
	if err != nil {
		warn("not recording: %v", err)
		return func() {}
	}
	if file.Name() != path {
		warn("%s already exists; recording to %s", path, file.Name())
	}
	untrace := t.Trace()
	w := recording.NewWriter(file, name)
	told := false
	tell := func(err error) {
		if err != nil && !told {
			told = true
			warn("the recording stops here: %v", err)
			untrace()
		}
	}
	var stop func()
	if t.Status().Settings.Clock == loopcore.Modelled {
		// A modelled loop has no deadlines, so it can wait for each write. No frame is lost.
		var mu sync.Mutex
		stopped := false
		t.Observe(func(r *loopcore.Report) {
			mu.Lock()
			defer mu.Unlock()
			if !stopped {
				w.Add(r)
			}
		})
		stop = func() {
			mu.Lock()
			defer mu.Unlock()
			stopped = true
		}
	} else {
		queue := new(loopcore.Queue)
		t.Observe(queue.Push)
		stop = queue.Serve(w.Add, func() { tell(w.Flush()) })
	}
	return func() {
		stop()
		untrace()
		tell(errors.Join(w.Close(), file.Close()))
	}
}

// createNumbered creates a new file, and never overwrites one, because a game cannot ask for permission. If
// run.lsr exists, it tries run-2.lsr, run-3.lsr and so on.
func createNumbered(path string) (file *os.File, err error) {
	const mostTries = 10000 // This stops a broken file system from hanging the game.
	name := path
	ext := filepath.Ext(path)
	for n := 2; n < mostTries; n++ {
		if file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); !errors.Is(err, fs.ErrExist) {
			break
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext)
	}
	return file, err
}
