package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/loopcore"
)

// measureAndLeave opens a file, and has another source on view before the tuner's job is taken.
func (s *Session) measureAndLeave(t *testing.T, path string) Tunable {
	t.Helper()
	must(t, s.Files.Open(path))
	s.await(t, "the file", func() bool { return s.Run.About().Complete })
	var job Job[Tunable]
	s.Diagnosis.MeasureForTuner(&job)
	s.Game.Leave()
	s.Poll()
	return job.Wait()
}

func TestTheTunerGetsTheFramesOfACapture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "capture.csv")
	must(t, os.WriteFile(path, []byte(strings.Repeat("20\n", 5000)), 0o644))
	game := start(t, Options{}).measureAndLeave(t, path)
	if game.Setup.Frames.Len() != 5000 || game.Costs != nil {
		t.Errorf("%d frames, and the costs %v", game.Setup.Frames.Len(), game.Costs)
	}
}

func TestTheTunerGetsTheCostsOfARecording(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "fps": "30", "update_cost": "3ms"}, Paused: true})
	for range 40 {
		s.Run.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.tick() == 80 })
	path := filepath.Join(t.TempDir(), "run.lsr")
	s.export(t, Recording, path)

	game := s.measureAndLeave(t, path)
	options := tune.Defaults(game.Setup)
	options.Costs = game.Costs
	if said := options.Cost(); !strings.Contains(said, "80 measured updates") || !strings.Contains(said, "the mean is 3") {
		t.Error(said)
	}
}
