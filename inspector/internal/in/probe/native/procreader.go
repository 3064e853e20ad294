package native

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// procReader reads the state of one thread from /proc. Reading never stops or wakes the thread.
type procReader struct {
	pid, thread int64
	// Each file is nil if the system lacks it.
	call, status, schedule *os.File
	line                   [512]byte

	lastAt, lastQueued time.Duration
	lastCall           string
	lastTimeslices     int64
	last               observation
}

func newProcReader(pid, thread int64) *procReader {
	open := func(name string) *os.File {
		file, _ := os.Open(fmt.Sprintf("/proc/%d/task/%d/%s", pid, thread, name))
		return file
	}
	return &procReader{pid: pid, thread: thread, call: open("syscall"), status: open("stat"), schedule: open("schedstat")}
}

func (l *procReader) close() {
	if l != nil {
		l.call.Close()
		l.status.Close()
		l.schedule.Close()
	}
}

// read returns the contents of a /proc file. It returns "" if the file is missing or forbidden, or if the thread has
// ended.
func (l *procReader) read(file *os.File) string {
	length, _ := file.ReadAt(l.line[:], 0)
	return strings.TrimSpace(string(l.line[:length]))
}

// state returns the kernel's letter for the thread's state, such as R for runnable. It returns 0 if that cannot be
// read.
func (l *procReader) state() byte {
	// The state follows the thread's name, which is in parentheses and may contain any character.
	status := l.read(l.status)
	if at := strings.LastIndex(status, ") ") + 2; at > 1 && at < len(status) {
		return status[at]
	}
	return 0
}

// look observes the thread once. It returns false if the thread has ended.
func (l *procReader) look(now time.Duration, copyStack func(pointer uint64) []byte) (o observation, ok bool) {
	var ran, queued time.Duration
	var timeslices int64
	_, _ = fmt.Sscan(l.read(l.schedule), &ran, &queued, &timeslices)
	// Limit the time that one observation stands for. If we were delayed, the thread may have done anything meanwhile.
	const longestLook = 3 * sampleInterval
	sinceLast := now - l.lastAt
	o = observation{at: now, length: min(sinceLast, longestLook)}
	if l.lastAt > 0 {
		o.queued = queued - l.lastQueued
	}
	call := ""
	switch state := l.state(); state {
	case 0:
		return o, false
	case 'R':
		o.state = runnable
	case 'T', 't':
		o.state = stopped
	default:
		o.state = blocked
		call = l.read(l.call)
		// If the thread has not run since the last observation, its stack is unchanged and need not be copied again.
		if l.last.state == blocked && timeslices > 0 && timeslices == l.lastTimeslices && call == l.lastCall {
			o.length = sinceLast
			o.snapshot = l.last.snapshot
			o.activity = l.last.activity
		} else {
			l.readBlocked(&o, call, state, copyStack)
		}
	}
	l.lastAt, l.lastQueued = now, queued
	l.lastCall, l.lastTimeslices = call, timeslices
	l.last = o
	return o, true
}

// readBlocked fills in an observation of a blocked thread. call is the text of /proc/.../syscall: the system call's
// number or -1, its arguments, the stack pointer and the program counter.
func (l *procReader) readBlocked(o *observation, call string, state byte, copyStack func(pointer uint64) []byte) {
	fields := strings.Fields(call)
	if call == "running" {
		o.state = runnable
	}
	if len(fields) < 3 {
		return
	}
	number := func(i int) uint64 {
		value, _ := strconv.ParseUint(fields[i], 0, 64)
		return value
	}
	o.registers[stackPointer] = number(len(fields) - 2)
	o.registers[programCounter] = number(len(fields) - 1)
	o.stack = copyStack(o.registers[stackPointer])
	switch {
	case fields[0] != "-1":
		o.activity = l.activityOfCall(number(0), number(1))
	case state == 'D':
		// The thread is blocked outside any system call, so a page fault is reading from disk.
		o.activity = stacks.Activity{Spent: stacks.File}
	}
	if l.read(l.call) != call {
		// The thread woke while we copied its stack, so the copy cannot be trusted.
		o.state = runnable
		o.snapshot = snapshot{}
	}
}

// These are the numbers of system calls on amd64.
var (
	// These are read, write, close, pread, pwrite, readv, writev, sendfile, fcntl, flock, splice, preadv, pwritev, and their newer forms.
	callsOnDescriptor = []uint64{0, 1, 3, 17, 18, 19, 20, 40, 72, 73, 275, 295, 296, 327, 328}
	// These open, sync, list, rename, remove or look at files and folders.
	callsOnFiles = []uint64{2, 4, 5, 6, 21, 26, 74, 75, 76, 77, 78, 82, 83, 84, 85, 87, 162, 217, 257, 258, 262, 263, 264, 277, 285, 306, 316, 326, 332, 437}
	// These are the other blocking calls, grouped by what they wait for.
	callsThatWait = map[stacks.Detail][]uint64{
		// These are nanosleep and clock_nanosleep.
		stacks.Sleep: {35, 230},
		// These are semop, futex, semtimedop and futex_waitv.
		stacks.Thread: {65, 202, 220, 449},
		// These are clone, vfork, wait4, waitid and clone3.
		stacks.Process: {56, 58, 61, 247, 435},
		// These are poll, select, connect, accept, the sends and receives, and epoll, in all their forms.
		stacks.Socket: {7, 23, 42, 43, 44, 45, 46, 47, 232, 270, 271, 281, 288, 441},
	}
)

func (l *procReader) activityOfCall(number, firstArgument uint64) stacks.Activity {
	if slices.Contains(callsOnFiles, number) {
		return stacks.Activity{Spent: stacks.File}
	}
	if slices.Contains(callsOnDescriptor, number) {
		// A socket or a pipe has a name such as "pipe:[123]". A failed lookup means a file that has just been closed.
		name, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", l.pid, firstArgument))
		if err != nil || strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "/dev/") {
			return stacks.Activity{Spent: stacks.File}
		}
		return stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Socket}
	}
	for detail, numbers := range callsThatWait {
		if slices.Contains(numbers, number) {
			return stacks.Activity{Spent: stacks.Waiting, Detail: detail}
		}
	}
	return stacks.Activity{Spent: stacks.Waiting}
}
