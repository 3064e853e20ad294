// The hooks that the Go side's package code puts into each script. Each returns its first argument.

// An exaggerated term acts this many times as strongly. That ends a wait of a minute within a few seconds.
const EXAGGERATION = 20;
// The source of an arrow function may end within a hook, before the closing mark.
const HOOK_TEXT = / \/\*<ls\*\/.*?(?:\/\*ls>\*\/|$)/g;

/**
 * Looks only at the names of properties, so that none of the game's getters runs.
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
    return ""; // Another site's window may not be looked at.
  }
}

/**
 * @param {unknown} value
 * @returns {number} A style's "12px" counts as its number.
 */
function asNumber(value) {
  if (typeof value === "string") {
    return Number.parseFloat(value);
  }
  return typeof value === "number" ? value : NaN;
}

/**
 * An amount that multiplies is kept with a minus sign, which tells it from one that is added.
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
 * @returns {number} The old value. That of "x += e" is worked out, so that x is not read twice.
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
    // An amount may be worked out and never stored, as when a wall is in the way.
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
      activity.noteSite(site); // It joins texts, which is all that such a line can do.
    }
    // A helper may round it, too. A value that stays whole, and is nearly where its amount would take it, has been.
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
    // An error that the game has caught leaves calls on the stack, above this one.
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
  // A page may send a function's source to a worker, or read names from it.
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
