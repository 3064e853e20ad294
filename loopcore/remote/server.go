package remote

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/loopscope/loopscope/loopcore"
)

const heartbeat = time.Second

// Handler hears what a game says. Any field may be nil. Only Refused may be
// called at the same time as another.
type Handler struct {
	Connected    func(name string, s loopcore.Status)
	Status       func(loopcore.Status)
	Frame        func(*loopcore.Report)
	Disconnected func()
	Refused      func(reason string)
}

func call[T any](f func(T), v T) {
	if f != nil {
		f(v)
	}
}

// Server is the inspector's side. It serves one game at a time: a new one takes
// the place of the last.
type Server struct {
	addr, token string
	handler     Handler
	http        *http.Server
	ctx         context.Context
	cancel      context.CancelFunc

	turn    sync.Mutex // held while a game is being heard
	mu      sync.Mutex
	evict   context.CancelFunc
	outbox  *loopcore.Mailbox[loopcore.Command]
	serving sync.WaitGroup
}

// Listen serves on loopback, on a free port, with a random token.
func Listen(h Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{token: rand.Text(), handler: h}
	s.addr = "ws://" + listener.Addr().String() + "/" + s.token
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	s.serving.Go(func() { _ = s.http.Serve(listener) }) // it ends only by Close
	return s, nil
}

// Addr returns the value for LOOPSCOPE_ADDR.
func (s *Server) Addr() string { return s.addr }

// Send queues a command for the game, if there is one. It never blocks.
func (s *Server) Send(c loopcore.Command) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outbox != nil {
		s.outbox.Send(c, false)
	}
}

// Close lets the game go. The handler is not called after it returns.
func (s *Server) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	_ = s.http.Close()
	s.serving.Wait()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	open := s.ctx.Err() == nil
	if open {
		s.serving.Add(1)
		defer s.serving.Done()
	}
	s.mu.Unlock()
	if !open {
		return
	}
	if subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte("/"+s.token)) != 1 {
		const reason = "wrong token: each start of the inspector has a new " + AddrVariable
		call(s.handler.Refused, reason)
		http.Error(w, reason, http.StatusForbidden)
		return
	}
	// The token is the guard, so a browser game may come from any origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	conn.SetReadLimit(maxMessage)
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	// A read's context ends the connection with no word of why, so it ends
	// only after the game has had a moment to hear one.
	reading, endReading := context.WithCancel(context.Background())
	defer endReading()
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(300*time.Millisecond, endReading).Stop()
		_ = conn.Close(websocket.StatusGoingAway, "the inspector closed, or took another game")
	})()

	err = s.hear(reading, conn, cancel)
	if fault, ok := errors.AsType[refusal](err); ok {
		call(s.handler.Refused, string(fault))
		// A close frame has room for 123 bytes.
		_ = conn.Close(websocket.StatusPolicyViolation, strings.ToValidUTF8(string(fault[:min(len(fault), 120)]), ""))
	} else if errors.Is(err, websocket.ErrMessageTooBig) {
		call(s.handler.Refused, fmt.Sprintf("a message is over the limit of %d MiB", maxMessage>>20))
	}
	_ = conn.CloseNow()
}

// refusal is a fault in what a game said.
type refusal string

func (r refusal) Error() string { return string(r) }

func malformed(err error) error { return refusal("malformed message: " + err.Error()) }

func (s *Server) hear(ctx context.Context, conn *websocket.Conn, leave context.CancelFunc) error {
	_, data, err := conn.Read(ctx)
	if err != nil {
		return err
	}
	name, status, err := decodeHello(data)
	if err != nil {
		return err
	}
	outbox := new(loopcore.Mailbox[loopcore.Command])
	s.mu.Lock()
	if s.evict != nil {
		s.evict()
	}
	s.evict, s.outbox = leave, outbox
	s.mu.Unlock()
	s.turn.Lock()
	defer s.turn.Unlock()

	s.serving.Go(func() { speak(ctx, conn, outbox) })
	if s.handler.Connected != nil {
		s.handler.Connected(name, status)
	}
	if s.handler.Disconnected != nil {
		defer s.handler.Disconnected()
	}
	frames := frameDecoder{ownLoop: status.OwnLoop}
	for err == nil {
		if _, data, err = conn.Read(ctx); err == nil {
			err = dispatch(data, &frames, s.handler)
		}
	}
	return err
}

func decodeHello(data []byte) (name string, status loopcore.Status, err error) {
	var opening struct {
		Type    string
		Version int
	}
	if err := json.Unmarshal(data, &opening); err != nil {
		return "", status, malformed(err)
	}
	if opening.Type != "hello" {
		return "", status, refusal(`the first message must be of type "hello"`)
	}
	if opening.Version != version {
		return "", status, refusal(fmt.Sprintf("the game speaks protocol version %d, and this inspector speaks version %d", opening.Version, version))
	}
	m := message{Status: &wireStatus{}}
	if err = json.Unmarshal(data, &m); err == nil {
		status, err = m.Status.status()
	}
	if err != nil {
		return "", status, malformed(err)
	}
	return fmt.Sprintf("%.80s", m.Name), status, nil
}

func dispatch(data []byte, frames *frameDecoder, h Handler) error {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return malformed(err)
	}
	switch m.Type { // a type from a later release is passed over
	case "":
		return malformed(errors.New("it has no type"))
	case "status":
		status, err := m.Status.status()
		if err != nil {
			return malformed(err)
		}
		frames.ownLoop = status.OwnLoop
		call(h.Status, status)
	case "frames":
		for _, raw := range m.Frames {
			r, err := frames.decode(raw)
			if err != nil {
				return malformed(err)
			}
			call(h.Frame, r)
		}
	}
	return nil
}

// speak sends the commands, and a sign of life when there are none.
func speak(ctx context.Context, conn *websocket.Conn, outbox *loopcore.Mailbox[loopcore.Command]) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	err := wsjson.Write(ctx, conn, message{Type: "welcome", Version: version})
	for err == nil && ctx.Err() == nil {
		commands, untilMail, _ := outbox.Take(ctx)
		for _, c := range commands {
			err = errors.Join(err, wsjson.Write(ctx, conn, message{Type: "command", Command: &c}))
		}
		select {
		case <-untilMail.Done():
		case <-ticker.C:
			err = wsjson.Write(ctx, conn, message{Type: "alive"})
		}
	}
}
