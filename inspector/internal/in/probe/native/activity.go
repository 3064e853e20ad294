package native

import (
	"regexp"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file classifies what a thread was doing, such as compiling a shader, from its state and its stack trace.

// stackPattern recognises an activity by the names of the functions or libraries on a stack.
type stackPattern struct {
	names, binaries *regexp.Regexp
}

func (s stackPattern) matches(stack []stacks.Function) bool {
	return slices.ContainsFunc(stack, func(f stacks.Function) bool {
		return s.names != nil && s.names.MatchString(f.Name) || s.binaries != nil && s.binaries.MatchString(f.Binary)
	})
}

var (
	// A driver often compiles a shader at its first draw call. Then only the compiler's library shows what is
	// happening.
	shaderPattern = stackPattern{
		regexp.MustCompile(`^(gl(CompileShader|LinkProgram|ProgramBinary|GetShaderiv|GetProgramiv)|vkCreate(\w+Pipelines|ShaderModule))$`),
		regexp.MustCompile(`^lib(LLVM|shaderc|glslang|SPIRV|dxcompiler|nvidia-(gpucomp|glvkspirv))`),
	}
	texturePattern = stackPattern{names: regexp.MustCompile(`^gl((Compressed)?Tex(ture)?(Sub)?Image[23]D|TexStorage2D|GenerateMipmap)$`)}
	// These are the garbage collectors of Boehm, Mono, Lua and Python. The last three match only if the binary has
	// symbols.
	garbagePattern = stackPattern{
		regexp.MustCompile(`^(GC_(gcollect|try_to_collect|collect_|stopped_mark|finish_collection)|sgen_\w*collect|mono_gc_collect|lua_gc$|luaC_(step|fullgc)|lj_gc_(step|fullgc)|_?PyGC_Collect|gc_collect_main)`),
		regexp.MustCompile(`^libgc\.so`),
	}
	presentPattern = stackPattern{names: regexp.MustCompile(`^(glXSwapBuffers|eglSwapBuffers|SDL_(GL_SwapWindow|RenderPresent|UpdateWindowSurface)|vk(QueuePresent|AcquireNextImage|WaitFor(Present|Fences)|WaitSemaphores))`)}
	driverPattern  = stackPattern{
		graphicsCall,
		regexp.MustCompile(`_dri\.so|^lib(gallium|GLX|EGL|GL\.|nvidia|vulkan)|^amdvlk`),
	}
	// These functions of the C library always work on files.
	filePattern = stackPattern{names: regexp.MustCompile(`^(open(at)?(64)?|close|creat|f(data)?sync|sync|msync|rename(at2?)?|unlink(at)?|mkdir|[fl]?stat(at|x)?(64)?|` +
		`f(re)?open(64)?|fclose|ftruncate|(posix_)?fallocate|(read|open)dir|getdents64|sendfile|copy_file_range|fread(_unlocked)?|fwrite(_unlocked)?)$`)}
	// These functions count as file I/O only if their descriptor is a regular file.
	descriptorPattern = stackPattern{names: regexp.MustCompile(`^p?(read|write)v?(64)?(v?2)?$`)}
)

func activityOf(o observation, stack []stacks.Function) stacks.Activity {
	inner := stack[stacks.DeepestOwn(stack)+1:]
	switch {
	case garbagePattern.matches(stack):
		return stacks.Activity{Spent: stacks.Garbage}
	case shaderPattern.matches(inner):
		return stacks.Activity{Spent: stacks.Shader}
	case texturePattern.matches(inner):
		return stacks.Activity{Spent: stacks.Shader, Detail: stacks.Texture}
	case o.activity.Spent == stacks.Waiting && presentPattern.matches(inner):
		return stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Display}
	case o.activity.Spent == stacks.Waiting && driverPattern.matches(inner):
		return stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Driver}
	case o.state == blocked:
		return o.activity
	case isDoingFileIO(o, inner):
		return stacks.Activity{Spent: stacks.File}
	}
	return stacks.Activity{Spent: stacks.Computing}
}

// isDoingFileIO reports whether a running thread is reading or writing a file. A file in the page cache does not block
// the thread, but copying it takes CPU time.
func isDoingFileIO(o observation, inner []stacks.Function) bool {
	inSystem := slices.DeleteFunc(slices.Clone(inner), func(f stacks.Function) bool { return f.Owner != stacks.System })
	return filePattern.matches(inSystem) || o.flags&sampleOfFile != 0 && descriptorPattern.matches(inSystem)
}
