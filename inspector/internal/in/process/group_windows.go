package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a game and its children, held in a Windows job object. Closing the job does not end them, so the game keeps
// running if we die.
type group struct {
	leader *os.Process
	job    windows.Handle
}

// Isolate starts a command in its own process group. Our Ctrl-C then does not reach it, and we can send Ctrl-Break to
// it alone.
func Isolate(cmd *exec.Cmd) {
	flags := uint32(windows.CREATE_NEW_PROCESS_GROUP)
	if consoleUsers() == 0 {
		// A console program would otherwise open an empty console of its own.
		flags |= windows.CREATE_NO_WINDOW
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
}

// startGroup starts the game suspended, and resumes it once it is in the job. So no child can start outside the job.
func startGroup(cmd *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot make a job for its processes: %w", err)
	}
	g := &group{job: job}
	runtime.AddCleanup(g, func(h windows.Handle) { _ = windows.CloseHandle(h) }, job)
	Isolate(cmd)
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g.leader = cmd.Process
	_ = cmd.Process.WithHandle(func(handle uintptr) {
		// If this fails, we can still end the game itself, though not its children.
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	if err := resume(cmd.Process.Pid); err != nil {
		g.kill()
		_ = cmd.Wait() // It has been killed.
		return nil, fmt.Errorf("cannot resume its process: %w", err)
	}
	return g, nil
}

// resume starts the only thread of a process that was created suspended.
func resume(id int) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	err = windows.Thread32First(snapshot, &entry)
	for err == nil && int(entry.OwnerProcessID) != id {
		err = windows.Thread32Next(snapshot, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

// members returns the IDs of the processes that still run.
func (g *group) members() []uintptr {
	defer runtime.KeepAlive(g)
	// This is JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for far more processes than a game starts.
	var list struct {
		assigned, listed uint32
		ids              [1024]uintptr
	}
	// If there are too many processes, the call fails, but it still lists as many as fit.
	_ = windows.QueryInformationJobObject(g.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	return list.ids[:list.listed]
}

// adopt has nothing to do, as no process can leave the job.
func (*group) adopt(int) {}

func (g *group) hasProcesses() bool { return len(g.members()) > 0 }

// askToEnd closes the game's windows, as a player would. Only a game with no window gets Ctrl-Break, because Ctrl-Break
// kills a program that does not handle it.
func (g *group) askToEnd() {
	members := g.members()
	if !closeWindowsOf(members) {
		sendBreak(g.leader.Pid, members)
	}
}

func (g *group) kill() {
	defer runtime.KeepAlive(g)
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.leader.Kill()
}

// KillGroup kills a process that was started with Isolate. It also kills the children, if the process is still alive.
func KillGroup(p *os.Process) {
	// While we hold the handle, Windows cannot give the ID to another process.
	_ = p.WithHandle(func(uintptr) {
		killer := exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(p.Pid))
		Isolate(killer)
		_ = killer.Run()
	})
	_ = p.Kill()
}
