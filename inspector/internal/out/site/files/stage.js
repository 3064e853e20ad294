// Everything beside a page's text: the playback buttons, the meter, the drawings and the code.

import { button, icon, getOrCreate, make, setChildren, setText } from "./dom.js";
import { call, lastShapes } from "./engine.js";
import { makeSurface, SHAPE_BYTES } from "./paint.js";

const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  on: "M2 3l8 5-8 5zM11 3h2.5v10H11z",
  back: "M14 3L6 8l8 5zM2.5 3H5v10H2.5z",
  restart: "M8 2a6 6 0 1 0 6 6h-2a4 4 0 1 1-1.2-2.8L9 7h5V2l-1.8 1.8A6 6 0 0 0 8 2z",
};

const PLAYBACKS = [1, 0.25, 0.05];

/** @param {Send} send */
function makeTransport(send) {
  let isPaused = true;
  const [playIcon, pauseIcon] = [icon(ICONS.play), icon(ICONS.pause)];
  const playLabel = make("span");
  const play = button("play", () => send({ do: isPaused ? "resume" : "pause" }));
  /**
   * @param {string} op
   * @param {string} outline
   * @param {string} label
   * @param {string} name
   */
  const step = (op, outline, label, name) => {
    const element = button(op, () => send({ do: op }), icon(outline), label && make("span", {}, label));
    element.ariaLabel = name;
    element.title = name;
    return element;
  };
  const line = step("step-line", ICONS.on, "Line", "Step one line");
  const speeds = make("select", { "aria-label": "Playback speed" });
  speeds.addEventListener("change", () => send({ do: "playback", number: Number(speeds.value) }));
  const buttons = make("fieldset", { "aria-label": "Run and step" }, play, line,
    step("step-update", ICONS.on, "Update", "Step one update"), step("step-frame", ICONS.on, "Frame", "Step one frame"),
    step("step-back", ICONS.back, "", "Step back one update"), step("restart", ICONS.restart, "", "Start again"));
  const state = make("span", { class: "small" });
  const element = make("div", { class: "transport" }, buttons, make("div", {}, state, speeds));

  /**
   * @param {Stage} stage
   * @param {boolean} isAsking
   */
  function show(stage, isAsking) {
    isPaused = stage.isPaused;
    setChildren(play, [isPaused ? playIcon : pauseIcon, playLabel]);
    const toPlay = stage.hasStopped ? "Again" : "Play";
    setText(playLabel, isPaused ? toPlay : "Pause");
    const hasLines = Boolean(stage.code?.lines.length);
    line.hidden = !hasLines;
    line.classList.toggle("primary", isPaused);
    play.classList.toggle("primary", isPaused && !hasLines);
    buttons.disabled = isAsking;
    setText(state, isAsking ? "Waiting for your prediction" : stage.state);
    if (speeds.children.length === 0) {
      const all = [...new Set([...PLAYBACKS, stage.playback])].sort((a, b) => b - a);
      speeds.append(...all.map((speed) => make("option", { value: String(speed) }, speed === 1 ? "Real speed" : `1/${Number((1 / speed).toFixed(1))} speed`)));
      speeds.value = String(stage.playback);
    }
  }
  return { element, show };
}

function makeMeter() {
  const element = make("dl", { class: "card meter" });
  /** @param {Gauge[]} gauges */
  function show(gauges) {
    element.hidden = gauges.length === 0;
    setChildren(element, gauges.map((gauge, i) => {
      const row = element.children[i] ?? make("div", {}, make("dt"), make("dd", {}, make("b"), " ", make("span")));
      const [caption, figure] = row.children;
      row.setAttribute("title", gauge.hint);
      setText(caption, gauge.caption);
      setText(figure.children[0], gauge.value);
      setText(figure.children[1], gauge.unit);
      return row;
    }));
  }
  return { element, show };
}

function makeListing() {
  const lines = make("div", { class: "listing", role: "group", "aria-label": "The loop's code, with its values", tabindex: "0" });
  const words = make("p", { class: "next-line", "aria-live": "polite" });
  /** @param {Code} code */
  function show(code) {
    setChildren(lines, code.lines.map((line, i) => {
      const row = lines.children[i] ?? make("div", {}, make("code"), make("span"));
      row.ariaCurrent = line.isLit ? "step" : null;
      setText(row.children[0], line.code);
      setText(row.children[1], line.value);
      return row;
    }));
    setText(words, code.words);
  }
  return { elements: [words, lines], show };
}

