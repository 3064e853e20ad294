package web

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// probeStandIn is as much of the rest of the probe as state.js and hooks.js need.
const probeStandIn = `"use strict";
const config = { state: { exaggerated: [] } }, series = { drawn: false }, scene = { install() {} };
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}
function replaceMethod(owner, name, makeReplacement) { owner[name] = makeReplacement(owner[name]); }
function observeMethod() {}
globalThis.addEventListener = () => {};
`

// world is what a program works on. It has no hooks, and logs each time that one of its getters, setters or functions runs.
const world = `
var logged = [];
function show(v) {
  if (typeof v === "function") return "function " + v.name + " " + v;
  if (v instanceof Error) return v.name; // A message may quote the code.
  return typeof v === "object" && v !== null ? "object" : typeof v + " " + (Object.is(v, -0) ? "-0" : String(v));
}
function log(...values) { logged.push(values.map(show).join()); return values.at(-1); }
function spied(name, value) {
  return { get() { log("get " + name); return value; }, set(v) { log("set " + name, v); value = v; } };
}
var x = 1, y = 2.5, dt = 0.25, text = "7", big = 5n, nothing = null, list = [1, 2, 3], é = 3;
var boxed = { valueOf() { return log("valueOf", 4); }, toString() { return log("toString", "box"); } };
var thing = Object.defineProperties({
  setX(v) { return log("setX", this === thing, v); },
  method(...values) { return log("method", this === thing, values.length, ...values); },
}, { x: spied("x", 3), y: spied("y", boxed), delta: spied("delta", 16) });
function self() { log("self"); return thing; }
function Maker(...values) { log("new", new.target === Maker, values.length); this.x = 1; }
function maker() { return Maker; }
function lerp(a, b, k) { return log("lerp", a, b, k); }
function fail() { throw new RangeError(); }
function requestAnimationFrame() {}
class Base { get x() { return log("super get", 1); } set x(v) { log("super set", v); } move(v) { return log("super move", v); } }
var randoms = 0;
Math.random = () => log("random", ++randoms * 0.37 % 1);
`

// hideHookText keeps a function's source out of the comparison where no probe runs, as only the probe can hide the hooks in it.
const hideHookText = `{
  const original = Function.prototype.toString;
  Function.prototype.toString = function () { return original.call(this).replace(/ \/\*<ls\*\/.*?(\/\*ls>\*\/|$)/g, ""); };
}`

