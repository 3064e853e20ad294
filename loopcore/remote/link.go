package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	sendInterval = 25 * time.Millisecond
	batchBytes   = 256 << 10
	// parting is how long a game that is ending waits to send its last frames.
	parting = time.Second
	// patience is how long an inspector may be silent before a paused game goes on.
	patience = 10 * time.Second
)

// link is the game's side of a connection.
type link struct {
	target Target
	queue  loopcore.Queue
	status atomic.Pointer[loopcore.Status] // not yet sent
	dead   atomic.Bool
	missed int64 // frames that could not be encoded
}

func connect(t Target, name, addr string) (finish func()) {
	l := &link{target: t}
	own := t.Status()
	t.Trace()
	t.Observe(func(r *loopcore.Report) {
		if !l.dead.Load() {
			l.queue.Push(r)
		}
	})
	t.ObserveStatus(func(s loopcore.Status) { l.status.Store(&s) })

	ctx, cancel := context.WithCancel(context.Background())
	ending, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		err := l.run(ctx, name, addr, own, ending)
		l.dead.Store(true)
		if err != nil && ctx.Err() == nil && websocket.CloseStatus(err) != websocket.StatusGoingAway {
			complain("no inspector, so the game runs on by itself: %v", err)
		}
	}()
	return func() {
		close(ending)
		defer time.AfterFunc(parting, cancel).Stop()
		<-done
		cancel()
	}
}

func dial(ctx context.Context, addr string) (*websocket.Conn, error) {
	u, err := url.Parse(strings.TrimSpace(addr))
	if err != nil || u.Scheme != "ws" {
		return nil, fmt.Errorf(`%s is not as "loopscope attach" prints it, ws://127.0.0.1:PORT/TOKEN`, AddrVariable)
	}
	if ip, err := netip.ParseAddr(u.Hostname()); u.Hostname() != "localhost" && (err != nil || !ip.IsLoopback()) {
		return nil, fmt.Errorf("%s is not a loopback address", AddrVariable)
	}
	direct := &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	conn, response, err := websocket.Dial(ctx, u.String(), &websocket.DialOptions{HTTPClient: direct})
	if err != nil && response != nil && response.Body != nil {
		reason, _ := io.ReadAll(response.Body) // the library keeps at most 1 KiB of it
		return nil, fmt.Errorf("refused: %.200q", strings.TrimSpace(string(reason)))
	}
	return conn, err
}

func (l *link) run(ctx context.Context, name, addr string, own loopcore.Status, ending <-chan struct{}) error {
	conn, err := dial(ctx, addr)
	if err != nil {
		return err
	}
	heard := make(chan error, 1)
	go func() {
		err := l.listen(ctx, conn)
		l.release(own)
		heard <- err
	}()
	err = wsjson.Write(ctx, conn, message{Type: "hello", Version: version, Name: name, Status: statusToWire(own)})
	ticker := time.NewTicker(sendInterval)
	defer ticker.Stop()
	for last := false; err == nil && !last; {
		select {
		case err := <-heard:
			_ = conn.CloseNow()
			return err
		case <-ticker.C:
		case <-ending:
			last = true
		}
		err = l.send(ctx, conn)
	}
	_ = conn.Close(websocket.StatusNormalClosure, "the game ended")
	if reason := <-heard; err != nil {
		return reason
	}
	return nil
}

// release undoes what an inspector may have left behind.
func (l *link) release(own loopcore.Status) {
	l.target.Send(loopcore.Command{Op: loopcore.Break})
	if !own.OwnLoop {
		l.target.Send(loopcore.Command{Op: loopcore.Set, Patch: own.Settings.Patch()})
	}
	l.target.Send(loopcore.Command{Op: loopcore.Resume})
}

func (l *link) listen(ctx context.Context, conn *websocket.Conn) error {
	conn.SetReadLimit(maxMessage)
	frozen := time.AfterFunc(patience, func() {
		l.target.Send(loopcore.Command{Op: loopcore.Break})
		l.target.Send(loopcore.Command{Op: loopcore.Resume})
	})
	defer frozen.Stop()
	for {
		var m message
		if err := wsjson.Read(ctx, conn, &m); err != nil {
			if refusal, ok := errors.AsType[websocket.CloseError](err); ok {
				return refusal
			}
			return errors.New("the connection was lost")
		}
		if frozen.Reset(patience); m.Command != nil {
			l.target.Send(*m.Command)
		}
	}
}

func (l *link) send(ctx context.Context, conn *websocket.Conn) (err error) {
	status := l.status.Swap(nil) // first, so that it is never ahead of the frames
	var frames []json.RawMessage
	size := 0
	flush := func() {
		if err == nil && len(frames) > 0 {
			err = wsjson.Write(ctx, conn, message{Type: "frames", Frames: frames})
		}
		frames, size = frames[:0], 0
	}
	l.queue.Drain(func(r *loopcore.Report) {
		if err != nil {
			return
		}
		if r.Missed += l.missed; r.Missed > 0 {
			r.Flags |= loopcore.Gap
		}
		data := encodeFrame(r)
		if l.missed = 0; data == nil {
			l.missed = r.Missed + 1
			return
		}
		if frames, size = append(frames, data), size+len(data); size >= batchBytes {
			flush()
		}
	})
	if flush(); err == nil && status != nil {
		err = wsjson.Write(ctx, conn, message{Type: "status", Status: statusToWire(*status)})
	}
	return err
}
