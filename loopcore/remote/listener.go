package remote

import (
	"bufio"
	"context"
	"net"
	"time"
)

// helloTimeout is the timeout for a new connection's first message.
const helloTimeout = 10 * time.Second

// byteOrderMark is ignored at the start of a line. Some .NET stream writers send it.
const byteOrderMark = "\ufeff"

// gameConn is a connection with a read buffer, so that we can peek at its first byte.
type gameConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c gameConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Write never returns an error. A write fails once the game has exited, but the game's last frames may
// still be unread. The reader finds the end of the connection after reading them.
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
		s.serving.Go(func() { s.route(conn) })
	}
}

// route passes a connection to the WebSocket server or to the TCP handler, by its first byte. HTTP starts
// with a method in capital letters, and JSON does not.
func (s *Server) route(raw net.Conn) {
	conn := gameConn{raw, bufio.NewReader(raw)}
	keepOpen := context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	_ = conn.SetReadDeadline(time.Now().Add(helloTimeout))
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
