package remote

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/loopscope/loopscope/loopcore"
)

// Handler has the callbacks for a game's messages. Any field may be nil. The callbacks are called one at a
// time, except Refused, which may run concurrently with the others.
//
// Deprecated: see [Listen].
type Handler struct {
	Connected    func(name string, s loopcore.Status)
	Status       func(loopcore.Status)
	Frame        func(*loopcore.Report)
	Disconnected func()
	Refused      func(reason string)
	// Abilities comes just before Connected, and before each Status.
	Abilities func(Abilities)
	// CutOff is called just before Disconnected, if the game's last frames may be missing. That happens
	// when the game disconnects or is replaced without saying bye.
	CutOff func()
	// Other is called for each message whose type this package does not handle. If it returns an error,
	// the game is disconnected.
	Other func(messageType string, message []byte) error
}

// Abilities is what a game says that it can do.
//
// Deprecated: see [Listen].
type Abilities struct {
	Commands []loopcore.Op
	Keys     []string // The game has these settings, and the others are unknown.
}

func call[T any](f func(T), v T) {
	if f != nil {
		f(v)
	}
}

// Server is the inspector's side. It serves one game at a time: a new one takes
// the place of the last.
//
// Deprecated: see [Listen].
type Server struct {
	addr, token string
	handler     Handler
	listener    net.Listener
	web         webListener
	http        *http.Server
	ctx         context.Context
	cancel      context.CancelFunc
	serving     sync.WaitGroup

	turn sync.Mutex // It is held while a game is being served, so games are served one at a time.

	mu sync.Mutex
	// handoverWait is how long a new game waits while the previous game's last frames are read.
	handoverWait time.Duration
	dismiss      context.CancelFunc // It disconnects the current game.
	outbox       *loopcore.Mailbox[loopcore.Command]
}

// Listen serves on loopback, on a free port, with a random token.
//
// Deprecated: Listen is plumbing for loopscope's own inspector. It goes on
// working, but a game needs only [Attach].
func Listen(h Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{token: rand.Text(), handler: h, listener: listener}
	s.handoverWait = finalSendTimeout // A Go game takes at most that long to send its frames when it ends.
	s.addr = "ws://" + listener.Addr().String() + "/" + s.token
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.web = webListener{conns: make(chan net.Conn), closed: s.ctx.Done(), addr: listener.Addr()}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serveWebSocket),
		ReadHeaderTimeout: helloTimeout,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	s.serving.Go(func() { s.accept(listener) })
	s.serving.Go(func() { _ = s.http.Serve(s.web) }) // It ends only by Close.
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

// Close disconnects the game and stops the server. The handler is not called after Close returns.
func (s *Server) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	_ = s.listener.Close()
	_ = s.http.Close()
	s.serving.Wait()
}

const wrongToken = "wrong token: each start of the inspector has a new " + AddrVariable

func (s *Server) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}

// admit registers an HTTP request, so that Close waits for it. It returns false if Close has already begun.
func (s *Server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.serving.Add(1)
	return true
}

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	if !s.admit() {
		return
	}
	defer s.serving.Done()
	if !s.isToken(strings.TrimPrefix(r.URL.Path, "/")) {
		call(s.handler.Refused, wrongToken)
		http.Error(w, wrongToken, http.StatusForbidden)
		return
	}
	// The token authenticates the game, so a browser game may come from any origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err == nil {
		s.serveGame(newSocketChannel(conn), false)
	}
}

// serveGame returns when the game has left, or has been refused or dismissed.
func (s *Server) serveGame(ch channel, tokenInHello bool) {
	defer ch.close()
	ctx, dismiss := context.WithCancel(s.ctx)
	defer dismiss()
	defer context.AfterFunc(ctx, ch.dismiss)()

	game, err := s.readHello(ch, tokenInHello)
	if err != nil {
		s.refuse(ch, err)
		return
	}
	s.replaceCurrentGame(dismiss)
	s.turn.Lock()
	defer s.turn.Unlock()
	outbox := s.newOutbox()
	if len(game.abilities.Commands) == 0 && tokenInHello {
		// A TCP game that takes no commands gets only this message, so it need not keep reading. If a
		// socket is closed with unread messages, the system can discard the last data that it sent.
		_ = ch.write(message{Type: typeWelcome, Version: version})
	} else {
		s.serving.Go(func() { sendToGame(ctx, ch, outbox) })
	}

	h := s.handler
	call(h.Abilities, game.abilities)
	if h.Connected != nil {
		h.Connected(game.name, game.status)
	}
	for err == nil {
		var data []byte
		if data, err = ch.read(); err == nil {
			err = game.dispatch(data, h)
		}
	}
	refused := s.refuse(ch, err)
	cutOff := !refused && !errors.Is(err, errBye) && s.ctx.Err() == nil
	if cutOff && h.CutOff != nil {
		h.CutOff()
	}
	if h.Disconnected != nil {
		h.Disconnected()
	}
}

func (s *Server) readHello(ch channel, tokenInHello bool) (*decoder, error) {
	if tokenInHello {
		defer time.AfterFunc(helloTimeout, ch.close).Stop()
	}
	data, err := ch.read()
	if err != nil {
		return nil, err
	}
	opening, err := readOpening(data)
	if err != nil {
		return nil, err
	}
	if tokenInHello && !s.isToken(opening.Token) {
		return nil, refusal(wrongToken + `, whose last part goes in the field "token"`)
	}
	game := new(decoder)
	return game, game.hello(data)
}

// refuse reports a bad message to the handler and to the game. It returns false, and does nothing, if err
// is not a refusal.
func (s *Server) refuse(ch channel, err error) (refused bool) {
	fault, refused := errors.AsType[refusal](err)
	if refused {
		call(s.handler.Refused, string(fault))
		ch.refuse(string(fault))
	}
	return refused
}

// replaceCurrentGame makes the new game the current game. The previous game is disconnected after
// handoverWait, unless it ends first.
func (s *Server) replaceCurrentGame(dismiss context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dismiss != nil {
		time.AfterFunc(s.handoverWait, s.dismiss)
	}
	s.dismiss = dismiss
}

func (s *Server) newOutbox() *loopcore.Mailbox[loopcore.Command] {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outbox = new(loopcore.Mailbox[loopcore.Command])
	return s.outbox
}

// sendToGame sends the welcome, then each queued command, and an "alive" message every second.
func sendToGame(ctx context.Context, ch channel, outbox *loopcore.Mailbox[loopcore.Command]) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	err := ch.write(message{Type: typeWelcome, Version: version})
	for err == nil && ctx.Err() == nil {
		commands, untilMail, _ := outbox.Take(ctx)
		for _, c := range commands {
			err = errors.Join(err, ch.write(message{Type: typeCommand, Command: &c}))
		}
		select {
		case <-untilMail.Done():
		case <-ticker.C:
			err = ch.write(message{Type: typeAlive})
		}
	}
}
