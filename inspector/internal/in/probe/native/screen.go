package native

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// DisplayVariable is the environment variable that can name the X or Wayland display for a check's runs.
const DisplayVariable = "LOOPSCOPE_DISPLAY"

const (
	// screenSize is the most common screen size among players. A fullscreen game renders at this size.
	screenSize = "1920x1080x24"
	// screenStartLimit is far more than Xvfb takes to start on a busy machine.
	screenStartLimit = time.Minute
	// Our X display number is picked at random from this range. It is well above desktops, which count from 0, and
	// xvfb-run, which counts from 99.
	firstDisplay, displayCount = 10_000, 40_000
)

// Hide makes the player's runs use a hidden X display (Xvfb) until done is called. If Xvfb cannot start, the runs use
// the user's own display, and warning says why. Do not call Hide or done during a run.
func (p *Player) Hide(ctx context.Context) (done func(), warning string) {
	if named := os.Getenv(DisplayVariable); named != "" {
		p.display = onlyOn(named)
		return func() {}, ""
	}
	s, err := startScreen(ctx)
	if err != nil {
		if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
			warning = "The game's test runs open on your own display, and may cover other windows, as " + err.Error() + "."
		}
		return func() {}, warning
	}
	p.display = append(onlyX11(s.name), "XAUTHORITY="+pathOf(s.authority))
	return func() {
		p.display = nil
		s.close()
	}, ""
}

// onlyOn returns the environment variables that make a game use one display. An X display's name has a colon, and a
// Wayland socket's name has none.
func onlyOn(display string) []string {
	if strings.Contains(display, ":") {
		return onlyX11(display)
	}
	return []string{"WAYLAND_DISPLAY=" + display, "DISPLAY=", "XDG_SESSION_TYPE=wayland", "SDL_VIDEODRIVER=wayland"}
}

// onlyX11 returns the environment variables that make a game use an X display instead of Wayland. The probe can send
// keys only to an X window.
func onlyX11(display string) []string {
	variables := []string{"DISPLAY=" + display}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		variables = append(variables, "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11", "SDL_VIDEODRIVER=x11")
	}
	return variables
}

// screen is an Xvfb server that only the current user can connect to. It has no files on disk, so nothing is left
// behind if we are killed.
type screen struct {
	name      string
	authority *os.File
	server    *process.Kept
}

func startScreen(ctx context.Context) (_ *screen, err error) {
	program, err := exec.LookPath("Xvfb")
	if err != nil {
		return nil, errors.New("Xvfb is not installed; install it to hide them") //nolint:staticcheck // It is a name.
	}
	s := &screen{}
	if s.authority, err = newAuthority(); err != nil {
		return nil, fmt.Errorf("cannot write Xvfb's authority file: %w", err)
	}
	// Retry with another random display number, in the rare case that the number is taken.
	const tries = 3
	for range tries {
		if err = s.start(ctx, program); err == nil {
			return s, nil
		}
	}
	s.authority.Close()
	return nil, fmt.Errorf("Xvfb did not start: %w", err) //nolint:staticcheck // It is a name.
}

func (s *screen) start(ctx context.Context, program string) (err error) {
	number := strconv.Itoa(firstDisplay + mathrand.IntN(displayCount))
	s.name = ":" + number
	var output lastOutput
	// Xvfb listens only on an abstract socket. It prints its display number when it is ready.
	args := []string{
		program, s.name, "-displayfd", "1", "-screen", "0", screenSize, "-auth", pathOf(s.authority),
		"-nolisten", "tcp", "-nolisten", "unix", "-noreset",
	}
	if s.server, err = process.Keep(process.Command{Args: args, Output: &output}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, screenStartLimit)
	defer cancel()
	for !output.hasLine(number) {
		if ctx.Err() != nil || s.server.IsOver() {
			s.server.Close()
			return errors.New("it gave no display" + output.quote())
		}
		time.Sleep(ringPoll)
	}
	return nil
}

func (s *screen) close() {
	s.server.Close()
	s.authority.Close()
}

func (o *lastOutput) hasLine(line string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Contains("\n"+string(o.text), "\n"+line+"\n")
}

// newAuthority returns an unnamed Xauthority file that holds one random key, valid for any display.
func newAuthority() (*os.File, error) {
	file, err := os.CreateTemp("", "loopscope-")
	if err != nil {
		return nil, err
	}
	const anyHost, keyBytes = 0xffff, 16
	key := make([]byte, keyBytes)
	rand.Read(key)
	entry := binary.BigEndian.AppendUint16(nil, anyHost)
	// The address and the display's number are empty.
	for _, field := range [][]byte{nil, nil, []byte("MIT-MAGIC-COOKIE-1"), key} {
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	_, err = file.Write(entry)
	if err = errors.Join(err, os.Remove(file.Name())); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
