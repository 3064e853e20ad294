package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	// patience is how many heartbeats an inspector may miss before a paused game goes on.
	patience = 10
)

// link is the game's side of a connection.
type link struct {
	game   meddling
	silent atomic.Int32 // heartbeats missed
	queue  loopcore.Queue
	status atomic.Pointer[loopcore.Status] // not yet sent
	dead   atomic.Bool
	missed int64 // frames that could not be encoded
}

func connect(t loopcore.Target, name, addr string) (finish func()) {
	own := t.Status()
	l := &link{game: meddling{target: t, status: own}}
	untrace := t.Trace()
	t.Observe(func(r *loopcore.Report) {
		if !l.dead.Load() {
			l.queue.Push(r)
		}
	})
	t.ObserveStatus(func(s loopcore.Status) {
		l.status.Store(&s)
		l.game.see(s)
	})

	ctx, cancel := context.WithCancel(context.Background())
	ending, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		err := l.run(ctx, name, addr, own, ending)
		l.dead.Store(true)
		untrace()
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
	conn, response, err := websocket.Dial(ctx, u.String(), dialOptions())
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
		stop := l.watchForSilence()
		err := l.listen(ctx, conn)
		stop()
		l.game.letGo(true)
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

// watchForSilence counts ticks, not time, since the game itself may be the one
// that was stopped, by a debugger for instance.
func (l *link) watchForSilence() (stop func()) {
	stopping, ticker := make(chan struct{}), time.NewTicker(heartbeat)
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				return
			case <-ticker.C:
				if l.silent.Add(1) == patience {
					l.game.letGo(false)
				}
			}
		}
	}()
	return func() { close(stopping) }
}

func (l *link) listen(ctx context.Context, conn *websocket.Conn) error {
	conn.SetReadLimit(maxMessage)
	for {
		var m message
		if err := wsjson.Read(ctx, conn, &m); err != nil {
			if refusal, ok := errors.AsType[websocket.CloseError](err); ok {
				return refusal
			}
			return errors.New("the connection was lost")
		}
		l.silent.Store(0)
		l.game.hear(m.Command)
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
