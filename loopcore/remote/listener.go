package remote

import (
	"bufio"
	"context"
	"net"
	"time"
)

// openingWait is how long a connection may take to say who it is.
const openingWait = 10 * time.Second

// byteOrderMark starts a stream from some of .NET's writers.
const byteOrderMark = "\ufeff"

// gameConn is a connection whose first byte has been looked at.
type gameConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c gameConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Write hides its errors. A game that has ended takes no more messages, but its
// last frames may still be waiting to be read, and a read tells of the end.
func (c gameConn) Write(p []byte) (int, error) {
	_, _ = c.Conn.Write(p)
	return len(p), nil
}

// accept serves both kinds of connection on one port, until the listener closes.
func (s *Server) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.serving.Go(func() { s.sort(conn) })
	}
}

// sort tells HTTP, which starts with a method in capitals, from lines of JSON.
func (s *Server) sort(raw net.Conn) {
	conn := gameConn{raw, bufio.NewReader(raw)}
	keepOpen := context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	_ = conn.SetReadDeadline(time.Now().Add(openingWait))
	first, err := conn.reader.Peek(1)
	_ = conn.SetReadDeadline(time.Time{})
	if !keepOpen() || err != nil {
		_ = conn.Close()
		return
	}
	if first[0] < 'A' || first[0] > 'Z' {
		s.serveGame(newLineChannel(conn), true)
		return
	}
	select {
	case s.web.conns <- conn:
	case <-s.ctx.Done():
		_ = conn.Close()
	}
}

// webListener hands the HTTP connections to net/http.
type webListener struct {
	conns  chan net.Conn
	closed <-chan struct{}
	addr   net.Addr
}

func (l webListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l webListener) Addr() net.Addr { return l.addr }

func (webListener) Close() error { return nil }
