package process

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// A process that is killed cannot clean up, so a keeper does that for us. It starts
// the game, and is its subreaper: any process of the game that loses its parent
// becomes the keeper's child, even one that has called setsid. When our end of its
// standard input closes, for whatever reason, it kills them all and removes their folder.

// newsDescriptor is that of the first of a command's ExtraFiles.
const newsDescriptor = 3

// Any program that can call Keep links this, so it can be a keeper, and so can a test.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		runKeeper()
		// Unlike os.Exit, this runs none of the hooks of coverage or of the race detector.
		syscall.Exit(0)
	}
}

// keeper's reports fail if we have died, and it then has nobody to tell.
type keeper struct{ news *gob.Encoder }

func runKeeper() {
	syscall.CloseOnExec(newsDescriptor)
	k := keeper{news: gob.NewEncoder(os.NewFile(newsDescriptor, "news"))}
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	var order keeperOrder
	if gob.NewDecoder(os.Stdin).Decode(&order) != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // An error ends the game too.
		stop <- syscall.SIGHUP
	}()

	var id int
	folder, err := os.MkdirTemp("", "loopscope-game-")
	if err == nil {
		defer func() { _ = os.RemoveAll(folder) }()
		id, err = startOrdered(order, folder)
	}
	if err != nil {
		_ = k.news.Encode(keeperNews{Problem: err.Error()})
		return
	}
	_ = k.news.Encode(keeperNews{ID: id})

	isStopping := false
	for k.reap() {
		if isStopping && !killChildren() {
			return
		}
		select {
		case <-childEnded:
		case <-stop:
			isStopping = true
		}
	}
}

func startOrdered(order keeperOrder, folder string) (id int, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	cmd := exec.Command(order.Args[0], order.Args[1:]...)
	cmd.Dir = order.Dir
	cmd.Env = append(cmd.Environ(), order.Variables...)
	for _, name := range order.FolderVariables {
		path := filepath.Join(folder, name)
		if err := os.Mkdir(path, 0o700); err != nil {
			return 0, err
		}
		cmd.Env = append(cmd.Env, name+"="+path)
	}
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	Isolate(cmd)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// reap tells of the children that have ended, and reports whether any are left.
func (k keeper) reap() bool {
	for {
		var status syscall.WaitStatus
		id, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if id <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		exit := Exit{Status: status.ExitStatus()}
		if status.Signaled() {
			exit = Exit{Signal: status.Signal()}
		}
		_ = k.news.Encode(keeperNews{ID: id, Exit: exit})
	}
}

// killChildren returns false if none may be killed, as when they run as another user.
// A child's ID stays its own until it is reaped, so no other process can be hit. Its
// children become ours as it ends, and are killed in the next round.
func killChildren() (hasKilled bool) {
	for _, p := range listProcesses() {
		if p.parent == os.Getpid() && syscall.Kill(p.id, syscall.SIGKILL) == nil {
			hasKilled = true
		}
	}
	return hasKilled
}
