package recording_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

var background = context.Background()

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record runs a game, or with nil a scene, and returns the file and the history.
func record(t testing.TB, game loopcore.Game, patch loopcore.Patch, drive func(*loopcore.Loop)) ([]byte, *loopcore.History) {
	settings, err := loopcore.Defaults().Apply(loopcore.Patch{"clock": "modelled"}.With(patch))
	must(t, err)
	if game == nil {
		game, _ = scenes.New(settings)
	}
	loop, _ := loopcore.New(game, settings)
	var file bytes.Buffer
	w := recording.NewWriter(&file, "")
	history := new(loopcore.History)
	loop.Trace()
	_ = loop.KeepPast(loopcore.DefaultPast)
	loop.Observe(w.Add)
	loop.Observe(history.Append)
	drive(loop)
	must(t, w.Close())
	return file.Bytes(), history
}

func runFor(d time.Duration) func(*loopcore.Loop) {
	return func(l *loopcore.Loop) { l.RunUntil(background, d) }
}

func replay(t testing.TB, file []byte) (*recording.Recording, *recording.Player) {
	t.Helper()
	rec, err := recording.Read(bytes.NewReader(file))
	must(t, err)
	player := &recording.Player{New: scenes.New}
	must(t, rec.Each(player.Play))
	return rec, player
}

func eventful(l *loopcore.Loop) {
	do := func(c loopcore.Command) { _ = l.Do(background, c) }
	l.RunUntil(background, 7*time.Second)
	do(loopcore.Command{Op: loopcore.Seek, Time: 2 * time.Second})
	do(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"step": "1/90", "params.count": "8"}})
	do(loopcore.Command{Op: loopcore.Input, Name: "%s =物理", Value: 1})
	l.RunUntil(background, 8*time.Second)
	do(loopcore.Command{Op: loopcore.StepBack})
	l.RunUntil(background, 9*time.Second)
}

func TestWhatSurvivesIsReadBackWhole(t *testing.T) {
	game, _ := scenes.New(loopcore.Settings{Scene: "swarm"})
	must(t, loopcore.NewPort(game).SetParams(loopcore.Patch{"params.count": "4"}))
	file, history := record(t, game, loopcore.Patch{"scene": "swarm", "jitter": "1ms", "hitch": "1.2s", "hitch_every": "4s"}, eventful)
	rec, player := replay(t, file)
	var at int64
	must(t, rec.Each(func(got *loopcore.Report) error {
		want := history.Report(at)
		want.Idle = 0
		want.Flags &^= loopcore.Rewound
		at++
		if diff := cmp.Diff(&want, got, cmpopts.EquateEmpty()); diff != "" {
			return errors.New(diff)
		}
		return nil
	}))
	if _, end := history.Bounds(); at != end || rec.Frames != end || rec.Damage != "" || player.Checked != history.Frame(end-1).Tick {
		t.Errorf("%d of %d frames, %d updates checked; %s", at, end, player.Checked, rec.Damage)
	}
}

func TestALiveRunWithKeysReplays(t *testing.T) {
	for _, loop := range []string{"smooth", "variable"} {
		for _, scene := range []string{"input", "spring"} {
			file, history := record(t, nil, loopcore.Patch{"clock": "live", "fps": "200", "step": "1/150", "loop": loop, "scene": scene}, func(l *loopcore.Loop) {
				ctx, stop := context.WithCancel(background)
				l.Observe(func(r *loopcore.Report) {
					l.Send(loopcore.Command{Op: loopcore.Input, Name: "up", Value: float64(r.Index % 2)})
					if r.Index == 30 {
						stop()
					}
				})
				l.Run(ctx)
			})
			rec, player := replay(t, file)
			if player.Checked == 0 || player.Checked != history.Frame(29).Tick {
				t.Errorf("%s, %s: %d updates were checked", loop, scene, player.Checked)
			}
			// The key that was sent after the last frame reached no frame.
			if presses, releases := countKeys(t, rec, "up"); presses != 15 || releases != 14 {
				t.Errorf("%s, %s: the recording has %d presses and %d releases", loop, scene, presses, releases)
			}
		}
	}
}

