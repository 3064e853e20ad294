package native

import (
	"io"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

type scriptReader struct{}

func findScriptReader(pid, thread int64, memory io.ReaderAt) *scriptReader { return nil }
func (r *scriptReader) callsAt(s snapshot) []stacks.Function               { return nil }
func (r *scriptReader) inPlaceOfInterpreter(stack, calls []stacks.Function) []stacks.Function {
	return stack
}
