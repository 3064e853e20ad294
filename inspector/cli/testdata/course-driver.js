// Uses the course's site as a student does, through its elements alone.

(() => {
  const DEADLINE_MS = 60000;
  const find = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => find(selector)?.innerText.trim() ?? "";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  // The site's own frames are counted and timed. Ours are not.
  const askForFrame = requestAnimationFrame.bind(window);
  let frameTimes = [];
  window.requestAnimationFrame = (run) => askForFrame((time) => {
    const start = performance.now();
    run(time);
    frameTimes.push(performance.now() - start);
  });
  const nextFrame = () => new Promise(askForFrame);

  async function until(isSo) {
    for (const start = performance.now(); !isSo(); await nextFrame()) {
      if (performance.now() - start > DEADLINE_MS) {
        throw new Error(`${isSo} never came. The page says: ${text("main")}`);
      }
    }
    return true;
  }

  async function open(address) {
    await until(() => find("h1[tabindex]"));
    const before = find("h1");
    history.replaceState(null, "", `#${address}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
    return until(() => find("h1") !== before);
  }

  function press(label) {
    all("main button").find((button) => button.innerText.trim() === label).click();
  }

  /** Gives the page some frames to come to rest, and counts those that it asks for after that. */
  async function framesAtRest() {
    const QUIET_FRAMES = 10;
    for (let i = 0; i < 2 * QUIET_FRAMES; i++) {
      frameTimes = i === QUIET_FRAMES ? [] : frameTimes;
      await nextFrame();
    }
    return frameTimes.length;
  }

  function hasInk(drawing) {
    const canvas = drawing.querySelector("canvas");
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    return drawing.innerText !== "" || copy.getImageData(0, 0, canvas.width, canvas.height).data.some((value) => value > 0);
  }

  async function start(address) {
    await open(address);
    find(".choice")?.click();
    await nextFrame();
    find(".stage").scrollIntoView();
    await nextFrame();
  }

  function setLoop(loop) {
    find("textarea").value = loop;
    find("textarea").dispatchEvent(new Event("input"));
    press("Run and mark");
  }

  window.driver = {
    open,
    textOn: (address, selector) => open(address).then(() => text(selector)),
    awaitAddress: (hash) => until(() => location.hash === hash),
    fetchedFromOutside: () => performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => !name.startsWith(new URL(".", location.href).href)),

    async addresses() {
      await open("");
      const addresses = ["sandbox"];
      for (const lesson of all(".lessons a, .tiles a").map((link) => link.hash.slice(1)).filter((address) => address.includes("/")).reverse()) {
        await open(lesson);
        addresses.unshift(...all(".pages a").map((link) => link.hash.slice(1)));
      }
      return [...addresses, "homework"];
    },

    async faultsOf(address) {
      await open(address);
      find(".stage").scrollIntoView();
      // Each panel but a comb and an axis has something to show before the first frame.
      const drawings = all("figure:not([data-panel^=strip], [data-panel=axis]) .drawing");
      await until(() => drawings.every(hasInk));
      const faults = [[text("h1") === "", "no title"], [text(".notice") !== "", text(".notice")], [document.documentElement.scrollWidth > innerWidth, "too wide"]];
      return faults.filter(([isSo]) => isSo).map(([, fault]) => fault);
    },

    async stepCode() {
      await open("lesson-06/1");
      find(".stage").scrollIntoView();
      for (let line = 0; line < 3; line++) {
        press("Line");
      }
      const atRest = await framesAtRest();
      return `${text(".listing [aria-current] code")} | ${text("[data-panel=accumulator] span")} | ${atRest} frames at rest`;
    },

    async predict(address, choice) {
      await open(address);
      press(choice);
      await until(() => find(".choice[aria-pressed=true]"));
      find(".question .link").click();
      await until(() => find(".choices .right"));
      return text(".answer");
    },

    typeUntilTold(key, typed, wanted) {
      const box = find(`[data-key="${key}"] [type=text]`);
      box.value = typed;
      box.dispatchEvent(new Event("change"));
      return until(() => text(".feedback .remark").startsWith(wanted));
    },

    async startLoop(loop) {
      await open("homework");
      setLoop(loop);
      return true;
    },

    async markLoop(loop) {
      await this.startLoop(loop);
      await until(() => text(".remark").includes("stages met"));
      const signs = { unmet: "-", waits: "?" };
      return { Mark: all(".stages li").map((stage, i) => signs[stage.className] ?? i + 1).join(""), Text: text(".remark") };
    },

    async downloadedLoop() {
      await open("homework");
      return new Promise((resolve) => {
        URL.createObjectURL = (blob) => resolve(blob.text());
        HTMLAnchorElement.prototype.click = () => {};
        press("Download loop.js");
      });
    },

    async timeFrames(address, ms) {
      await start(address);
      if (address === "homework") {
        press("Run and mark");
        await until(() => text(".remark").includes("stages met"));
      } else if (text(".play") === "Play") {
        press("Play");
      }
      await nextFrame();
      await nextFrame();
      frameTimes = [];
      await sleep(ms);
      const times = [...frameTimes];
      press("Pause");
      return { MS: times, AtRest: await framesAtRest() };
    },
  };
})();
