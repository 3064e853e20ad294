// Saves the browser's own functions before anything replaces them. Also has the helpers that replace or observe
// them.

const native = {
  now: performance.now.bind(performance),
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  setInterval: window.setInterval.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  setAnimationTime: /** @type {Method} */ (Object.getOwnPropertyDescriptor(Animation.prototype, "currentTime")?.set),
  timeOrigin: /** @type {Method} */ (Object.getOwnPropertyDescriptor(Performance.prototype, "timeOrigin")?.get),
  stringify: JSON.stringify,
  Promise: window.Promise,
  WebSocket: window.WebSocket,
};

/** @typedef {(this: any, ...args: any[]) => any} Method */

/**
 * Replaces a method, if this browser has it.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Method) => Method} makeReplacement
 */
function replaceMethod(owner, name, makeReplacement) {
  if (typeof owner?.[name] === "function") {
    owner[name] = makeReplacement(owner[name]);
  }
}

/**
 * Calls look before each call of a method.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], receiver: any) => void} look
 */
function observeMethod(owner, name, look) {
  replaceMethod(owner, name, (original) => function (...args) {
    look(args, this);
    return original.apply(this, args);
  });
}

/**
 * Calls look with the result of each call of a method.
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, receiver: any) => void} look
 */
function observeResult(owner, name, look) {
  replaceMethod(owner, name, (original) => function (...args) {
    const result = original.apply(this, args);
    look(result, this);
    return result;
  });
}

/**
 * Calls look with each object that a constructor creates.
 * @param {any} win
 * @param {string} name
 * @param {(args: any[], made: any) => void} look
 */
function observeConstructor(win, name, look) {
  replaceMethod(win, name, (original) => new Proxy(original, {
    construct(target, args, newTarget) {
      const made = Reflect.construct(target, args, newTarget);
      look(args, made);
      return made;
    },
  }));
}

/**
 * Calls look with each value that is assigned to a property.
 * @param {any} owner
 * @param {string} name
 * @param {(value: any, receiver: any) => void} look
 */
function observeSetter(owner, name, look) {
  replaceAccessor(owner, name, "set", (original) => function (value) {
    look(value, this);
    original.call(this, value);
  });
}

/**
 * Replaces a property's getter or setter, if this browser has it.
 * @param {any} owner
 * @param {string} name
 * @param {"get" | "set"} side
 * @param {(original: Method) => Method} makeReplacement
 */
function replaceAccessor(owner, name, side, makeReplacement) {
  const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (descriptor?.[side]) {
    Object.defineProperty(owner, name, { ...descriptor, [side]: makeReplacement(descriptor[side]) });
  }
}

/**
 * Waits in real time.
 * @param {number} ms
 * @returns {Promise<void>}
 */
function realWait(ms) {
  return new native.Promise((resolve) => native.setTimeout(resolve, ms));
}