// grammar has the ways to write each of its symbols, with a space between tokens. A "~" stands where
// no line may end. TARGET is the same throughout one rule, so that an update reads what it writes.
var grammar = map[string][]string{
	"PLACE": {
		"x", "y", "text", "big", "é", `\u0078`, "thing . x", "thing . y", `thing . \u{78}`, "( thing ) . x", "( x )",
		"list [ 0 ]", "list [ y ~ ++ % 3 ]", "self ( ) . x", `thing [ "x" ]`, "thing [ log ( 'y' ) ]", "this . x", "nothing . x",
	},
	"ATOM": {
		"1", "0.9", "60", "2n", `"3"`, `"(//"`, `'/*'`, "boxed", "dt", "thing . delta", "PLACE", "PLACE", "missing",
		"( VALUE )", "( VALUE )", "( ( VALUE ) )", "( VALUE , VALUE )", "CALL", "CALL", "[ VALUE , ... list ] . length",
		"`a${ VALUE }b`", "log `(${ VALUE })`", "`/*${ `${ VALUE }` }`", `/[(/'"]\/*/ . source`, "Math . random ( )",
		"nothing ?. x . y", "thing ?. x", "( { x : thing . x + ATOM , ... list } ) . x",
	},
	"CALL": {
		"log ( )", "log ( VALUE )", "log ( VALUE , VALUE , )", "log ( ... list )", "log ( ... [ VALUE ] , ... [ ] )", "fail ( VALUE )",
		"thing . method ( VALUE )", "( thing . method ) ( )", "( 0 , thing . method ) ( VALUE )", "self ( ) . method ( VALUE )",
		"thing ?. method ( VALUE )", "nothing ?. method ( VALUE ) . x ( )", "thing . absent ?. ( VALUE )", "self ( ) ?. method ( )",
		"( thing ?. method ) ( VALUE )", "new Maker ( VALUE ) . x", "( new Maker ) . x", "new ( maker ( ) ) ( VALUE )", "new new maker ( ) ( )",
		"new ( maker ( ) )", `eval ( "dt" )`, "( FUNCTION ) ( VALUE )", "log ( FUNCTION )", "Math . floor ( VALUE )",
	},
	"FUNCTION": {
		"dt ~ => VALUE", "( dt , ms = VALUE ) ~ => ( { x : VALUE } )", "( delta ) ~ => { BODY }", "async ~ dt ~ => VALUE",
		"function ( dt ) { BODY }", "async ~ function ( ) { }", "function * ( ) { }", "dt ~ => ( ) ~ => { }",
		`function ( dt ) { "use strict" END log ( this === undefined ) END BODY }`,
		"function ( { x = 1 , y : dt = x += 2 } ) { BODY }",
	},
	"VALUE": {
		"ATOM", "ATOM", "UPDATE", "UPDATE", "ATOM OPERATOR ATOM", "ATOM OPERATOR ATOM OPERATOR ATOM", "- ATOM", "typeof ATOM",
		"ATOM ? VALUE : VALUE", "ATOM / /2/ . source", "thing . delta * ATOM", "ATOM ? 1 : FUNCTION",
	},
	"OPERATOR": {"+", "-", "*", "/", "%", "<", "&&", "||", "|", "==="},
	"UPDATE": {
		"PLACE += VALUE", "PLACE -= VALUE", "PLACE *= VALUE", "PLACE /= VALUE", "PLACE **= VALUE", "PLACE ||= VALUE",
		"PLACE ~ ++", "PLACE ~ --", "++ PLACE", "-- PLACE", "PLACE += PLACE ~ ++",
		"TARGET = TARGET + ATOM", "TARGET = ATOM + TARGET", "TARGET = ( TARGET + ATOM ) * ATOM", "TARGET = TARGET * 0.9 + ATOM * 0.1",
		"TARGET += ( ATOM - TARGET ) * ATOM", "TARGET += ( ATOM - TARGET ) / ATOM", "TARGET = lerp ( TARGET , VALUE , VALUE )",
		"TARGET = Math . min ( 9 , TARGET + ATOM )", "TARGET = Math . round ( TARGET - ATOM )", "TARGET = TARGET + ATOM | 0",
		"TARGET = ATOM ? TARGET + ATOM : TARGET / ATOM", "TARGET = `${ TARGET + ATOM }px`",
		"thing . setX ( thing . x + ATOM )", "dt = VALUE",
	},
	"TEST": {
		"VALUE", "Math . random ( ) < ATOM", "ATOM > Math . random ( )", "! ( Math . random ( ) * ATOM < 1 )",
		"Math . floor ( Math . random ( ) * ATOM ) === 0", "ATOM < ATOM",
	},
	"STATEMENT": {
		"UPDATE END", "UPDATE END", "log ( UPDATE ) END", "CALL END", "VALUE END", "UPDATE , CALL END", "( UPDATE , CALL ) END",
		"UPDATE \n ( log ) ( 1 ) END", "UPDATE \n [ 1 ] . map ( log ) END", "UPDATE \n `a` END",
		"if ( TEST ) STATEMENT", "if ( TEST ) { BODY } else STATEMENT", "( TEST ) && CALL END", "if ( ATOM ) /[(']/ . test ( VALUE ) END",
		"{ const next = TARGET + ATOM END TARGET = next END }", "{ let { x } = thing END x += ATOM END thing . x = x END }",
		"{ const delta = VALUE END log ( delta ) END }", "{ const dt = FUNCTION END log ( dt ) END }",
		"dt = FUNCTION END log ( dt ) END", "{ const roll = Math . random ( ) END if ( roll < ATOM ) STATEMENT }",
		"[ x = x + ATOM , y = CALL ] = [ ] END", "( { absent : thing . x = VALUE } = thing ) END",
		"outer : for ( let i = 0 , ms = ATOM ; i < 2 ; i ~ ++ ) { for ( const each of list ) { BODY continue ~ outer END } }",
		"do UPDATE END while ( false ) END", "switch ( VALUE ) { case 1 : BODY default : BODY }",
		"try { BODY } catch ( error ) { log ( error ) END BODY } finally { UPDATE END }",
		"( function ( dt ) { requestAnimationFrame ( ) END BODY return ~ VALUE END } ) . call ( thing , VALUE ) END",
		"log ( ... ( function * ( dt ) { PLACE += yield ~ VALUE END log ( yield ) END PLACE += yield \n ( log ) ( ) END BODY } ) ( 1 ) ) END",
		"( async ~ ( dt ) ~ => { PLACE += await ATOM END log ( await CALL ) END BODY } ) ( 1 ) . catch ( log ) END",
		"{ class Ball extends Base { #x = VALUE END count = y ~ ++ \n [ 'z' ] = 1 ; static { UPDATE END } " +
			"constructor ( dt ) { super ( VALUE ) END this . #x += ATOM END } " +
			"move ( dt ) { this . #x ~ ++ END super . x += ATOM END super . move ( this . #x ) END log ( #x in this ) END BODY } } " +
			"new Ball ( 1 ) . move ( VALUE ) END }",
	},
	"BODY": {"STATEMENT", "STATEMENT STATEMENT"},
	"END":  {";", ";", "\n"},
	"PROGRAM": {
		"GUARDED GUARDED GUARDED", `"use strict" END GUARDED GUARDED STATEMENT`,
		"function frame ( dt ) { GUARDED GUARDED STATEMENT } frame . call ( thing , 0.5 ) END",
	},
	"GUARDED": {"try { BODY } catch ( error ) { log ( error ) }"},
}

