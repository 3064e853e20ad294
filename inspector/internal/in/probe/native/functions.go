package native

import (
	"cmp"
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file turns a stack's addresses into function names, and decides who owns each function: the game's author, a
// library or the system.

var (
	systemBinary = regexp.MustCompile(`^(lib(c|m|mvec|pthread|dl|rt|gcc_s|stdc\+\+|c\+\+|asan|ubsan)[.-]|ld-|\[vdso\])`)
	// A game may ship these libraries in its own folder, so they are recognised by name.
	knownLibrary = regexp.MustCompile(`(?i)^(lib)?(SDL|love|raylib|glfw|sfml|allegro|openal|fmod|steam_api|UnityPlayer|mono|coreclr|jvm|` +
		`box2d|bullet|assimp|freetype|vorbis|ogg|png|jpeg|z[.-]|gc[.-])`)
	systemFolder = regexp.MustCompile(`^(/usr(/local)?|/nix/store/[^/]*)?/lib(64)?/[^/]*$|/lib/[^/]*-linux-gnu/|/(site-packages|dist-packages|lib-dynload)/`)
	// These recognise a library that is compiled into the game, by its source folder or by its function names.
	libraryFolder   = regexp.MustCompile(`(?i)(^|/)(vendor|third[-_]?party|3rdparty|extern(al)?|_deps|subprojects|vcpkg|\.cargo|\.conan2?|raylib|imgui|SDL[23]?)/|(^|/)stb_\w+\.h$`)
	libraryFunction = regexp.MustCompile(`^<?((std|__gnu_cxx|core|alloc|hashbrown|ImGui|sf|bevy_\w+|wgpu\w*|winit)::|(SDL|stbi|ma)_|glfw[A-Z]|b2[A-Z])`)
	// libcDecoration matches the prefixes and suffixes of the C library's internal names. Removing them turns __sin_fma
	// into sin.
	libcDecoration = regexp.MustCompile(`^_+(GI_+)?(libc_|vdso_)?|_(nocancel|fma4?|erms|(avx|sse|ssse|evex)\w*)$`)
	graphicsCall   = regexp.MustCompile(`^(e?gl|vk)[A-Z]`)
	// copySuffix matches what a compiler appends to a function's name when it clones or splits the function.
	copySuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm|localalias)(\.\d+)?)+$|@.*$`)
)

// hookPrefix starts the name of each hook in the probe. Most hooks are also exported under the name of the function
// that they wrap.
const hookPrefix = "wrap_"

// functionCache finds the functions at the addresses of one process, and remembers the results.
type functionCache struct {
	binaries *binaryCache
	lines    lineCache
	probe    string // This is the path of the probe's library.
	known    map[site][]stacks.Function
}

// stackOf turns return addresses, innermost first, into functions, outermost first.
func (b *functionCache) stackOf(addresses []uint64) (stack []stacks.Function) {
	for _, address := range addresses {
		code, linked := b.binaries.find(address)
		if code == nil {
			stack = append(stack, stacks.Function{Name: generatedCode, Owner: stacks.Library})
			continue
		}
		at := site{code.path, linked}
		if _, ok := b.known[at]; !ok {
			b.known[at] = b.functionsAt(code, linked)
		}
		stack = append(stack, b.known[at]...)
	}
	slices.Reverse(stack)
	// Everything below an OpenGL or Vulkan call is the driver, even if the driver is installed in an unusual folder.
	if call := slices.IndexFunc(stack, isGraphicsCall); call >= 0 {
		for i := call; i < len(stack); i++ {
			if stack[i].Owner == stacks.Author {
				stack[i].Owner = stacks.Library
			}
		}
	}
	return stack
}

func isGraphicsCall(f stacks.Function) bool {
	return f.Owner == stacks.System && graphicsCall.MatchString(f.Name)
}

// generatedCode is the function name used for any code outside an ELF file, such as a JIT compiler's output.
const generatedCode = "generated code"

// functionsAt returns the function at an address. If that function was inlined, the functions that it was inlined into
// follow it.
func (b *functionCache) functionsAt(code *binaryCode, address uint64) (found []stacks.Function) {
	symbol := code.symbolAt(address)
	whole := stacks.Function{Name: plainName(symbol.Name), Binary: filepath.Base(code.path), Owner: ownerOf(code.path)}
	if code.path == b.probe {
		// Show a hook under the name that the game called. Show all other probe code as the single function
		// stacks.Probe.
		name, isHook := strings.CutPrefix(whole.Name, hookPrefix)
		if !isHook && elf.ST_BIND(symbol.Info) != elf.STB_GLOBAL {
			return []stacks.Function{stacks.Probe}
		}
		return []stacks.Function{{Name: name, Owner: stacks.System}}
	}
	if whole.Owner == stacks.System {
		whole.Name = libcDecoration.ReplaceAllString(whole.Name, "")
	}
	if whole.Name == "" {
		whole.Address = code.startOf(address)
	}
	var lines []sourceLine
	// Read debug information only for the author's binaries. A library's can take seconds to read, and its lines do not
	// help the author.
	if whole.Owner == stacks.Author {
		lines = b.lines.file(code.debugPath).linesOf(address)
	}
	for i, line := range lines {
		f := stacks.Function{Name: cmp.Or(plainName(line.linkageName), line.Function), Line: line.definedAt, Binary: whole.Binary, Owner: whole.Owner}
		// Also try the parent folder, because the compiler often runs in a build folder beside the source folder.
		f.File = pathFrom(line.URL, line.compiledIn, filepath.Dir(line.compiledIn))
		// Prefer the symbol's name. For a function private to its file, only the symbol includes the class and the
		// namespace.
		if isOutermost := i == len(lines)-1; isOutermost && strings.HasSuffix(whole.Name, f.Name) {
			f.Name = whole.Name
		}
		if line.isLambda {
			f.Name = "(lambda)"
		}
		if isSystemLine(line) || libraryFolder.MatchString(f.File) {
			f.Owner = stacks.Library
		}
		found = append(found, f)
	}
	if len(found) == 0 {
		found = []stacks.Function{whole}
	}
	for i, f := range found {
		if f.Name == "_start" {
			found[i].Owner = stacks.System
		} else if f.Owner == stacks.Author && libraryFunction.MatchString(f.Name) {
			found[i].Owner = stacks.Library
		}
	}
	return found
}

func ownerOf(path string) stacks.Owner {
	name := filepath.Base(path)
	switch {
	case systemBinary.MatchString(name):
		return stacks.System
	case systemFolder.MatchString(path), strings.Contains(name, ".so") && knownLibrary.MatchString(name):
		return stacks.Library
	}
	return stacks.Author
}

func plainName(symbol string) string {
	return demangle.Filter(copySuffix.ReplaceAllString(symbol, ""), demangle.NoParams, demangle.NoTemplateParams)
}

// pathFrom makes a path relative to the first of the folders that contains it. Otherwise it returns the path unchanged.
func pathFrom(path string, folders ...string) string {
	for _, folder := range folders {
		if short, err := filepath.Rel(folder, path); err == nil && folder != "/" && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}
