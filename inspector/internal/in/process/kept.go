package process

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// keeperName is a keeper's whole command line. It does not contain "loopscope", so "pkill loopscope" leaves the keeper
// alive to clean up.
const keeperName = "game-keeper"

// keeperOrder tells a keeper which command to run. It is the only message that a keeper reads.
type keeperOrder struct {
	Args, Variables, FolderVariables []string
	Dir                              string
}

// keeperReport is a message from the keeper. The first one says whether the command started. Each later one says that a
// process has exited.
type keeperReport struct {
	ID      int
	Exit    Exit
	Problem string // This says why the command could not be started.
}

// Exit is how a process ended.
type Exit struct {
	Status int
	Signal syscall.Signal // It is 0 unless a signal ended the process.
}

// Failed reports whether the process was ended by a signal, or exited with a status other than 0.
func (e Exit) Failed() bool { return e != Exit{} }

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d: %v", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit status %d", e.Status)
}

// Kept is a game that cannot outlive loopscope, even if loopscope is killed. It runs under a keeper, which is a second
// loopscope process; see keeper_linux.go. Its methods are safe on any goroutine.
type Kept struct {
	id, keeperID int
	lifeline     io.Closer // The keeper ends the game when this closes.
	over         chan struct{}

	mu    sync.Mutex
	exits map[int]Exit
}

// Keep runs a command under a keeper, with no standard input. Each environment variable named in folderVariables is set
// to a new, empty folder. The folders are removed when the game ends.
func Keep(c Command, folderVariables ...string) (*Kept, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.ErrUnsupported
	}
	reportReader, reportWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	keeper := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{keeperName}, ExtraFiles: []*os.File{reportWriter},
		Stderr: c.Output, WaitDelay: grace,
	}
	Isolate(keeper)
	lifeline, err := keeper.StdinPipe()
	if err == nil {
		err = keeper.Start()
	}
	reportWriter.Close()
	if err != nil {
		reportReader.Close()
		return nil, err
	}

	k := &Kept{keeperID: keeper.Process.Pid, lifeline: lifeline, over: make(chan struct{}), exits: map[int]Exit{}}
	reports := gob.NewDecoder(reportReader)
	err = k.start(keeperOrder{Args: c.Args, Dir: c.Dir, Variables: c.Variables, FolderVariables: folderVariables}, lifeline, reports)
	go func() {
		defer close(k.over)
		defer reportReader.Close()
		k.noteExits(reports)
		_ = keeper.Wait() // Only the game's exits matter.
	}()
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

func (k *Kept) start(order keeperOrder, lifeline io.Writer, reports *gob.Decoder) error {
	var started keeperReport
	err := gob.NewEncoder(lifeline).Encode(order)
	if err == nil {
		err = reports.Decode(&started)
	}
	if err != nil {
		return fmt.Errorf("its supervisor process failed: %w", err)
	}
	if started.Problem != "" {
		return errors.New(started.Problem)
	}
	k.id = started.ID
	return nil
}

func (k *Kept) noteExits(reports *gob.Decoder) {
	for {
		var ended keeperReport
		if reports.Decode(&ended) != nil {
			return
		}
		k.mu.Lock()
		k.exits[ended.ID] = ended.Exit
		k.mu.Unlock()
	}
}

// ID returns the command's process ID.
func (k *Kept) ID() int { return k.id }

// ExitOf returns how a process exited. It knows this for the command's own process, and for any process that outlived
// its parent.
func (k *Kept) ExitOf(id int) (exit Exit, isKnown bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	exit, isKnown = k.exits[id]
	return exit, isKnown
}

// Processes returns the IDs of the game's remaining processes, in rising order.
func (k *Kept) Processes() []int { return descendantsOf(k.keeperID) }

// IsOver reports whether every process of the game has ended, and all its output has been read.
func (k *Kept) IsOver() bool {
	select {
	case <-k.over:
		return true
	default:
		return false
	}
}

// Close kills what is left of the game, and returns once it is over. It may be called again.
func (k *Kept) Close() {
	_ = k.lifeline.Close() // It is closed already if the keeper has ended.
	<-k.over
}
