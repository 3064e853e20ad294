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

// loopscope cannot clean up if it is killed, so a second process, the keeper, does that. The keeper starts the game and
// is its subreaper: any orphaned process of the game becomes the keeper's child, even after setsid. When the keeper's
// standard input closes, for whatever reason, the keeper kills all those processes and removes their temporary folder.

// reportDescriptor is the file descriptor to which the keeper writes its reports: the first of exec.Cmd.ExtraFiles.
const reportDescriptor = 3

// init turns this process into a keeper if it was started under keeperName. So any program that can call Keep,
// including a test binary, can also be its own keeper.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		runKeeper()
		// Unlike os.Exit, this runs none of the hooks of coverage or of the race detector.
		syscall.Exit(0)
	}
}

// keeper sends reports to loopscope. It ignores errors in sending, which only mean that loopscope has died.
type keeper struct{ reports *gob.Encoder }

func runKeeper() {
	syscall.CloseOnExec(reportDescriptor)
	k := keeper{reports: gob.NewEncoder(os.NewFile(reportDescriptor, "news"))}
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
		_ = k.reports.Encode(keeperReport{Problem: err.Error()})
		return
	}
	_ = k.reports.Encode(keeperReport{ID: id})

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

// reap reports each child that has exited to loopscope. It returns true if any child is still running.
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
		_ = k.reports.Encode(keeperReport{ID: id, Exit: exit})
	}
}

// killChildren kills the keeper's direct children. It returns false if it could kill none, as when they run as another
// user. A child's ID is not reused until we reap the child, so this cannot hit an unrelated process. Grandchildren
// become our children as their parents die, and the next call kills them.
func killChildren() (hasKilled bool) {
	for _, p := range listProcesses() {
		if p.parent == os.Getpid() && syscall.Kill(p.id, syscall.SIGKILL) == nil {
			hasKilled = true
		}
	}
	return hasKilled
}
