// Speaks the protocol to the inspector. The page never waits for it.

const SEND_INTERVAL_MS = 30;
// If this much is unsent, the inspector is stuck, and frames are dropped. The gap in the frame numbers tells it how
// many.
const MOST_BUFFERED_BYTES = 4 << 20;
// The inspector sends its settings, and then a signal to start when its window is open. That can take seconds on a
// busy machine. After this long, the page starts without the signal.
const START_WAIT_MS = 5000;
// The inspector sends a message every second. After this many seconds without one, a paused page resumes.
const PATIENCE_S = 10;

const link = {
  /** @type {WebSocket | undefined} */
  socket: undefined,
  /** @type {object[]} */
  frames: [],
  /** @type {object[]} */
  samples: [],
  silentSeconds: 0,
  errorIsDue: false,

  connect() {
    const socket = new native.WebSocket(config.address);
    link.socket = socket;
    errors.onNoted = () => {
      link.errorIsDue = true;
    };
    socket.onopen = () => link.send({ type: "hello", version: 1, name: config.name, ...control.describe() });
    socket.onmessage = (event) => link.hear(JSON.parse(event.data));
    socket.onclose = () => {
      live.start();
      control.leave();
    };
    native.setTimeout(live.start, START_WAIT_MS);
    native.setInterval(link.flush, SEND_INTERVAL_MS);
    native.setInterval(link.countSecond, 1000);
    window.addEventListener("pagehide", () => {
      timeline.flush();
      link.flush();
      link.send({ type: "bye" });
    });
  },

  /** @param {any} message */
  hear(message) {
    link.silentSeconds = 0;
    if (message.type === "command") {
      control.obey(message.command);
    }
  },

  countSecond() {
    link.silentSeconds++;
    if (link.silentSeconds >= PATIENCE_S && control.paused) {
      control.obey({ op: "resume" });
    }
  },

  /** @returns {boolean} */
  hasRoom() {
    return link.socket?.readyState === native.WebSocket.OPEN && link.socket.bufferedAmount < MOST_BUFFERED_BYTES;
  },

  /**
   * @param {object} frame
   * @param {object} sample
   */
  addFrame(frame, sample) {
    if (link.hasRoom()) {
      link.frames.push(frame);
      link.samples.push(sample);
    }
  },

  flush() {
    if (config.samples) {
      profiler.flush();
    }
    if (link.frames.length > 0 && callbacks.newLabels.length > 0) {
      link.send({ type: "labels", labels: Object.fromEntries(callbacks.newLabels.splice(0)) });
    }
    if (link.frames.length > 0) {
      link.send({ type: "drawn", samples: link.samples.splice(0), names: series.takeNewNames() });
      link.send({ type: "frames", frames: link.frames.splice(0) });
    }
    if (control.statusIsDue && link.hasRoom()) {
      control.statusIsDue = false;
      link.send({ type: "status", ...control.describe() });
    }
    if (link.errorIsDue && link.hasRoom()) {
      link.errorIsDue = false;
      link.sendError();
    }
  },

  /** Sends the page's first error, and whether it stopped the game loop. */
  sendError() {
    const script = [...errors.failedScripts].find((address) => new URL(address).origin === location.origin);
    const stopped = errors.inLoop !== undefined && display.requests.size === 0 && timers.waiting.size === 0;
    const thrown = errors.first ?? (stopped ? errors.inLoop : undefined);
    let text = thrown && `the page throws ${thrown}`;
    if (script) {
      text = `the page's script ${fileName(script)}, or a module that it imports, did not load. If it is above the page's folder, give --root`;
    }
    if (text) {
      link.send({ type: "error", text, stopped });
    }
  },

  /** @param {object} message */
  sendOnceOpen(message) {
    if (link.socket?.readyState === native.WebSocket.CONNECTING) {
      link.socket.addEventListener("open", () => link.send(message));
    } else {
      link.send(message);
    }
  },

  /** @param {object} message */
  send(message) {
    if (link.socket?.readyState === native.WebSocket.OPEN) {
      link.socket.send(native.stringify(message));
    }
  },
};
