package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// channel carries messages between the inspector and one game. Only one
// goroutine may read, and the other methods are safe on any.
type channel interface {
	// read returns errBye for a proper end, and a refusal for a message that is too large.
	read() ([]byte, error)
	write(message) error
	// refuse and dismiss tell the game why, and end the connection.
	refuse(reason string)
	dismiss()
	close()
}

// farewell is how long a game has to hear why its connection ends.
const farewell = 300 * time.Millisecond

var errTooLarge = refusal(fmt.Sprintf("a message is over the limit of %d MiB", maxMessage>>20))

// socketChannel is a WebSocket.
type socketChannel struct {
	conn *websocket.Conn
	// Ending this context ends the connection at once, with no word of why.
	ctx   context.Context
	abort context.CancelFunc
}

func newSocketChannel(conn *websocket.Conn) *socketChannel {
	conn.SetReadLimit(maxMessage)
	ctx, abort := context.WithCancel(context.Background())
	return &socketChannel{conn: conn, ctx: ctx, abort: abort}
}

func (c *socketChannel) read() ([]byte, error) {
	_, data, err := c.conn.Read(c.ctx)
	if errors.Is(err, websocket.ErrMessageTooBig) {
		return nil, errTooLarge
	}
	// A close frame comes after all that the game sent, whatever its code.
	if _, closed := errors.AsType[websocket.CloseError](err); closed {
		return nil, errBye
	}
	return data, err
}

func (c *socketChannel) write(m message) error { return wsjson.Write(c.ctx, c.conn, m) }

func (c *socketChannel) refuse(reason string) {
	const room = 120 // A close frame holds 123 bytes.
	_ = c.conn.Close(websocket.StatusPolicyViolation, strings.ToValidUTF8(reason[:min(len(reason), room)], ""))
}

func (c *socketChannel) dismiss() {
	defer time.AfterFunc(farewell, c.abort).Stop()
	_ = c.conn.Close(websocket.StatusGoingAway, "the inspector closed, or took another game")
}

func (c *socketChannel) close() {
	_ = c.conn.CloseNow()
	c.abort()
}

// lineChannel is plain TCP, with one message to a line.
type lineChannel struct {
	conn    net.Conn
	lines   *bufio.Scanner
	writing sync.Mutex
}

func newLineChannel(conn net.Conn) *lineChannel {
	c := &lineChannel{conn: conn, lines: bufio.NewScanner(conn)}
	c.lines.Buffer(nil, maxMessage+len("\r\n"))
	c.lines.Split(wholeLines)
	return c
}

// wholeLines leaves out a last line that was cut short, as by a crash.
func wholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if atEOF && !bytes.Contains(data, []byte("\n")) && !json.Valid(data) {
		return len(data), nil, nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (c *lineChannel) read() ([]byte, error) {
	for c.lines.Scan() {
		// The scanner has room for a carriage return, which a line need not end with.
		if len(c.lines.Bytes()) > maxMessage {
			return nil, errTooLarge
		}
		if line := bytes.TrimSpace(bytes.TrimPrefix(c.lines.Bytes(), []byte(byteOrderMark))); len(line) > 0 {
			return line, nil
		}
	}
	if errors.Is(c.lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return nil, io.ErrUnexpectedEOF
}

func (c *lineChannel) write(m message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return json.NewEncoder(c.conn).Encode(m)
}

func (c *lineChannel) refuse(reason string) {
	_ = c.conn.SetDeadline(time.Now().Add(farewell))
	_ = c.write(message{Type: typeRefused, Reason: reason})
	// Closing with bytes unread would reset the connection, and lose the reason.
	_, _ = io.Copy(io.Discard, c.conn)
}

func (c *lineChannel) dismiss() { c.close() }

func (c *lineChannel) close() { _ = c.conn.Close() }