var (
	gapsWithinLine = []string{"", "", "", "", " ", " ", "\t", "\u00a0", "/* ( */", "/* ) /* ' */", "/*é//*/"}
	gapsWithEnding = []string{"\n", "\r\n  ", " // (\n", " // ) */ `\n", "/*\n(*/", "//\u2028"}
	// A gap is needed between two words, and between two operators.
	needsGap = regexp.MustCompile(`^([\pL\d_\\#}][\pL\d_\\#]|\d\.|/\pL|[-+*/<>=!&|?.%]{2})$`)
)

// deepestRule is where each symbol takes its first rule, which ends the recursion.
const deepestRule = 7

func expand(t *rapid.T, symbol string, depth int) (tokens []string) {
	rule := grammar[symbol][0]
	if depth < deepestRule || symbol == "PLACE" || symbol == "END" {
		rule = evenlyFrom(t, grammar[symbol])
	}
	var target []string
	for _, word := range strings.Split(rule, " ") {
		switch {
		case word == "TARGET":
			if target == nil {
				target = expand(t, "PLACE", depth+1)
			}
			tokens = append(tokens, target...)
		case grammar[word] != nil:
			tokens = append(tokens, expand(t, word, depth+1)...)
		default:
			tokens = append(tokens, word)
		}
	}
	return tokens
}

// evenlyFrom undoes rapid's liking for small numbers, which would leave the last rules out. It still shrinks to the first.
func evenlyFrom(t *rapid.T, choices []string) string {
	const prime = 7919
	return choices[int(rapid.Uint16().Draw(t, "choice"))*prime%len(choices)]
}

func drawProgram(t *rapid.T) string {
	// A program is minified, or has comments, or has line endings too.
	gaps := rapid.SampledFrom([][]string{{""}, gapsWithinLine, slices.Concat(gapsWithinLine, gapsWithEnding)}).Draw(t, "gaps")
	var text strings.Builder
	last := ' '
	var staysOnLine bool
	for _, token := range expand(t, "PROGRAM", 0) {
		if token == "~" {
			staysOnLine = true
			continue
		}
		gap := evenlyFrom(t, gaps)
		if staysOnLine && strings.ContainsAny(gap, "\n\u2028") {
			gap = " "
		}
		characters := []rune(token)
		if last == '/' || gap == "" && needsGap.MatchString(string(last)+string(characters[0])) {
			gap = " " + gap
		}
		text.WriteString(gap + token)
		last = characters[len(characters)-1]
		staysOnLine = false
	}
	return text.String()
}

