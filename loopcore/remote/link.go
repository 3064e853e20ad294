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
	// sendInterval keeps the inspector within two of its own frames of the game.
	sendInterval = 25 * time.Millisecond
	// batchBytes ends a message long before its limit, however far behind the link is.
	batchBytes = 256 << 10
	// parting is how long a game that is ending waits to send its last frames.
	// For the second half of it, frames are only counted, so that the count arrives.
	parting = time.Second
)

// link is the game's side of a connection.
type link struct {
	steering steering
	queue    loopcore.Queue
	unsent   atomic.Pointer[loopcore.Status]
	picture  atomic.Pointer[[]byte] // It is nil once it has been sent.
	dead     atomic.Bool
	hurried  atomic.Bool // There is no time left to send whole frames.
	missed   int64       // So many frames were left out since the last one sent.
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
			complain("no inspector, so the game runs on by itself: %v", err)
		}
	}()
	return func() {
		close(ending)
		defer time.AfterFunc(parting/2, func() { l.hurried.Store(true) }).Stop()
		defer time.AfterFunc(parting, cancel).Stop()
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
		// A proper close would tell the inspector that it has every frame.
		_ = conn.CloseNow()
		return <-hungUp
	}
	_ = conn.Close(websocket.StatusNormalClosure, "the game ended")
	<-hungUp //nolint:errcheck // We hung up ourselves.
	return nil
}

// listen obeys the inspector until the connection ends, and then undoes its work.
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
		l.steering.hear(m.Command)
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
		if !l.hurried.Load() {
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

// sendPicture sends the newest picture, unless that has been sent.
func (l *link) sendPicture(ctx context.Context, conn *websocket.Conn) error {
	picture := l.picture.Swap(nil)
	if picture == nil {
		return nil
	}
	return wsjson.Write(ctx, conn, message{Type: typePicture, Image: *picture})
}

// add encodes a frame, with the count of those that were left out before it.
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