func countKeys(t *testing.T, rec *recording.Recording, name string) (presses, releases int) {
	must(t, rec.Each(func(r *loopcore.Report) error {
		for _, e := range r.Events {
			if e.Kind != loopcore.EventInput || e.Name != name {
				continue
			}
			if e.Value == 1 {
				presses++
			} else {
				releases++
			}
		}
		return nil
	}))
	return presses, releases
}

// careless is deterministic until its hundredth update, which ranges over a map.
type careless struct{ ticks, hash uint64 }

func (g *careless) Update(float64) {
	g.ticks++
	if g.ticks != 100 {
		return
	}
	for range 20 {
		things := map[uint64]bool{}
		for i := range uint64(50) {
			things[i] = true
		}
		for i := range things {
			g.hash = g.hash*31 + i
		}
	}
}

func (g *careless) Render(*loopcore.Canvas, float64) {}

func (g *careless) Save(buf []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(buf, g.ticks), g.hash)
}

func (g *careless) Restore(state []byte) error {
	g.ticks = binary.LittleEndian.Uint64(state)
	g.hash = binary.LittleEndian.Uint64(state[8:])
	return nil
}

func TestMapOrderIsCaughtAtItsTick(t *testing.T) {
	verify := func(game loopcore.Game, length time.Duration) error {
		file, _ := record(t, game, loopcore.Patch{"fps": "20"}, runFor(length))
		path := filepath.Join(t.TempDir(), "run.lsr")
		must(t, os.WriteFile(path, file, 0o644))
		return recording.Verify(path, func() loopcore.Game { return &careless{} })
	}
	must(t, verify(&careless{}, time.Second))
	if m, ok := errors.AsType[*recording.Mismatch](verify(&careless{}, 3*time.Second)); !ok || m.Tick != 100 || m.Frame != 34 {
		t.Errorf("%+v", m)
	}
	if err := verify(loopcore.UpdateFunc(func(float64) {}), time.Second); !errors.Is(err, loopcore.ErrNoSnapshot) {
		t.Errorf("a recording with no checksums: %v", err)
	}
}

func TestCutAtAnyByteItOpensAndSaysSo(t *testing.T) {
	file, _ := record(t, nil, loopcore.Patch{"fps": "20"}, runFor(3*time.Second))
	var frames int64
	for n := 1; n < len(file); n++ {
		rec, _ := replay(t, file[:n])
		if !strings.Contains(rec.Damage, "cut short") || rec.Frames < frames || rec.Frames > frames+20 {
			t.Fatalf("cut at %d: %d frames after %d; %q", n, rec.Frames, frames, rec.Damage)
		}
		frames = rec.Frames
	}
	if frames != 60 {
		t.Errorf("with only the end mark cut, %d frames", frames)
	}
}

func TestVerifySaysWhenItCouldNotCheckTheEnd(t *testing.T) {
	file, _ := record(t, nil, nil, runFor(3*time.Second))
	path := filepath.Join(t.TempDir(), "cut.lsr")
	must(t, os.WriteFile(path, file[:len(file)*2/3], 0o644))
	err := recording.Verify(path, func() loopcore.Game {
		game, _ := scenes.New(loopcore.Defaults())
		return game
	})
	if !errors.Is(err, recording.ErrIncomplete) {
		t.Error(err)
	}
}

func TestATraceThatBeginsLateReplays(t *testing.T) {
	game, _ := scenes.New(loopcore.Defaults())
	loop, _ := loopcore.New(game, loopcore.Defaults())
	must(t, loop.Do(background, loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"clock": "modelled"}}))
	var file bytes.Buffer
	w := recording.NewWriter(&file, "")
	loop.Trace()
	loop.Observe(w.Add)
	loop.RunUntil(background, time.Second)
	must(t, w.Close())
	if _, player := replay(t, file.Bytes()); player.Checked != 60 {
		t.Errorf("%d updates were checked", player.Checked)
	}
}

func TestAFrameThatCouldNotBeReadIsNotWritten(t *testing.T) {
	var file bytes.Buffer
	w := recording.NewWriter(&file, "")
	w.Add(&loopcore.Report{Frame: loopcore.Frame{Index: 1}})
	w.Add(&loopcore.Report{Frame: loopcore.Frame{Index: 2, Interval: -1}})
	err := w.Close()
	if rec, _ := replay(t, file.Bytes()); err == nil || !strings.Contains(err.Error(), "frame 2") || rec.Frames != 1 {
		t.Errorf("%v, with %d frames", err, rec.Frames)
	}
}