// runner answers each line of its input, which is a job, with the log of that job's program.
const runner = `
const vm = require("node:vm");
const compiled = new Map();
const kept = (text) => compiled.get(text) ?? compiled.set(text, new vm.Script(text)).get(text);
process.on("unhandledRejection", () => {});
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { setup, program } = JSON.parse(line);
  let script;
  try {
    script = new vm.Script(program);
  } catch (error) {
    return console.log(JSON.stringify({ syntaxError: error.message }));
  }
  const context = vm.createContext({}, { microtaskMode: "afterEvaluate" });
  kept(setup).runInContext(context);
  try {
    script.runInContext(context);
  } catch (error) {
    context.log("uncaught", error);
  }
  kept("log(x, y, dt, text, big, é, thing.x, thing.y, ...list)").runInContext(context);
  console.log(JSON.stringify({ log: context.logged }));
});`

type job struct {
	Setup   string `json:"setup"`
	Program string `json:"program"`
}

type jobResult struct {
	SyntaxError string
	Log         []string
}

// startRunner uses Node, which has the browser's engine, and so another parser than ours.
func startRunner(t *testing.T) (run func(rapid.TB, job) jobResult) {
	t.Helper()
	testneeds.Program(t, "node")
	node := exec.CommandContext(t.Context(), "node", "-e", runner)
	node.Stderr = os.Stderr
	input, errInput := node.StdinPipe()
	output, errOutput := node.StdoutPipe()
	if err := errors.Join(errInput, errOutput, node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // The end of the test's context has killed it.
	jobs, results := json.NewEncoder(input), json.NewDecoder(output)
	return func(t rapid.TB, j job) (result jobResult) {
		if err := errors.Join(jobs.Encode(j), results.Decode(&result)); err != nil {
			t.Fatal(err)
		}
		return result
	}
}

// realHooks installs the probe's own hooks, and has them watch.
func realHooks(t *testing.T) string {
	t.Helper()
	text := "(() => {" + probeStandIn
	for _, name := range []string{"activity", "state", "hooks"} {
		data, err := scriptFiles.ReadFile("script/" + name + ".js")
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text + "installState(globalThis); state.isWatching = true; })();"
}

// setRapidFlag gives a flag a value for one test, unless the command line has given it one.
func setRapidFlag(t *testing.T, name, value string) {
	t.Helper()
	setting := flag.Lookup("rapid." + name)
	if setting.Value.String() != setting.DefValue {
		return
	}
	if err := setting.Value.Set(value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = setting.Value.Set(setting.DefValue) })
}

// knownToFail is what the parser says of "f() += 1", which a browser refuses only when it comes to run it.
var knownToFail = regexp.MustCompile(`Invalid left-hand side`)

// For a longer search, add -rapid.seed=2 -rapid.checks=20000.
func TestWatchedCodeComputesWhatPlainCodeDoes(t *testing.T) {
	setRapidFlag(t, "seed", "1")
	setRapidFlag(t, "checks", "300")
	setRapidFlag(t, "nofailfile", "true")
	run := startRunner(t)
	withHooks := world + realHooks(t)
	ways := []struct{ name, address, setup string }{
		{"as the author's code", "http://game/game.js", withHooks},
		{"as a library", "http://game/vendor/engine.js", withHooks},
		{"in a worker, which has no probe", "http://game/game.js", world + hideHookText},
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.Custom(drawProgram).Draw(t, "program")
		want := run(t, job{world, text})
		if want.SyntaxError != "" {
			t.Skip("A missing semicolon may join two statements that do not fit together.")
		}
		for _, way := range ways {
			watched, err := code.NewCatalog(code.Options{Page: "http://game/"}).Script(way.address, text, false, nil).Watched()
			if err != nil && watched == text && knownToFail.MatchString(err.Error()) {
				t.Skip("The parser does not know this, so the script is left as it is.")
			}
			if err != nil {
				t.Fatalf("%s, it was not watched: %v", way.name, err)
			}
			if diff := cmp.Diff(want, run(t, job{way.setup, watched})); diff != "" {
				t.Fatalf("%s (-plain +watched):\n%s\n%s", way.name, diff, watched)
			}
		}
	})
}
