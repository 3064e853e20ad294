//go:build amd64

package scripts

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// processMemory is the memory of the process with this id.
type processMemory int

func (pid processMemory) ReadAt(into []byte, address int64) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	local := unix.Iovec{Base: &into[0], Len: uint64(len(into))}
	remote := unix.RemoteIovec{Base: uintptr(address), Len: len(into)}
	count, err := unix.ProcessVMReadv(int(pid), []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
	return max(count, 0), err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start runs a script until the test ends, and returns its process id once it has printed a line.
func start(t testing.TB, program string, arguments ...string) int {
	command := exec.Command(program, arguments...)
	command.Stderr = os.Stderr
	_, err := command.StdinPipe() // It stays open, so that a read blocks.
	must(t, err)
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return command.Process.Pid
}

func mappingsOf(t testing.TB, pid int) []Mapping {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	must(t, err)
	var mappings []Mapping
	for line := range strings.Lines(string(text)) {
		var mapping Mapping
		var permissions string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &mapping.Start, &mapping.End, &permissions, &mapping.Offset)
		must(t, err)
		if slash := strings.Index(line, "/"); slash >= 0 {
			mapping.Path = strings.TrimSpace(line[slash:])
		}
		mappings = append(mappings, mapping)
	}
	return mappings
}

// momentOf stops a process's first thread for long enough to copy its registers and its stack.
func momentOf(t testing.TB, pid int) Moment {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	must(t, unix.PtraceSeize(pid))
	must(t, unix.PtraceInterrupt(pid))
	_, err := unix.Wait4(pid, nil, unix.WALL, nil)
	must(t, err)
	var registers unix.PtraceRegs
	must(t, unix.PtraceGetRegs(pid, &registers))
	var moment Moment
	moment.Registers[rsp] = registers.Rsp
	moment.Registers[rip] = registers.Rip
	if int64(registers.Orig_rax) < 0 { // The thread is not in a system call.
		moment.Registers[rbx] = registers.Rbx
	}
	stack := make([]byte, 64<<10)
	count, err := processMemory(pid).ReadAt(stack, int64(registers.Rsp))
	must(t, err)
	moment.Stack = stack[:count]
	must(t, unix.PtraceDetach(pid))
	return moment
}
