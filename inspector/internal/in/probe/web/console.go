package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// releaseEvery is how many console messages pass before we tell the browser to release the logged objects. It would
// otherwise keep them all.
const releaseEvery = 1000

// followConsole adds what the page logs or throws to the link's output, until the tab closes.
func (l *Live) followConsole(opening context.Context, link source.Link) error {
	tab := l.browser.ctx
	calls := chromedp.Events(tab, runtime.ConsoleAPICalled)
	exceptions := chromedp.Events(tab, runtime.ExceptionThrown)
	l.working.Go(func() {
		count := 0
		write := l.consoleWriter(link)
		for event, err := range calls {
			if err != nil {
				return
			}
			write(describeCall(event), event.ExecutionContextID)
			count++
			if count%releaseEvery == 0 {
				// This fails only if the tab has gone.
				_ = call(tab, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "console"})
			}
		}
	})
	l.working.Go(func() {
		write := l.consoleWriter(link)
		for event, err := range exceptions {
			if err != nil {
				return
			}
			if details := event.ExceptionDetails; details != nil {
				write(describeException(details), details.ExecutionContextID)
			}
		}
	})
	return call(opening, runtime.Enable, cdp.Empty{})
}

// consoleWriter returns a function that adds a console message to the output, with source maps applied to its stack
// traces. Only one goroutine may call that function.
func (l *Live) consoleWriter(link source.Link) func(text string, document runtime.ExecutionContextID) {
	// After a reload, the page may have different source maps. It takes two values to detect a reload. The count of
	// connections is not enough, because a page can log before its probe connects. The document's ID is not enough,
	// because the browser reuses IDs after a crash.
	type load struct {
		document runtime.ExecutionContextID
		arrivals int
	}
	var last load
	names := l.newNamer()
	return func(text string, document runtime.ExecutionContextID) {
		if !printedCall.MatchString(text) {
			link.Output.Add(text)
			return
		}
		if present := (load{document, link.Arrivals()}); present != last {
			last = present
			names = l.newNamer()
		}
		mapped, _ := names.rewrite(text, mapPrintedCalls)
		link.Output.Add(mapped)
	}
}

func describeCall(event runtime.EventConsoleAPICalled) string {
	var words []string
	for _, arg := range event.Args {
		words = append(words, describeValue(arg))
	}
	text := fillFormat(words)
	if event.Type == "error" || event.Type == "warning" {
		return string(event.Type) + ": " + text
	}
	return text
}

// fillFormat formats the arguments of console.log. It replaces %s, %d and so on in the first argument with the
// later arguments, and drops %c styles.
func fillFormat(words []string) string {
	if len(words) == 0 {
		return ""
	}
	format, rest := words[0], words[1:]
	var text strings.Builder
	for i := 0; i < len(format); i++ {
		isPlace := format[i] == '%' && i+1 < len(format) && strings.IndexByte("sdifoOc", format[i+1]) >= 0
		if !isPlace || len(rest) == 0 {
			text.WriteByte(format[i])
			continue
		}
		i++
		if format[i] != 'c' {
			text.WriteString(rest[0])
		}
		rest = rest[1:]
	}
	return strings.Join(append([]string{text.String()}, rest...), " ")
}

func describeException(details *runtime.ExceptionDetails) string {
	text := details.Text
	if details.Exception != nil {
		text += " " + describeValue(details.Exception)
	}
	// A syntax error or a thrown string has no stack trace, so add its location.
	if !strings.Contains(text, "\n") && details.URL != "" {
		text += fmt.Sprintf(" (%s:%d:%d)", details.URL, details.LineNumber+1, details.ColumnNumber+1)
	}
	return text
}

func describeValue(value *runtime.RemoteObject) string {
	var text string
	if value.Type == "string" && json.Unmarshal(value.Value, &text) == nil {
		return text
	}
	isPlain := value.Subtype == "" || value.Subtype == "array"
	if value.Preview == nil || !isPlain {
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
	var fields []string
	for _, property := range value.Preview.Properties {
		fields = append(fields, property.Name+": "+property.Value)
	}
	if value.Preview.Overflow {
		fields = append(fields, "...")
	}
	return value.Description + " {" + strings.Join(fields, ", ") + "}"
}
