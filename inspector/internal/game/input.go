package game

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/presets/textfile"
)

// Input is what the player does, from a script or a recording.
type Input struct {
	// Script is never nil, so that an empty input means no input at all.
	Script probe.Script
	// File is empty for a script that was given as text. It is set even if the file cannot be read.
	File string

	// Only a recording has these.
	Refreshes     []time.Duration
	Width, Height int    // This was the page's size, or 0 if that is not known.
	Warning       string // It says which part of the file could not be used.
}

// With returns the play with this input. A recording's clicks land where they did
// only on a page of the same size, so the play takes that size too.
func (p Play) With(input Input) Play {
	p.Script = input.Script
	p.Refreshes = input.Refreshes
	if isPageSize(input.Width, input.Height) {
		p.Width, p.Height = input.Width, input.Height
	}
	return p
}

// ParseSize reads a page's size in px, such as "1280x720".
func ParseSize(text string) (width, height int, err error) {
	_, err = fmt.Sscanf(strings.ToLower(strings.ReplaceAll(text, " ", ""))+"\n", "%dx%d\n", &width, &height)
	if err != nil || !isPageSize(width, height) {
		return 0, 0, errors.New(`write a width and a height from 100 to 7680, such as "1280x720"`)
	}
	return width, height, nil
}

// isPageSize allows any size from a smartwatch's screen to an 8K monitor.
func isPageSize(width, height int) bool {
	return min(width, height) >= 100 && max(width, height) <= 7680
}

const (
	recordingExtension = ".lsr"
	inputKinds         = `give a script such as "0.5s press Space", a file that holds one, or a recording from "loopscope attach --record"`
)

// scriptSigns matches text that was probably meant as a script, even an invalid one, and not as a file name. It looks
// for a step separator, a time as the first word, or an action as the first or second word.
var scriptSigns = regexp.MustCompile(`(?i)[;\n]|^\s*(-?[\d.,]+\s*m?s?\s|(\S+\s+)?(press|down|up|click|move|type)\s)`)

// ReadInput reads the value of --input: a script, or the name of a file with a script or a recording. A relative name
// is resolved against folder, or against the working folder if that is empty.
func ReadInput(ctx context.Context, text, folder string) (Input, error) {
	path := text
	if folder != "" {
		path = PathFrom(folder, text)
	}
	if strings.TrimSpace(text) == "" || !exists(path) {
		script, err := probe.ParseScript(text)
		extension := strings.ToLower(filepath.Ext(text))
		isMeantAsScript := scriptSigns.MatchString(text) && extension != recordingExtension && extension != ".txt"
		if err == nil || isMeantAsScript {
			return Input{Script: append(probe.Script{}, script...)}, err
		}
	}
	input := Input{File: path}
	var err error
	if framefile.IsRecording(path) {
		err = input.readRecording(ctx)
	} else {
		err = input.readScript()
	}
	return input, err
}

// PathFrom resolves a relative path against a folder. An absolute path is returned unchanged.
func PathFrom(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func (in *Input) readRecording(ctx context.Context) error {
	file, err := framefile.Open(ctx, in.File, "", nil)
	if err != nil {
		return err
	}
	defer file.Close()
	var recorded probe.Recorded
	if err := file.Each(recorded.Add); err != nil {
		return err
	}
	switch {
	case recorded.Err != nil:
		return fmt.Errorf("%s: %w", in.File, recorded.Err)
	case len(recorded.Script) == 0:
		return fmt.Errorf("%s: has no key or click; record one while you play the attached game", in.File)
	case file.Warning() != "":
		in.Warning = in.File + ": " + file.Warning()
	}
	in.Script, in.Refreshes = recorded.Script, recorded.Refreshes
	in.Width, in.Height = recorded.Width, recorded.Height
	return nil
}

func (in *Input) readScript() error {
	// A UTF-16 file takes two bytes for each character, and two for its byte order mark.
	const mostBytes = 2*probe.LongestScript + 2
	data, err := readAtMost(in.File, mostBytes+1)
	text := textfile.ToUTF8(data)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%.200s: there is no such file; %s", in.File, inputKinds)
	case err != nil:
		return err
	case strings.EqualFold(filepath.Ext(in.File), recordingExtension), bytes.ContainsRune(text, 0):
		return fmt.Errorf("%s: is not a recording or a script; %s", in.File, inputKinds)
	case len(data) > mostBytes:
		return fmt.Errorf("%s: is not a recording, and is over a script's limit of %d KiB", in.File, probe.LongestScript>>10)
	}
	in.Script, err = probe.ParseScript(string(text))
	if step, ok := errors.AsType[*probe.StepError](err); ok {
		return fmt.Errorf("%s:%d: %w", in.File, step.Line, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.File, err)
	}
	if len(in.Script) == 0 {
		return fmt.Errorf(`%s: has no step; write one to a line, such as "0.5s press Space"`, in.File)
	}
	return nil
}

// readAtMost returns the start of a file. An error names the file.
func readAtMost(path string, mostBytes int64) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, mostBytes))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%.200s: %w", path, cause.Err)
	}
	return data, err
}
