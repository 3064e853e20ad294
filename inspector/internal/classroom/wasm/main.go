//go:build js

// Command wasm exposes a Classroom to the site's JavaScript, as the methods that engine.js calls. Each method takes
// and returns JSON. Only a frame's shapes are passed as bytes.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/classroom"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
)

// answer is what each method returns.
type answer struct {
	Value any    `json:"value"`
	Error string `json:"error,omitempty"`
}

func encode(value any, err error) string {
	a := answer{Value: value}
	if err != nil {
		a.Error = err.Error()
	}
	text, err := json.Marshal(a)
	if err != nil {
		return encode(nil, err)
	}
	return string(text)
}

// method exposes a Go function to JavaScript. Its one argument and its result are passed as JSON.
func method[T any](do func(T) (any, error)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		var argument T
		if err := json.Unmarshal([]byte(args[0].String()), &argument); err != nil {
			return encode(nil, err)
		}
		return encode(do(argument))
	})
}

func action[T any](do func(T)) js.Func {
	return method(func(argument T) (any, error) {
		do(argument)
		return nil, nil
	})
}

func getter[T any](get func() T) js.Func {
	return method(func(any) (any, error) { return get(), nil })
}

type size struct {
	ID    string  `json:"id"`
	Width float64 `json:"width"`
}

func main() {
	host := js.Global().Get("loopscopeHost")
	var own []catalog.Lesson
	if err := json.Unmarshal([]byte(host.Get("lessons").String()), &own); err != nil {
		panic(err)
	}
	c, err := classroom.New(own)
	if err != nil {
		panic(err)
	}
	host.Call("started", map[string]any{
		"contents":    getter(c.Contents),
		"summary":     getter(c.Summary),
		"progress":    getter(c.Progress),
		"homework":    getter(classroom.Homework),
		"addProgress": method(func(stored string) (any, error) { return nil, c.AddProgress(stored) }),
		"open":        method(func(address string) (any, error) { return nil, c.Open(address) }),
		"obey":        action(c.Obey),
		"setLooks":    action(c.SetLooks),
		"resize":      action(func(s size) { c.Resize(s.ID, s.Width) }),
		"frame": method(func(elapsedMS float64) (any, error) {
			frame := c.Frame(time.Duration(elapsedMS * float64(time.Millisecond)))
			js.CopyBytesToJS(host.Call("roomForShapes", len(frame.Shapes)), frame.Shapes)
			return frame, nil
		}),
		"mark": js.FuncOf(mark),
	})
	select {}
}

// mark marks the homework. It takes two JavaScript functions: one plays a plan, and the other receives the marks.
// The marking runs on its own goroutine, because it must wait for each run.
func mark(_ js.Value, args []js.Value) any {
	play, finish := args[0], args[1]
	player := func(plan classroom.Plan) (played classroom.Played) {
		results := make(chan string, 1)
		hear := js.FuncOf(func(_ js.Value, args []js.Value) any {
			results <- args[0].String()
			return nil
		})
		defer hear.Release()
		play.Invoke(encode(plan, nil), hear)
		if err := json.Unmarshal([]byte(<-results), &played); err != nil {
			return classroom.Played{Failure: "its readings cannot be used: " + err.Error()}
		}
		return played
	}
	go func() { finish.Invoke(encode(classroom.Mark(player))) }()
	return nil
}