func TestDamageIsNoticedAndAllocatesLittle(t *testing.T) {
	file, _ := record(t, nil, nil, runFor(time.Second))
	for i := 10; i < len(file); i++ {
		damaged := slices.Clone(file)
		damaged[i] ^= 0x01
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		rec, err := recording.Read(bytes.NewReader(damaged))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err != nil || rec.Damage == "" || used > 1<<20 {
			t.Fatalf("byte %d: %v, %+v, allocating %d bytes", i, err, rec, used)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	file, _ := record(t, nil, nil, runFor(0))
	file[8] = 2
	for text, want := range map[string]string{string(file): "version 2", "frame_ms\n16\n": "not a loopscope", "": "not a loopscope", "\x89PNG\r\n\x1a\n": "not a loopscope"} {
		if _, err := recording.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAfterAGapTheReplayTakesUpAgain(t *testing.T) {
	_, history := record(t, nil, nil, runFor(20*time.Second))
	var file bytes.Buffer
	w := recording.NewWriter(&file, "")
	for at := range int64(1200) {
		r := history.Report(at)
		if at == 110 {
			r.Flags |= loopcore.Gap
			r.Missed = 10
		}
		if at < 100 || at >= 110 {
			w.Add(&r)
		}
	}
	must(t, w.Close())
	if _, p := replay(t, file.Bytes()); p.Checked+p.Unchecked != 1190 || p.Unchecked == 0 || p.Unchecked > 300 {
		t.Errorf("%d checked, %d not", p.Checked, p.Unchecked)
	}
}

// Each sample was written by version 1, and must replay in every release.
func TestVersion1StillReplays(t *testing.T) {
	for _, scene := range []string{"logo", "bullet", "jump", "spring", "input", "drift", "swarm", "camera"} {
		file, err := os.ReadFile(fmt.Sprintf("testdata/version1-%s.lsr", scene))
		must(t, err)
		if rec, player := replay(t, file); rec.Frames != 60 || rec.Damage != "" || player.Checked != 99 {
			t.Errorf("%s: %+v, %d checked", scene, rec, player.Checked)
		}
	}
}

// FuzzRead mends the checksum of the first chunk of frames, so that the fuzzer
// gets past it to the decoder.
func FuzzRead(f *testing.F) {
	file, _ := record(f, nil, loopcore.Patch{"fps": "5"}, runFor(time.Second))
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		data = slices.Clone(data)
		for at := 10; at+8 <= len(data); {
			end := at + 8 + int(binary.LittleEndian.Uint32(data[at:]))
			if end <= len(data) {
				binary.LittleEndian.PutUint32(data[at+4:], crc32.ChecksumIEEE(data[at+8:end]))
			}
			at = end
		}
		rec, err := recording.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		var frames int64
		player := recording.Player{New: scenes.New}
		must(t, rec.Each(func(r *loopcore.Report) error {
			frames++
			_ = player.Play(r)
			return r.Check()
		}))
		if frames != rec.Frames {
			t.Fatalf("%d frames, of %d promised", frames, rec.Frames)
		}
	})
}

// BenchmarkHourOnDisk gives the size of an hour of logo at 60 fps: modelled with
// a noisy timer, and scaled up from 20 s of a live run.
func BenchmarkHourOnDisk(b *testing.B) {
	file, _ := record(b, nil, loopcore.Patch{"jitter": "1ms"}, runFor(time.Hour))
	b.ReportMetric(float64(len(file))/1e6, "MB-modelled")
	file, _ = record(b, nil, loopcore.Patch{"clock": "live"}, runFor(20*time.Second))
	b.ReportMetric(float64(len(file))*180/1e6, "MB-live")
	b.ReportMetric(0, "ns/op")
}

func ExampleVerify() {
	newGame := func() loopcore.Game {
		game, _ := scenes.New(loopcore.Settings{Scene: "jump"})
		return game
	}
	// In your game's test: if err != nil { t.Fatal(err) }
	fmt.Println(recording.Verify("testdata/version1-jump.lsr", newGame))
	// Output: <nil>
}
