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

// This file names the functions of a sampled stack, and says whose they are.

var (
	systemBinary = regexp.MustCompile(`^(lib(c|m|mvec|pthread|dl|rt|gcc_s|stdc\+\+|c\+\+|asan|ubsan)[.-]|ld-|\[vdso\])`)
	// A game may bring these with it, so their folder does not tell.
	knownLibrary = regexp.MustCompile(`(?i)^(lib)?(SDL|love|raylib|glfw|sfml|allegro|openal|fmod|steam_api|UnityPlayer|mono|coreclr|jvm|` +
		`box2d|bullet|assimp|freetype|vorbis|ogg|png|jpeg|z[.-]|gc[.-])`)
	systemFolder = regexp.MustCompile(`^(/usr(/local)?|/nix/store/[^/]*)?/lib(64)?/[^/]*$|/lib/[^/]*-linux-gnu/|/(site-packages|dist-packages|lib-dynload)/`)
	// These tell a library that is compiled into the game, by its source or else by its names.
	libraryFolder   = regexp.MustCompile(`(?i)(^|/)(vendor|third[-_]?party|3rdparty|extern(al)?|_deps|subprojects|vcpkg|\.cargo|\.conan2?|raylib|imgui|SDL[23]?)/|(^|/)stb_\w+\.h$`)
	libraryFunction = regexp.MustCompile(`^<?((std|__gnu_cxx|core|alloc|hashbrown|ImGui|sf|bevy_\w+|wgpu\w*|winit)::|(SDL|stbi|ma)_|glfw[A-Z]|b2[A-Z])`)
	// The C library has its own names for a function, such as __sin_fma for the sin of some processors.
	innerSpelling = regexp.MustCompile(`^_+(GI_+)?(libc_|vdso_)?|_(nocancel|fma4?|erms|(avx|sse|ssse|evex)\w*)$`)
	graphicsCall  = regexp.MustCompile(`^(e?gl|vk)[A-Z]`)
	// A compiler adds these to the copies and the parts that it makes of a function.
	copySuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm|localalias)(\.\d+)?)+$|@.*$`)
)

// hookPrefix starts the name of each function that stands in front of another library's. Most are exported under that one's name too.
const hookPrefix = "wrap_"

// functionBook names the addresses of one process.
type functionBook struct {
	binaries *binaryBook
	lines    lineBook
	probe    string // This is the path of our library.
	known    map[site][]stacks.Function
}

// stackOf returns the functions of some addresses, the outermost first.
func (b *functionBook) stackOf(addresses []uint64) (stack []stacks.Function) {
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
	// What GL or Vulkan calls is the driver, wherever that is installed.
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

// generatedCode is the name of all that is in no ELF file, such as what a JIT compiler has made.
const generatedCode = "generated code"

// functionsAt gives the innermost first, and then each into which that was inlined.
func (b *functionBook) functionsAt(code *binaryCode, address uint64) (found []stacks.Function) {
	symbol := code.symbolAt(address)
	whole := stacks.Function{Name: plainName(symbol.Name), Binary: filepath.Base(code.path), Owner: ownerOf(code.path)}
	if code.path == b.probe {
		// A hook goes by the name of the function that the game called. The rest of the probe is one level.
		name, isHook := strings.CutPrefix(whole.Name, hookPrefix)
		if !isHook && elf.ST_BIND(symbol.Info) != elf.STB_GLOBAL {
			return []stacks.Function{stacks.Probe}
		}
		return []stacks.Function{{Name: name, Owner: stacks.System}}
	}
	if whole.Owner == stacks.System {
		whole.Name = innerSpelling.ReplaceAllString(whole.Name, "")
	}
	if whole.Name == "" {
		whole.Address = code.startOf(address)
	}
	var lines []sourceLine
	// Another's debug information may take seconds to read, and its lines are of no use to the author.
	if whole.Owner == stacks.Author {
		lines = b.lines.file(code.debugPath).linesOf(address)
	}
	for i, line := range lines {
		f := stacks.Function{Name: cmp.Or(plainName(line.linkageName), line.Function), Line: line.definedAt, Binary: whole.Binary, Owner: whole.Owner}
		// A build often has a folder of its own, beside the source's.
		f.File = pathFrom(line.URL, line.compiledIn, filepath.Dir(line.compiledIn))
		// Only the symbol has the class and the namespace of a function that is private to its file.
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

// pathFrom shortens a path by the first of some folders that holds it.
func pathFrom(path string, folders ...string) string {
	for _, folder := range folders {
		if short, err := filepath.Rel(folder, path); err == nil && folder != "/" && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}
