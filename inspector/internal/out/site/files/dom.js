// Creates and updates elements. Each setter does nothing if the value is unchanged, so that the selection and the
// focus are kept.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {(Node | string)[]} children
 */
export function button(className, onClick, ...children) {
  const element = make("button", { type: "button", class: className }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} outline An SVG path in a 16 by 16 box. */
export function icon(outline) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  const path = document.createElementNS(namespace, "path");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/** @type {WeakMap<Element, Html>} */
const htmlOf = new WeakMap();

/**
 * @template {Element} E
 * @param {E} element
 * @param {Html} html
 */
export function setHtml(element, html) {
  if (htmlOf.get(element) !== html) {
    htmlOf.set(element, html);
    element.innerHTML = html;
  }
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Remark | undefined} remark
 */
export function setRemark(element, remark) {
  setHtml(element, remark?.text ?? "");
  element.dataset.tone = remark?.tone ?? "";
}

/**
 * Sets a parent's children. A child that is already in the right place is not moved.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  for (const child of [...parent.children]) {
    if (!children.includes(child)) {
      child.remove();
    }
  }
  children.forEach((child, i) => {
    if (parent.children[i] !== child) {
      parent.insertBefore(child, parent.children[i] ?? null);
    }
  });
}

/**
 * Returns a map's value for a key. If there is none, it first creates and stores one.
 * @template V
 * @param {Map<string, V>} map
 * @param {string} key
 * @param {() => V} makeValue
 */
export function getOrCreate(map, key, makeValue) {
  const value = map.get(key) ?? makeValue();
  map.set(key, value);
  return value;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  // A browser may start to read the file some time after the click.
  const KEPT_MS = 60000;
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), KEPT_MS);
}
