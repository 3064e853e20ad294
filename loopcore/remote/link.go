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
	"github.com/loopscope/loopscope/loopcore/internal/hosting"
)

const (
	// sendInterval is how often frames are sent. It keeps the inspector's window at most two of its own
	// frames behind the game.
	sendInterval = 25 * time.Millisecond
	// batchBytes is the size at which a message is sent and a new message begins. It keeps messages far
	// below maxMessage, however many frames are waiting.
	batchBytes = 256 << 10
	// finalSendTimeout is how long an exiting game waits to send its last frames. After half of that time, the
	// remaining frames are only counted, so that at least the count arrives.
	finalSendTimeout = time.Second
)

// link is the game's side of a connection.
type link struct {
	steering  steering
	queue     loopcore.Queue
	unsent    atomic.Pointer[loopcore.Status]
	picture   atomic.Pointer[[]byte] // It is nil once it has been sent.
	dead      atomic.Bool
	outOfTime atomic.Bool // There is no time left to send whole frames.
	missed    int64       // How many frames were skipped since the last frame sent.
}

func connect(t loopcore.Target, name, addr string) (finish func()) {
	l := &link{steering: steering{target: t}}
	greeting := hello(name, t.Status())
	untrace := t.Trace()
	t.Observe(func(r *loopcore.Report) {
		if !l.dead.Load() {
			l.queue.Push(r)
		}
	})
	t.ObserveStatus(func(s loopcore.Status) { l.unsent.Store(&s) })
	if source, ok := t.(hosting.PictureSource); ok {
		source.ObservePictures(func(jpeg []byte) { l.picture.Store(&jpeg) })
	}

	ctx, cancel := context.WithCancel(context.Background())
	ending, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		err := l.run(ctx, addr, greeting, ending)
		l.dead.Store(true)
		untrace()
		dismissed := websocket.CloseStatus(err) == websocket.StatusGoingAway
		if err != nil && ctx.Err() == nil && !dismissed {
			warn("no inspector, so the game runs on by itself: %v", err)
		}
	}()
	return func() {
		close(ending)
		defer time.AfterFunc(finalSendTimeout/2, func() { l.outOfTime.Store(true) }).Stop()
		defer time.AfterFunc(finalSendTimeout, cancel).Stop()
		<-done
		cancel()
	}
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func dial(ctx context.Context, addr string) (*websocket.Conn, error) {
	u, err := url.Parse(strings.TrimSpace(addr))
	if err != nil || u.Scheme != "ws" {
		return nil, fmt.Errorf(`%s is not as "loopscope attach" prints it, ws://127.0.0.1:PORT/TOKEN`, AddrVariable)
	}
	if !isLoopback(u.Hostname()) {
		return nil, fmt.Errorf("%s is not a loopback address", AddrVariable)
	}
	conn, response, err := websocket.Dial(ctx, u.String(), dialOptions())
	if err != nil && response != nil && response.Body != nil {
		reason, _ := io.ReadAll(response.Body) // The library keeps at most 1 KiB of it.
		return nil, fmt.Errorf("refused: %.200q", strings.TrimSpace(string(reason)))
	}
	return conn, err
}

func (l *link) run(ctx context.Context, addr string, greeting message, ending <-chan struct{}) error {
	conn, err := dial(ctx, addr)
	if err != nil {
		return err
	}
	hungUp := make(chan error, 1)
	go func() { hungUp <- l.listen(ctx, conn) }()

	err = wsjson.Write(ctx, conn, greeting)
	ticker := time.NewTicker(sendInterval)
	defer ticker.Stop()
	ended := false
	for err == nil && !ended {
		select {
		case reason := <-hungUp:
			_ = conn.CloseNow()
			return reason
		case <-ticker.C:
		case <-ending:
			ended = true
		}
		err = l.send(ctx, conn)
		if err == nil && !ended {
			err = l.sendPicture(ctx, conn)
		}
	}
	if err != nil {
		// Drop the connection without a close frame, which would tell the inspector that no frames are missing.
		_ = conn.CloseNow()
		return <-hungUp
	}
	_ = conn.Close(websocket.StatusNormalClosure, "the game ended")
	<-hungUp //nolint:errcheck // We hung up ourselves.
	return nil
}

// listen passes the inspector's commands to the game until the connection ends. It then undoes the inspector's changes.
func (l *link) listen(ctx context.Context, conn *websocket.Conn) error {
	defer l.steering.target.Send(loopcore.Command{Op: loopcore.Leave})
	stop := make(chan struct{})
	defer close(stop)
	go l.steering.watchForSilence(stop)

	conn.SetReadLimit(maxMessage)
	for {
		var m message
		if err := wsjson.Read(ctx, conn, &m); err != nil {
			if closed, ok := errors.AsType[websocket.CloseError](err); ok {
				return closed
			}
			return errors.New("the connection was lost")
		}
		l.steering.handleMessage(m.Command)
	}
}

// send sends the frames that wait, and the status if it has changed.
func (l *link) send(ctx context.Context, conn *websocket.Conn) error {
	// The status is taken first, so that it is never ahead of the frames.
	status := l.unsent.Swap(nil)
	batch := batch{ctx: ctx, conn: conn}
	var newestUnsent loopcore.Report
	l.queue.Drain(func(r *loopcore.Report) {
		if batch.err != nil {
			return
		}
		if !l.outOfTime.Load() {
			l.add(&batch, r)
			return
		}
		if newestUnsent.Index > 0 {
			l.missed += newestUnsent.Missed + 1
		}
		newestUnsent.Frame = r.Frame
	})
	if newestUnsent.Index > 0 {
		newestUnsent.Flags |= loopcore.Gap
		l.add(&batch, &newestUnsent)
	}
	batch.flush()
	if batch.err != nil || status == nil {
		return batch.err
	}
	return wsjson.Write(ctx, conn, message{Type: typeStatus, Status: encodeStatus(*status)})
}

// sendPicture sends the newest picture, if it has not been sent yet.
func (l *link) sendPicture(ctx context.Context, conn *websocket.Conn) error {
	picture := l.picture.Swap(nil)
	if picture == nil {
		return nil
	}
	return wsjson.Write(ctx, conn, message{Type: typePicture, Image: *picture})
}

// add encodes a frame into the batch. It adds the frames skipped before this frame to Missed.
func (l *link) add(b *batch, r *loopcore.Report) {
	r.Missed += l.missed
	if r.Missed > 0 {
		r.Flags |= loopcore.Gap
	}
	data := encodeFrame(r)
	if data == nil {
		l.missed = r.Missed + 1
		return
	}
	l.missed = 0
	b.add(data)
}

// batch gathers frames into messages.
type batch struct {
	ctx    context.Context
	conn   *websocket.Conn
	frames []json.RawMessage
	bytes  int
	err    error
}

func (b *batch) add(frame []byte) {
	b.frames = append(b.frames, frame)
	b.bytes += len(frame)
	if b.bytes >= batchBytes {
		b.flush()
	}
}

func (b *batch) flush() {
	if b.err == nil && len(b.frames) > 0 {
		b.err = wsjson.Write(b.ctx, b.conn, message{Type: typeFrames, Frames: b.frames})
	}
	b.frames = b.frames[:0]
	b.bytes = 0
}
