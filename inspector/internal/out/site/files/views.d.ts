// These mirror the JSON of Go's package classroom, whose comments say what each field means.

/** Safe HTML: the Go program has escaped all text from a lesson's author. */
type Html = string;

type Remark = { text: Html; tone: "" | "neutral" | "good" | "bad" };
type Link = { title: string; address: string };
type Entry = Link & { description: string; state: string; isDone: boolean; isOwn: boolean; isInCourse: boolean };

type Question = {
  text: Html; choices: Html[]; isAsking: boolean; isWatching: boolean; chosen: number; answer: number; reply: Remark; because: Html;
};
type Task = { text: Html; hint: Html; feedback: Remark; canSolve: boolean };

type Control = {
  key: string; label: string; hint: string; text: string; refusal: string; isFolded: boolean;
  options: { label: string; hint: string }[] | null;
  isSlider: boolean; caption: string; color: string; place: number; shown: string; unit: string;
  shortcuts: { label: string; text: string; on: boolean }[] | null;
};

type Gauge = { value: string; unit: string; caption: string; hint: string };
type Panel = { id: string; group: string; shows: string; title: string; notes: string; takesPointer: boolean; height: number };
type Code = { lines: { code: string; value: string; isLit: boolean }[]; words: string };
type Stage = { gauges: Gauge[]; panels: Panel[]; code: Code | null; isPaused: boolean; hasStopped: boolean; state: string; playback: number };

type Ways = {
  pages: (Link & { isHere: boolean; isDone: boolean })[];
  before: Link | null; next: Link | null; sandbox: string; ending: Remark; clickTurnsPage: boolean;
};

type View = {
  address: string; lesson: string; title: string; isSandbox: boolean; isLecture: boolean; notice: string;
  text: Html; question: Question | null; task: Task | null; controls: Control[]; stage: Stage; ways: Ways;
};

type Drawing = { id: string; count: number; texts: string[] };
type Frame = { view?: View; drawings: Drawing[]; isAtRest: boolean };
type Command = { do: string; key?: string; text?: string; number?: number };
type Send = (command: Command) => void;

type Assignment = { starter: string; label: string; instructions: { title: string; text: string }[]; rates: number[]; stallMs: number };
type Plan = { firstRefresh: number; refresh: number; keepFromMs: number; changeMs: number; stallMs: number; endMs: number };
type Played = { failure: string; thrown?: string; times?: number[]; rows?: number[][] };
type Marked = { score: string; states: string[]; stages: { met: boolean; why?: string; not_judged?: boolean }[]; ideas: string };

/** Each method's argument, and its result. */
type Methods = {
  contents: [null, Entry[]];
  summary: [null, string];
  progress: [null, string];
  homework: [null, Assignment];
  addProgress: [string, null];
  open: [string, null];
  obey: [Command, null];
  setLooks: [{ isDark: boolean; prefersStills: boolean }, null];
  resize: [{ id: string; width: number }, null];
  frame: [number, Frame];
};

/** The screen that is being shown. */
type Shown = { element: HTMLElement; wake?: () => void; leave?: () => void };

/** wasm_exec.js defines this. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}
