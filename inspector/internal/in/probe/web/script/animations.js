// CSS animations and transitions, which the browser would play in real time.

const animations = {
  /** @type {Set<Document>} */
  documents: new Set(),
  /** @type {Map<Animation, number>} Each that we hold has its own playback rate here. */
  held: new Map(),

  /** Lets go of the documents of iframes that have been removed, or have moved on. */
  forgetClosedDocuments() {
    for (const owner of animations.documents) {
      if (!owner.defaultView) {
        animations.documents.delete(owner);
      }
    }
  },

  /** Stops every animation, so that only advance moves it. */
  hold() {
    const present = new Set();
    animations.forgetClosedDocuments();
    for (const owner of animations.documents) {
      for (const animation of owner.getAnimations()) {
        present.add(animation);
        if (animation.playState === "running" && animation.playbackRate !== 0 && animation.timeline === owner.timeline) {
          animations.holdOne(animation);
        }
      }
    }
    for (const animation of animations.held.keys()) {
      if (!present.has(animation)) {
        animations.releaseOne(animation);
      }
    }
  },

  /** @param {Animation} animation */
  holdOne(animation) {
    const isNew = !animations.held.has(animation);
    animations.held.set(animation, animation.playbackRate);
    if ((config.modelled || replay.isActive) && isNew && animation.playbackRate > 0) {
      native.setAnimationTime.call(animation, 0); // The real time since it began is not the page's.
    }
    animation.playbackRate = 0;
  },

  /** @param {Animation} animation */
  releaseOne(animation) {
    animation.playbackRate = animations.held.get(animation) ?? 1;
    animations.held.delete(animation);
  },

  release() {
    for (const animation of animations.held.keys()) {
      animations.releaseOne(animation);
    }
  },

  /**
   * @param {number} ms
   * @returns {Promise<void>}
   */
  async advance(ms) {
    animations.hold();
    let anyEnded = false;
    for (const [animation, rate] of animations.held) {
      if (animation.playState === "paused") {
        continue;
      }
      const time = Number(animation.currentTime) + ms * rate;
      const end = Number(animation.effect?.getComputedTiming().endTime);
      if (rate > 0 ? time >= end : time <= 0) {
        animations.releaseOne(animation);
        animation.finish();
        anyEnded = true;
      } else {
        native.setAnimationTime.call(animation, time);
      }
    }
    if (anyEnded && config.modelled) {
      await realFrame(); // The browser tells the page of the end only when it paints.
    }
  },
};

// A page that is not painted gets no frames, so the wait for one has a limit.
const REAL_FRAME_LIMIT_MS = 500;

/** @returns {Promise<void>} It settles when the browser has sent the events of one frame. */
function realFrame() {
  return new native.Promise((resolve) => {
    native.requestAnimationFrame(() => resolve());
    native.setTimeout(resolve, REAL_FRAME_LIMIT_MS);
  });
}
