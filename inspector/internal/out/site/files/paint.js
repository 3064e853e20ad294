// Paints the shapes of a loopcore.Canvas. Its text becomes elements, so that it can be read out, found and copied.

import { getOrCreate, make, setText } from "./dom.js";

/** The size of an encoded shape. classroom/stage.go gives its layout. */
export const SHAPE_BYTES = 28;

const [RECT, LINE, CIRCLE, RING, TEXT, STROBE, BAND] = [0, 1, 2, 3, 4, 5, 6];

/** @type {Map<string, string>} */
const colors = new Map();

/** @param {number} rgba */
function cssColor(rgba) {
  return getOrCreate(colors, String(rgba), () => `#${rgba.toString(16).padStart(8, "0")}`);
}

export function makeSurface() {
  const canvas = make("canvas");
  const labels = make("div", { class: "labels" });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {{ element: HTMLElement, style: string }[]} */
  const placed = [];
  /** CSS pixels per unit of the drawing. */
  let zoom = 1;

  /**
   * @param {DOMRectReadOnly} box
   * @param {number} height The height, in the drawing's units.
   * @returns {number} The width, in the drawing's units.
   */
  function resize(box, height) {
    zoom = box.height / height;
    canvas.width = Math.round(box.width * devicePixelRatio);
    canvas.height = Math.round(box.height * devicePixelRatio);
    return Math.floor(box.width / zoom);
  }

  /**
   * @param {number} index
   * @param {string} text
   * @param {string} style
   */
  function placeLabel(index, text, style) {
    placed[index] ??= { element: labels.appendChild(make("span")), style: "" };
    const label = placed[index];
    setText(label.element, text);
    if (label.style !== style) {
      label.style = style;
      label.element.style.cssText = style;
    }
  }

  /**
   * @param {DataView} shapes
   * @param {number} start The drawing's first shape is at this byte.
   * @param {Drawing} drawing
   */
  function paint(shapes, start, { count, texts }) {
    const scale = zoom * devicePixelRatio;
    const width = canvas.width / scale;
    let textCount = 0;
    let lastColor = -1;
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, width, canvas.height / scale);
    context.save();
    for (let at = start; at < start + count * SHAPE_BYTES; at += SHAPE_BYTES) {
      const kind = shapes.getUint32(at, true);
      const color = shapes.getUint32(at + 4, true);
      const x = shapes.getFloat32(at + 8, true);
      const y = shapes.getFloat32(at + 12, true);
      const x2 = shapes.getFloat32(at + 16, true);
      const y2 = shapes.getFloat32(at + 20, true);
      const size = Math.max(shapes.getFloat32(at + 24, true), 0);
      if (color !== lastColor) {
        lastColor = color;
        context.fillStyle = cssColor(color);
        context.strokeStyle = cssColor(color);
      }
      if (kind === RECT) {
        context.fillRect(x, y, x2 - x, y2 - y);
        continue;
      }
      context.beginPath();
      if (kind === LINE) {
        context.lineWidth = size;
        context.moveTo(x, y);
        context.lineTo(x2, y2);
        context.stroke();
      } else if (kind === CIRCLE) {
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.fill();
      } else if (kind === RING || kind === STROBE) {
        context.lineWidth = x2;
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.stroke();
      } else if (kind === TEXT) {
        const place = `translate(${(x * zoom).toFixed(1)}px,${Math.round(y * zoom)}px) translateX(${-100 * x2}%)`;
        placeLabel(textCount, texts[textCount], `color:${cssColor(color)};transform:${place}`);
        textCount++;
      } else if (kind === BAND) {
        context.restore();
        context.save();
        context.rect(0, y, width, y2 - y);
        context.clip();
        lastColor = -1;
      }
    }
    context.restore();
    for (const { element } of placed.splice(textCount)) {
      element.remove();
    }
  }
  return { canvas, labels, resize, paint };
}
