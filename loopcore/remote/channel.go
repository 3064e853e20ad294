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
	// read returns the next message. The error is errBye if the game closed properly, and a refusal if the
	// message is too large.
	read() ([]byte, error)
	write(message) error
	// refuse ends the connection because of a bad message, and sends the reason. dismiss ends it because
	// the inspector is closing or has a new game.
	refuse(reason string)
	dismiss()
	close()
}

// closeTimeout is how long we wait for a game to read why its connection is ending.
const closeTimeout = 300 * time.Millisecond

var errTooLarge = refusal(fmt.Sprintf("a message is over the limit of %d MiB", maxMessage>>20))

// socketChannel is a WebSocket.
type socketChannel struct {
	conn *websocket.Conn
	// Cancelling this context closes the connection immediately, without sending a reason.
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
	// A WebSocket close frame arrives after all of the game's messages. So no frames are missing, whatever
	// the close code is.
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
	defer time.AfterFunc(closeTimeout, c.abort).Stop()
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

// wholeLines splits the input into lines. It drops a last line that is incomplete, as after a crash.
func wholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if atEOF && !bytes.Contains(data, []byte("\n")) && !json.Valid(data) {
		return len(data), nil, nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (c *lineChannel) read() ([]byte, error) {
	for c.lines.Scan() {
		// The scanner's buffer allows an extra byte for "\r". So a line that ends in "\n" alone can be one
		// byte over the limit.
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
	_ = c.conn.SetDeadline(time.Now().Add(closeTimeout))
	_ = c.write(message{Type: typeRefused, Reason: reason})
	// Closing with bytes unread would reset the connection, and lose the reason.
	_, _ = io.Copy(io.Discard, c.conn)
}

func (c *lineChannel) dismiss() { c.close() }

func (c *lineChannel) close() { _ = c.conn.Close() }
