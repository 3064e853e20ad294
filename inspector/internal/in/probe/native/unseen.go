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
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// This file says why the probe sees no frame of a game, and what to do instead.

const goClocks = "is a Go program, whose clock the probe cannot control; " +
	"use ebitenscope.RunGame or a loopcore.Marker, as docs/your-game.md shows"

// firstFrameWait returns how long we wait for a game's first frame before we look for the reason why there is none.
func firstFrameWait(timeout time.Duration) time.Duration {
	// With the default timeout this gives 5 s, which is enough for a game to load its libraries.
	const parts = 6
	return timeout / parts
}

// diagnosis says why the probe cannot see a program's frames. why is empty if no reason is known.
type diagnosis struct {
	why string
	// isGo is set for a Go program. It may yet connect by itself, or it may be "go run" compiling a game that will.
	isGo bool
}

func programOf(pid int64) string { return fmt.Sprintf("/proc/%d/exe", pid) }

func hasEnded(pid int64) bool {
	_, err := os.Readlink(programOf(pid))
	return errors.Is(err, fs.ErrNotExist)
}

func nameOf(pid int64) string {
	path, _ := os.Readlink(programOf(pid)) // If the process has ended, the name is empty, and the caller uses another.
	_, name := filepath.Split(path)
	return name
}

func isGoProgram(path string) bool {
	_, err := buildinfo.ReadFile(path)
	return err == nil
}

func diagnoseProgram(path, name string) diagnosis {
	file, err := elf.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }()
	}
	// Setuid has no effect on a script, so check only real programs. A setuid program may be executable but not
	// readable.
	isProgram := err == nil || errors.Is(err, fs.ErrPermission)
	if privilege := privilegeOf(path, os.Getuid(), os.Getgid()); isProgram && privilege != "" {
		return diagnosis{why: name + " " + privilege + ", so the system preloads no probe into it; start a copy of it made with cp, or " + useAClient}
	}
	if err != nil {
		return diagnosis{}
	}
	hasLoader := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	switch {
	case isGoProgram(path):
		return diagnosis{why: name + " " + goClocks, isGo: true}
	case file.Class == elf.ELFCLASS32:
		return diagnosis{why: name + " is a 32-bit program, which cannot load the probe; use a 64-bit build, or " + useAClient}
	case !hasLoader:
		return diagnosis{why: name + " is linked statically, so it cannot load the probe; link it dynamically, or " + useAClient}
	}
	return diagnosis{}
}

// findProgram returns the path of a command's program, or "" if it is not found.
func findProgram(name, dir string) string {
	if strings.Contains(name, "/") && !filepath.IsAbs(name) && dir != "" {
		name = filepath.Join(dir, name)
	}
	path, _ := exec.LookPath(name)
	return path
}

func diagnoseProcess(pid int64, dir, library string) diagnosis {
	name := nameOf(pid)
	if name == "" {
		// For a privileged process, /proc shows us only the command line.
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // It may have just ended.
		program, _, _ := strings.Cut(string(line), "\x00")
		return diagnoseProgram(findProgram(program, dir), filepath.Base(program))
	}
	if s := diagnoseProgram(programOf(pid), name); s.why != "" {
		return s
	}
	regions := regionsOf(pid)
	has := func(prefix string) bool {
		return slices.ContainsFunc(regions, func(r region) bool { return strings.HasPrefix(filepath.Base(r.path), prefix) })
	}
	if has("libc.so") && !has(filepath.Base(library)) {
		return diagnosis{why: name + " runs without the probe, as its launcher or sandbox has cleared LD_PRELOAD; " +
			"start the game's own program, or " + useAClient}
	}
	return diagnosis{}
}

// diagnoseGame looks for a reason why the probe sees no frames. It checks the game's processes, newest first, and then
// the command's program.
func diagnoseGame(command process.Line, pids []int, library string) diagnosis {
	for _, pid := range slices.Backward(pids) {
		if s := diagnoseProcess(int64(pid), command.Dir, library); s.why != "" {
			return s
		}
	}
	return diagnoseProgram(findProgram(command.Args[0], command.Dir), filepath.Base(command.Args[0]))
}

// AntiCheatWarning is shown to the user whenever the probe is preloaded into a game.
const AntiCheatWarning = "Anti-cheat systems forbid preloading, and may ban your account. For an online game, use --no-probe."

// refuseAntiCheat returns an error if an EasyAntiCheat or BattlEye folder is beside a file named in the command.
func refuseAntiCheat(command process.Line) error {
	for _, word := range command.Args {
		if !filepath.IsAbs(word) {
			word = filepath.Join(command.Dir, word)
		}
		if !isFile(word) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Dir(word)) // If the folder is unreadable, nothing is found.
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(name, "EasyAntiCheat") || strings.EqualFold(name, "BattlEye") {
				return fmt.Errorf("%s is beside the game; anti-cheat systems forbid preloading, and may ban your account, so the probe is not loaded", name)
			}
		}
	}
	return nil
}
