//go:build amd64

package scripts

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// pythonProgram returns the real program, as python3 may be a slow wrapper. LOOPSCOPE_TEST_PYTHON names another.
func pythonProgram(t testing.TB) string {
	program := cmp.Or(os.Getenv("LOOPSCOPE_TEST_PYTHON"), "python3")
	output, err := exec.Command(program, "-Sc", "import sys; print(sys.version_info >= (3, 11), sys.executable)").Output()
	must(t, err)
	executable, isRecent := strings.CutPrefix(strings.TrimSpace(string(output)), "True ")
	if !isRecent {
		t.Skip("the stacks of Python before 3.11 are not read")
	}
	return executable
}

func luaProgram() string { return cmp.Or(os.Getenv("LOOPSCOPE_TEST_LUAJIT"), "luajit") }

// expectCalls samples a process until it has given the wanted calls 20 times. A sample may give fewer calls, but no others.
func expectCalls(t *testing.T, pid int, want ...Call) {
	interpreter := Find(pid, pid, processMemory(pid), mappingsOf(t, pid))
	deadline := time.Now().Add(30 * time.Second)
	for right := 0; right < 20; {
		calls := interpreter.Calls(momentOf(t, pid))
		if len(calls) > len(want) || !slices.Equal(calls, want[:len(calls)]) || time.Now().After(deadline) {
			t.Fatalf("after %d right samples got %v, want %v", right, calls, want)
		}
		if len(calls) == len(want) {
			right++
		}
		time.Sleep(100 * time.Microsecond) // The script needs some time to run between stops.
	}
}

func TestPythonNamesTheCallsOfTheRightThread(t *testing.T) {
	program := pythonProgram(t)
	file, err := filepath.Abs("testdata/game.py")
	must(t, err)
	for stall, innermost := range map[string]Call{
		"spin":      {"World.spin", file, 8},
		"sleep":     {"sleep", file, 14},
		"generator": {"größe_計算", file, 19},
	} {
		t.Run(stall, func(t *testing.T) {
			pid := start(t, program, "-S", file, stall)
			expectCalls(t, pid, Call{"<module>", file, 1}, Call{"main", file, 28}, innermost)
		})
	}
}

func TestLuaNamesTheInnermostFunction(t *testing.T) {
	const file = "testdata/game.lua"
	for stall, line := range map[string]int{"spin": 7, "allocate": 13, "read": 18, "nap": 23, "branch": 28} {
		for _, mode := range [][2]string{{"-jon", "plain"}, {"-joff", "plain"}, {"-jon", "coroutine"}} {
			t.Run(stall+mode[0]+"-"+mode[1], func(t *testing.T) {
				pid := start(t, luaProgram(), mode[0], file, stall, mode[1])
				expectCalls(t, pid, Call{"game." + stall, file, line})
			})
		}
	}
}

// spoiledMemory is a process's memory in which one read in every few gives garbage.
type spoiledMemory struct {
	real    processMemory
	garbage []byte
	every   int
	reads   int
}

func (s *spoiledMemory) ReadAt(into []byte, address int64) (int, error) {
	s.reads++
	if s.every == 0 || s.reads%s.every != 0 {
		return s.real.ReadAt(into, address)
	}
	return copy(into, bytes.Repeat(s.garbage, len(into)/len(s.garbage)+1)), nil
}

// Pure garbage fails the first check. Real memory with a few bad reads reaches all of the later ones.
func TestBadReadsOfARealGameNeverPanicOrLoop(t *testing.T) {
	for language, pid := range map[string]int{
		"Python": start(t, pythonProgram(t), "-S", "testdata/game.py", "sleep"),
		"Lua":    start(t, luaProgram(), "testdata/game.lua", "branch"),
	} {
		memory := &spoiledMemory{real: processMemory(pid)}
		interpreter := Find(pid, pid, memory, mappingsOf(t, pid))
		if interpreter.Language() != language {
			t.Fatalf("got %s, want %s", interpreter.Language(), language)
		}
		check(t, func(property *rapid.T) {
			memory.garbage = rapid.SliceOfN(rapid.Byte(), 1, 64).Draw(property, "garbage")
			memory.every = rapid.IntRange(1, 30).Draw(property, "every")
			memory.reads = 0
			calls := interpreter.Calls(momentOf(t, pid))
			if memory.reads > mostReads || memory.every == 1 && calls != nil {
				property.Fatalf("%s: %d reads gave %v", language, memory.reads, calls)
			}
		})
	}
}

func BenchmarkCalls(b *testing.B) {
	for name, command := range map[string][]string{
		"python": {pythonProgram(b), "testdata/game.py", "sleep"},
		"lua":    {luaProgram(), "testdata/game.lua", "nap"},
	} {
		b.Run(name, func(b *testing.B) {
			pid := start(b, command[0], command[1:]...)
			interpreter := Find(pid, pid, processMemory(pid), mappingsOf(b, pid))
			moment := momentOf(b, pid)
			for b.Loop() {
				interpreter.Calls(moment)
			}
		})
	}
}
