package native

import (
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// This file says why the probe sees no frame of a game, and what to do instead.

const (
	goClocks = "is a Go program, which reads the clock where the probe cannot move it; " +
		"use ebitenscope.RunGame or a loopcore.Marker, as docs/your-game.md shows"
	recordInstead = "record it with MangoHud and open that file"
)

// sight is what is wrong with one program, if anything is known to be.
type sight struct {
	why string
	// isGo is set for a Go program, which may well connect by itself, or be compiling one that will.
	isGo bool
}

func programOf(pid int64) string { return fmt.Sprintf("/proc/%d/exe", pid) }

func hasEnded(pid int64) bool {
	_, err := os.Readlink(programOf(pid))
	return errors.Is(err, fs.ErrNotExist)
}

func nameOf(pid int64) string {
	path, _ := os.Readlink(programOf(pid)) // The caller has another name for one that has ended.
	_, name := filepath.Split(path)
	return name
}

func isGoProgram(path string) bool {
	_, err := buildinfo.ReadFile(path)
	return err == nil
}

func lookAtProgram(path, name string) sight {
	file, err := elf.Open(path)
	if err != nil {
		return sight{} // It is a script.
	}
	defer func() { _ = file.Close() }()
	hasLoader := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	switch {
	case isGoProgram(path):
		return sight{why: name + " " + goClocks, isGo: true}
	case file.Class == elf.ELFCLASS32:
		return sight{why: name + " is a 32-bit program, which cannot load the probe; use a 64-bit build, or " + useAClient}
	case !hasLoader:
		return sight{why: name + " is linked statically, so it cannot load the probe; link it dynamically, or " + useAClient}
	}
	return sight{}
}

func lookAtProcess(pid int64, library string) sight {
	name := nameOf(pid)
	if s := lookAtProgram(programOf(pid), name); s.why != "" {
		return s
	}
	regions := regionsOf(pid)
	has := func(prefix string) bool {
		return slices.ContainsFunc(regions, func(r region) bool { return strings.HasPrefix(filepath.Base(r.path), prefix) })
	}
	switch {
	case has("libvulkan.so"):
		return sight{why: name + " seems to draw with Vulkan, whose frames the probe cannot see; " +
			"choose its OpenGL renderer (for Godot 4, --rendering-driver opengl3), or " + recordInstead}
	case has("libc.so") && !has(filepath.Base(library)):
		return sight{why: name + " runs without the probe, as its launcher or sandbox has cleared LD_PRELOAD; " +
			"start the game's own program, or " + useAClient}
	}
	return sight{}
}

// processesIn lists the processes of a session. A game that we start leads one of its own.
func processesIn(session int) (pids []int64) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // The pattern is well formed.
	for _, path := range paths {
		data, _ := os.ReadFile(path) // It may have just ended.
		// The fields after the name, which may hold anything, are the state, the parent, the group and the session.
		fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
		pid, err := strconv.ParseInt(filepath.Base(filepath.Dir(path)), 10, 64)
		if err == nil && len(fields) > 3 && fields[3] == strconv.Itoa(session) {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// lookAtGame looks at a running game's processes, from the newest, and then at its command.
func lookAtGame(command string, session int, library string) sight {
	for _, pid := range slices.Backward(processesIn(session)) {
		if s := lookAtProcess(pid, library); s.why != "" {
			return s
		}
	}
	path, _ := exec.LookPath(command) // It was started, so it is there.
	return lookAtProgram(path, filepath.Base(command))
}

// AntiCheatWarning is told whenever the probe is in a game.
const AntiCheatWarning = "Anti-cheat systems forbid preloading, and may ban your account. For an online game, use --no-probe."

// refuseAntiCheat looks for the folders that the two common systems keep beside a game.
func refuseAntiCheat(command process.Line) error {
	for _, word := range command.Args {
		if !filepath.IsAbs(word) {
			word = filepath.Join(command.Dir, word)
		}
		if !isFile(word) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Dir(word)) // A folder that cannot be read shows nothing.
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(name, "EasyAntiCheat") || strings.EqualFold(name, "BattlEye") {
				return fmt.Errorf("%s is beside the game; anti-cheat systems forbid preloading, and may ban your account, so the probe stays out", name)
			}
		}
	}
	return nil
}
