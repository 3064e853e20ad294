// The hook functions. Package code, on the Go side, inserts calls to them into the game's scripts. A hook goes
// around each amount that is added to a variable, or multiplied into it. It returns the value that it is given,
// unless the run exaggerates that amount.

// To test whether a line matters, its effect is multiplied by this. A one-minute timer then ends within a few
// seconds.
const EXAGGERATION = 20;
// Matches inserted hook code. The source of an arrow function may end inside a hook, before the closing marker.
const HOOK_TEXT = / \/\*<ls\*\/.*?(?:\/\*ls>\*\/|$)/g;

/**
 * Works out how an argument could be scaled, if it is a number or a vector. It tests only for property names, so
 * that none of the game's getters runs.
 * @param {unknown} argument
 * @returns {string}
 */
function vectorKindOf(argument) {
  if (typeof argument === "number") {
    return "number";
  }
  try {
    if (typeof argument !== "object" || argument === null || !("x" in argument && "y" in argument)) {
      return "";
    }
    if ("clone" in argument) {
      return ["multiplyScalar", "scale"].find((method) => method in argument) ?? "xy";
    }
    return "copy" in argument && "mult" in argument ? "mult" : "xy";
  } catch {
    return ""; // A cross-origin window throws when it is inspected.
  }
}

/**
 * @param {unknown} value
 * @returns {number} The value as a number. A style such as "12px" gives 12.
 */
function asNumber(value) {
  if (typeof value === "string") {
    return Number.parseFloat(value);
  }
  return typeof value === "number" ? value : NaN;
}

/**
 * Returns how strongly a term changes its variable. The result is positive for a term that adds, and negative for a
 * term that multiplies.
 * @param {string} role
 * @param {number} value
 * @returns {number}
 */
function amountOf(role, value) {
  switch (role) {
    case "add":
      return Math.abs(value);
    case "scale":
      return -Math.abs(Math.log(value));
    case "lerp":
      return -Math.abs(Math.log(1 - value));
    default:
      return -Math.abs(Math.log(1 - 1 / value));
  }
}

/**
 * @param {string} role
 * @param {number} value
 * @returns {number}
 */
function exaggerate(role, value) {
  switch (role) {
    case "add":
      return value * EXAGGERATION;
    case "scale":
      return value ** EXAGGERATION;
    case "lerp":
      return 1 - (1 - value) ** EXAGGERATION;
    default:
      return 1;
  }
}

/**
 * @param {string} operator
 * @param {number} after
 * @param {Update} update
 * @returns {number} The variable's old value. For "x += e" it is computed from the new value, so that x is not read
 *   twice.
 */
function valueBefore(operator, after, { before, operand }) {
  switch (operator) {
    case "+":
      return after - operand;
    case "-":
      return after + operand;
    case "*":
      return after / operand;
    case "/":
      return after * operand;
    default:
      return before;
  }
}

/** @type {Record<string, (value: any, site: number, ...rest: any[]) => any>} */
const hooks = {
  from(value, site) {
    state.updateOf(site).before = asNumber(value);
    return value;
  },

  operand(value, site) {
    state.updateOf(site).operand = asNumber(value);
    return value;
  },

  by(value, site, role, updateSite) {
    if (typeof value !== "number") {
      return value;
    }
    const amount = state.exaggerated.size > 0 && state.exaggerated.has(site) ? exaggerate(role, value) : value;
    const update = state.updateOf(updateSite);
    // Replace the term's earlier amount, if there is one. A game may compute an amount and never store it, as when
    // a wall blocks a move.
    const place = update.terms.includes(site) ? update.terms.indexOf(site) : update.terms.length;
    update.terms[place] = site;
    update.amounts[place] = amountOf(role, amount);
    update.operand = amount;
    return amount;
  },

  to(value, site, name, operator, isRounded) {
    const update = state.updateOf(site);
    const after = asNumber(value);
    const before = valueBefore(operator, after, update);
    if (!Number.isFinite(before + after)) {
      activity.noteSite(site); // The line joins strings, so record only that it ran.
    }
    // Detect rounding inside a helper function: the value stays an integer, and its change differs from the amount
    // by less than 1.
    const lost = Math.abs(Math.abs(after - before) - update.amounts[0]);
    update.isRounded = isRounded || update.terms.length === 1 && Number.isInteger(before) && Number.isInteger(after) && update.amounts[0] > 0 && lost > 0 && lost < 1;
    if (update.isRounded && update.terms.length > 0) {
      update.amounts[0] = Math.abs(after - before);
    }
    state.noteUpdate(update, before, after, name);
    return value;
  },

  count(value, site, name, step, isPostfix) {
    const update = state.updateOf(site);
    const before = asNumber(value) - (isPostfix ? 0 : step);
    update.terms.push(site);
    update.amounts.push(1);
    state.noteUpdate(update, before, before + step, name);
    return value;
  },

  extra(site) {
    return state.exaggerated.size > 0 && state.exaggerated.has(site) ? EXAGGERATION - 1 : 0;
  },

  chance(value, site, role, limit) {
    if (typeof value !== "number") {
      return value;
    }
    activity.noteSite(site);
    const probability = role === "one-in" ? 1 / value : value / limit;
    const rarer = Math.min(probability, 1 - probability);
    state.trackOf(site)?.note(rarer > 0 ? rarer : 0, 0, probability);
    if (state.exaggerated.has(site)) {
      return role === "one-in" ? 2 : limit / 2;
    }
    return value;
  },

  clock(value, site) {
    if (typeof value === "number" && Number.isFinite(value)) {
      entry(state.outermost, site, () => {
        state.tracks.push(new Track(site));
        return /** @type {Track} */ (state.tracks.at(-1));
      }).note(value, 0, value);
    }
    return value;
  },

  gate(value, site) {
    state.trackOf(site)?.note(Number(Boolean(value)), 0, 0);
    return value;
  },

  enter(value, site) {
    activity.noteSite(site);
    state.stack.push({ site, outer: state.call, wasDrawn: series.drawn });
    series.drawn = false;
    const track = (state.call?.depth ?? 0) < DEEPEST_CALL ? state.trackOf(site) : undefined;
    if (track) {
      track.vector = track.isCall ? track.vector : vectorKindOf(value);
      track.isCall = true;
      track.note(0, 0, 0);
      state.call = track;
    }
    return value;
  },

  leave(value, site) {
    // If the game caught an exception, calls that never left are still on our stack above this call. The loop below
    // pops them too.
    let entered;
    if (typeof value === "number" && state.call?.site === site) {
      state.call.noteResult(value);
    }
    do {
      entered = state.stack.pop();
      if (state.call && series.drawn) {
        state.call.draws = true;
      }
      series.drawn ||= entered?.wasDrawn ?? false;
      state.call = entered?.outer;
    } while (entered && entered.site !== site);
    return value;
  },
};

/** @param {any} win */
function installState(win) {
  if (!config.state) {
    return;
  }
  Object.defineProperty(win, "$loopscope", { value: hooks });
  // Hide the hooks from toString. A page may send a function's source to a worker, or parse it.
  replaceMethod(win.Function.prototype, "toString", (original) => function () {
    return original.call(this).replace(HOOK_TEXT, "");
  });
  scene.install(win);
  win.addEventListener("pointermove", () => {
    state.mouseMoved = true;
  }, { capture: true });
  for (const name of ["instantiate", "instantiateStreaming"]) {
    observeMethod(win.WebAssembly, name, () => state.unwatched.add("It runs WebAssembly, whose state cannot be watched, so that part is judged only by what it draws."));
  }
}