/**
 * Lets a pointer, a finger or the arrow keys move a scene's handle.
 * @param {HTMLElement} frame
 * @param {Send} send
 */
function takePointer(frame, send) {
  // Each key press moves a fifth of the scene's width. The jump is large so that the lag is visible.
  const KEY_MOVE = 0.2;
  let across = 0.5;
  const moveTo = (/** @type {number} */ share) => {
    across = Math.min(Math.max(share, 0), 1);
    frame.ariaValueNow = String(Math.round(100 * across));
    send({ do: "input", key: "pointer_x", number: across });
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    if (frame.hasPointerCapture(event.pointerId)) {
      const box = frame.getBoundingClientRect();
      moveTo((event.clientX - box.left) / box.width);
      send({ do: "input", key: "pointer_y", number: (event.clientY - box.top) / box.height });
    }
  };
  Object.assign(frame, { role: "slider", ariaLabel: "The handle", ariaValueNow: "50", tabIndex: 0 });
  frame.addEventListener("pointerdown", (event) => {
    frame.setPointerCapture(event.pointerId);
    follow(event);
  });
  frame.addEventListener("pointermove", follow);
  frame.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction) {
      moveTo(across + direction * KEY_MOVE);
    }
  });
}

/**
 * @param {Panel} first
 * @param {Send} send
 * @param {() => void} wake
 */
function makePanel(first, send, wake) {
  const surface = makeSurface();
  const title = make("b");
  const notes = make("span");
  const frame = make("div", { class: "drawing" }, surface.canvas, surface.labels);
  const element = make("figure", { "data-panel": first.id }, first.title && make("figcaption", {}, title, notes), frame);
  let height = first.height;
  const watcher = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.height > 0) {
      call("resize", { id: first.id, width: surface.resize(contentRect, height) });
      wake();
    }
  });
  watcher.observe(frame);
  if (first.takesPointer) {
    takePointer(frame, send);
  }
  /** @param {Panel} panel */
  function show(panel) {
    height = panel.height;
    frame.style.setProperty("--height", `${height}px`);
    Object.assign(surface.canvas, { role: "img", ariaLabel: panel.shows });
    setText(title, panel.title);
    setText(notes, panel.notes);
  }
  return { element, show, paint: surface.paint, leave: () => watcher.disconnect() };
}

/**
 * @param {Send} send
 * @param {() => void} wake
 */
export function makeStage(send, wake) {
  const transport = makeTransport(send);
  const meter = makeMeter();
  const listing = makeListing();
  /**
   * @type {Map<string, ReturnType<typeof makePanel>>} Every panel made so far. A scene that takes pointer input is
   *   stored under a separate key.
   */
  const made = new Map();
  /** @type {typeof made} */
  const onView = new Map();
  /** @type {Map<string, HTMLElement>} */
  const cards = new Map();
  const element = make("section", { class: "stage", "aria-label": "The running game" });

  /**
   * @param {Stage} stage
   * @param {boolean} isAsking
   */
  function show(stage, isAsking) {
    transport.show(stage, isAsking);
    meter.show(stage.gauges);
    /** @type {Map<string, Element[]>} */
    const groups = new Map();
    for (const panel of stage.panels) {
      const shown = getOrCreate(made, panel.id + panel.takesPointer, () => makePanel(panel, send, wake));
      shown.show(panel);
      onView.set(panel.id, shown);
      getOrCreate(groups, panel.group, () => []).push(shown.element);
    }
    if (stage.code) {
      listing.show(stage.code);
      getOrCreate(groups, "code", () => []).push(...listing.elements);
    }
    setChildren(element, [transport.element, meter.element, ...[...groups].map(([group, parts]) => {
      const card = getOrCreate(cards, group, () => make("div", { class: "card", "data-group": group }));
      setChildren(card, parts);
      return card;
    })]);
  }

  /** @param {Drawing[]} drawings */
  function paint(drawings) {
    const shapes = lastShapes();
    let start = 0;
    for (const drawing of drawings) {
      onView.get(drawing.id)?.paint(shapes, start, drawing);
      start += drawing.count * SHAPE_BYTES;
    }
  }

  // The CSS needs the stage's height, to keep the bottom of the stage in view above the page's controls.
  const watcher = new ResizeObserver(() => element.style.setProperty("--stage-height", `${element.offsetHeight}px`));
  watcher.observe(element);

  function leave() {
    watcher.disconnect();
    made.forEach((panel) => panel.leave());
  }
  return { element, show, paint, leave };
}
