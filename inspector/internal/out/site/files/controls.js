// The sliders, lists and boxes of a page. Each is made once, and then updated to match its setting.

import { button, getOrCreate, make, setChildren, setText } from "./dom.js";

/** @typedef {{ element: HTMLElement, show: (control: Control) => void }} Widget */

// A slider's value is rounded to two digits. With this many positions, each press of an arrow key changes the
// value.
const TRACK_PLACES = 120;
// Up to this many options are shown side by side. More would not fit in one row on a phone.
const MOST_SIDE_BY_SIDE = 3;

let lastId = 0;

function newId() {
  lastId++;
  return `control-${lastId}`;
}

/**
 * @param {Control} control
 * @param {Send} send
 * @returns {Widget}
 */
function makeRadios({ key, label, options }, send) {
  const name = newId();
  const radios = (options ?? []).map((option) => make("input", { type: "radio", name, value: option.label }));
  const row = make("div", { class: "segments" }, ...radios.map((radio) => make("label", {}, radio, make("span", {}, radio.value))));
  row.addEventListener("change", (event) => send({ do: "choose", key, text: /** @type {HTMLInputElement} */ (event.target).value }));
  const show = (/** @type {Control} */ control) => {
    for (const radio of radios) {
      radio.checked = radio.value === control.text;
    }
  };
  return { element: make("fieldset", {}, make("legend", {}, label), row), show };
}

/**
 * @param {Control} control
 * @param {Send} send
 * @returns {Widget}
 */
function makeList({ key, label, options }, send) {
  const list = make("select", { id: newId() }, ...(options ?? []).map((option) => make("option", {}, option.label)));
  list.addEventListener("change", () => send({ do: "choose", key, text: list.value }));
  const show = (/** @type {Control} */ control) => {
    if (list.value !== control.text) {
      list.value = control.text;
    }
  };
  return { element: make("div", { class: "heading" }, make("label", { for: list.id }, label), list), show };
}

/**
 * @param {Control} control
 * @param {Send} send
 * @returns {Widget}
 */
function makeSlider({ key, label, isSlider }, send) {
  const box = make("input", { type: "text", id: newId(), autocomplete: "off", autocapitalize: "off", spellcheck: "false", enterkeyhint: "done" });
  const unit = make("span");
  const track = make("input", { type: "range", min: "0", max: String(TRACK_PLACES), "aria-label": label });
  const row = make("div", { class: "chips" });
  /** @type {Map<string, HTMLElement>} */
  const chips = new Map();
  let isTyping = false;
  let isSliding = false;
  box.addEventListener("focus", () => box.select());
  box.addEventListener("input", () => {
    isTyping = true;
  });
  box.addEventListener("change", () => {
    isTyping = false;
    send({ do: "type", key, text: box.value });
  });
  track.addEventListener("input", () => {
    isSliding = true;
    send({ do: "slide", key, number: track.valueAsNumber / TRACK_PLACES });
  });
  // A drag that ends where it began fires no "change" event, so listen for the other endings too.
  for (const ending of ["change", "pointerup", "touchend", "blur"]) {
    track.addEventListener(ending, () => send({ do: "let-go" }));
  }
  track.addEventListener("blur", () => {
    isSliding = false;
  });
  track.hidden = !isSlider;

  /** @param {Control} control */
  function show(control) {
    if (!isTyping && control.refusal === "" && box.value !== control.shown) {
      box.value = control.shown;
    }
    box.style.setProperty("--letters", String(control.shown.length));
    box.ariaInvalid = String(control.refusal !== "");
    setText(unit, control.unit);
    // Do not move the slider while the student uses it. The value is rounded, so the slider would snap back after
    // each arrow key.
    if (!isSliding || document.activeElement !== track) {
      track.valueAsNumber = control.place * TRACK_PLACES;
    }
    track.ariaValueText = `${control.shown} ${control.unit}`;
    track.style.setProperty("--filled", `${100 * track.valueAsNumber / TRACK_PLACES}%`);
    setChildren(row, (control.shortcuts ?? []).map(({ label, text, on }) => {
      const chip = getOrCreate(chips, text, () => button("chip", () => send({ do: "choose", key, text }), label));
      chip.ariaPressed = String(on || text === control.text);
      return chip;
    }));
  }
  const heading = make("div", { class: "heading" }, make("label", { for: box.id }, label), make("span", { class: "box" }, box, unit));
  return { element: make("div", {}, heading, track, row), show };
}

/**
 * @param {Control} first
 * @param {Send} send
 * @returns {Widget}
 */
function makeControl(first, send) {
  let makeWidget = makeSlider;
  if (first.options) {
    makeWidget = first.options.length > MOST_SIDE_BY_SIDE ? makeList : makeRadios;
  }
  const widget = makeWidget(first, send);
  const help = make("p", { class: "small" });
  const refusal = make("p", { class: "refusal", role: "alert" });
  const element = make("div", { class: `control ${first.color}`, "data-key": first.key }, widget.element, help, refusal);
  const show = (/** @type {Control} */ control) => {
    widget.show(control);
    setText(help, control.caption || control.options?.find((option) => option.label === control.text)?.hint || control.hint);
    setText(refusal, control.refusal);
  };
  return { element, show };
}

/** @param {Send} send */
export function makeControls(send) {
  /** @type {Map<string, Widget>} */
  const widgets = new Map();
  const usual = make("div");
  const further = make("div");
  const fold = make("details", {}, make("summary", {}, "More settings"), further);
  const element = make("div", { class: "controls" }, usual, fold);

  /** @param {Control} control */
  function elementOf(control) {
    const widget = getOrCreate(widgets, control.key, () => makeControl(control, send));
    widget.show(control);
    return widget.element;
  }

  /** @param {Control[]} controls */
  function show(controls) {
    setChildren(usual, controls.filter((control) => !control.isFolded).map(elementOf));
    setChildren(further, controls.filter((control) => control.isFolded).map(elementOf));
    fold.hidden = further.children.length === 0;
  }
  return { element, show };
}
