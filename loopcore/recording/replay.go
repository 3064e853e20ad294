package recording

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// Mismatch is the error for a replay that does not agree with its recording.
type Mismatch struct {
	Tick, Frame        int64
	Recorded, Replayed uint32 // checksums
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("the replay first differs at tick %d, in frame %d: the state's checksum is %08x, and was recorded as %08x",
		m.Tick, m.Frame, m.Replayed, m.Recorded)
}

// ErrIncomplete means that the replay found no difference, but could not check the whole run. The
// recording is damaged, or has a gap.
var ErrIncomplete = errors.New("not all of the run was checked")

// Verify replays a recording on a new game, and compares the game's state after each update. It is meant
// for a game's own tests. If the game is not deterministic, the error is a *Mismatch. If nothing differs
// but the file has a gap or ends early, the error is ErrIncomplete.
func Verify(path string, newGame func() loopcore.Game) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	p := Player{New: func(loopcore.Settings) (loopcore.Game, error) { return newGame(), nil }}
	rec, err := Read(file)
	if err == nil {
		err = rec.Each(p.Play)
	}
	if err == nil {
		err = p.Err()
	}
	if err == nil && rec.Damage != "" {
		err = fmt.Errorf("%w: %s", ErrIncomplete, rec.Damage)
	}
	if err == nil && (p.Unchecked > 0 || p.sawGap) {
		err = fmt.Errorf("%w: the recording has a gap, or starts with no snapshot", ErrIncomplete)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// maxSettings bounds the keys that a damaged file can make a Player keep.
const maxSettings = 256

// Player feeds recorded frames to a game. It starts at any frame that carries a
// snapshot, and after a gap waits for the next such frame.
type Player struct {
	// New makes the game for a run. With nil, the Player only follows the settings.
	New func(loopcore.Settings) (loopcore.Game, error)

	Game               loopcore.Game // nil while it waits for a snapshot
	Checked, Unchecked int64         // updates
	port               *loopcore.Port
	patch              loopcore.Patch
	settings           *loopcore.Settings
	unknownValue       bool // a setting has a value from a later release
	sawGap             bool
	sawChecksum        bool
}

// Settings returns the settings at the current frame. It returns false if none were recorded, or if a
// setting has a value that this release does not know.
func (p *Player) Settings() (loopcore.Settings, bool) {
	if p.settings == nil {
		s := loopcore.Defaults()
		p.unknownValue = false
		for _, key := range loopcore.Keys() { // keys from a later release are ignored
			if text, ok := p.patch[key.Name]; ok {
				var err error
				s, err = s.Apply(loopcore.Patch{key.Name: text})
				p.unknownValue = p.unknownValue || err != nil
			}
		}
		p.settings = &s
	}
	return *p.settings, len(p.patch) > 0 && !p.unknownValue
}

func (p *Player) followSettings(events []loopcore.Event) {
	for _, e := range events {
		if e.Sum != 0 {
			p.sawChecksum = true
		}
		if e.Kind != loopcore.EventSetting {
			continue
		}
		key, text, _ := strings.Cut(e.Name, "=")
		if p.patch[key] != text && len(p.patch) < maxSettings {
			p.patch = p.patch.With(loopcore.Patch{key: text})
			p.settings = nil
		}
	}
}

// Play replays one frame. It runs the whole frame even if it returns a *Mismatch.
func (p *Player) Play(r *loopcore.Report) error {
	p.followSettings(r.Events)
	gap := r.Flags&loopcore.Gap != 0
	if gap {
		p.sawGap = true
	}
	if gap || r.Flags&loopcore.Restarted != 0 {
		p.Game = nil
	}
	// If Gap is set and no frames were missed, some of this frame's own events were lost.
	whole := !gap || r.Missed > 0
	canStart := p.New != nil && len(r.State) > 0 && whole
	if p.Game == nil && canStart {
		if err := p.start(r.State); err != nil {
			return err
		}
	}
	if p.Game == nil {
		p.Unchecked += int64(r.Updates)
		return nil
	}
	var first error
	tick := r.Tick - int64(r.Updates)
	for _, e := range r.Events {
		p.port.Deliver(e)
		if e.Kind != loopcore.EventUpdate {
			continue
		}
		tick++
		p.Checked++
		if sum := p.port.Checksum(); sum != e.Sum && first == nil {
			first = &Mismatch{Tick: tick, Frame: r.Index, Recorded: e.Sum, Replayed: sum}
		}
	}
	return first
}

func (p *Player) start(state []byte) error {
	settings, _ := p.Settings()
	game, err := p.New(settings)
	if err != nil {
		return err
	}
	saver, ok := game.(loopcore.Snapshotter)
	if !ok {
		return loopcore.ErrNoSnapshot
	}
	if err := saver.Restore(state); err != nil {
		return fmt.Errorf("the game refused the recorded snapshot: %w", err)
	}
	p.Game = game
	p.port = loopcore.NewPort(game)
	return nil
}

// Err returns an error if no update could be checked at all, and says why. It does not repeat the errors of Play.
func (p *Player) Err() error {
	switch {
	case p.Checked > 0:
		return nil
	case p.Unchecked == 0:
		return errors.New("the recording has no update to check")
	case p.sawChecksum:
		return errors.New("the recording has no snapshot to start from; one over 16 MiB, or 2 MiB from an attached game, is left out")
	}
	return fmt.Errorf("the recording has no checksums to compare, as %w", loopcore.ErrNoSnapshot)
}
