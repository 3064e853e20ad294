package scripts

import (
	"bytes"
	"encoding/binary"
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// mostReads is above what the longest walks of threads and frames need together.
const mostReads = 2 * (mostThreads + deepestStack)

// check runs a property with a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	_ = flag.Set("rapid.nofailfile", "true")
	rapid.Check(t, property)
}

func TestAnInterpreterIsKnownByItsFile(t *testing.T) {
	const libc = "/lib/libc.so.6"
	for file, want := range map[string]string{
		"/game/python2.7":               "Python",
		"/game/libpython3.9.so.1.0":     "Python",
		"/game/libluajit-5.1.so.2.1.0":  "Lua",
		"/game/luajit-2.1.0-beta3":      "Lua",
		"/game/liblua5.4.so.0.0.0":      "Lua",
		"/game/lua":                     "Lua",
		"/game/python3.11/evaluate":     "",
		"/game/libboost_python311.so.1": "",
		"/game/luanti":                  "",
	} {
		interpreter := Find(0, 0, bytes.NewReader(nil), []Mapping{{Path: libc}, {}, {Path: file}})
		if (interpreter == nil) != (want == "") {
			t.Errorf("%s: got %v, want %q", file, interpreter, want)
		}
		if interpreter == nil {
			continue
		}
		if interpreter.Language() != want || !interpreter.Owns(file) || interpreter.Owns(libc) || interpreter.Owns("") {
			t.Errorf("%s: got %+v, want %s in that file alone", file, interpreter, want)
		}
		if calls := interpreter.Calls(Moment{}); calls != nil {
			t.Errorf("%s: got %v from no memory", file, calls)
		}
	}
}

func TestALuaNameIsGivenOnlyIfItsLinesLeaveNoDoubt(t *testing.T) {
	for source, want := range map[string]string{
		"function love.update(dt)\nend":          "love.update",
		"  local function load ()\r\nend\r\n":    "load",
		"function World:step()\nend":             "World:step",
		"draw = function()\nend,":                "draw",
		"table.sort(t, function(a, b)\nend)":     "",
		"function outer() run(function()\nend)":  "",
		"-- function old()\nend":                 "",
		"function edited()\nlocal sender = true": "",
		"function shortened() end":               "",
	} {
		if got := definedName(source, luaFunction{firstLine: 1, lastLine: 2}); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

// garbageMemory repeats its bytes over all addresses.
type garbageMemory struct {
	bytes []byte
	reads int
}

func (g *garbageMemory) ReadAt(into []byte, address int64) (int, error) {
	g.reads++
	for done := 0; done < len(into); {
		done += copy(into[done:], g.bytes[(address+int64(done))%int64(len(g.bytes)):])
	}
	return len(into), nil
}

func TestGarbageNeverPanicsLoopsOrGivesACall(t *testing.T) {
	const start = 1 << 20
	const threadID = 7
	// Pointers into the garbage make circles, and the other words pass some of the checks.
	pointer := rapid.Map(rapid.Uint64Range(0, 63), func(index uint64) uint64 { return start + 8*index })
	typeByte := rapid.Map(rapid.Uint64Range(typeString, typeTrace), func(kind uint64) uint64 { return kind << 8 })
	word := rapid.OneOf(pointer, pointer, typeByte, rapid.Uint64Range(0, threadID), rapid.Uint64())
	check(t, func(t *rapid.T) {
		memory := &garbageMemory{}
		for _, value := range rapid.SliceOfN(word, 64, 64).Draw(t, "memory") {
			memory.bytes = binary.LittleEndian.AppendUint64(memory.bytes, value)
		}
		moment := Moment{Stack: memory.bytes}
		copy(moment.Registers[:], rapid.SliceOfN(pointer, 17, 17).Draw(t, "registers"))
		interpreters := []*Interpreter{Find(0, threadID, memory, []Mapping{{Start: start, End: start + 256, Path: "/luajit"}})}
		for _, layout := range pythonLayouts {
			python := &python{memory: reader{memory}, layout: layout, threadID: threadID, runtime: start, codeType: 2 * start, stringType: 3 * start}
			interpreters = append(interpreters, &Interpreter{calls: python.calls})
		}
		for _, interpreter := range interpreters {
			for range 2 { // Some calls are given only by the second sample that finds them.
				memory.reads = 0
				if calls := interpreter.Calls(moment); calls != nil || memory.reads > mostReads {
					t.Fatalf("%d reads gave %v", memory.reads, calls)
				}
			}
		}
	})
}
