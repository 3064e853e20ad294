// Takes over CSS animations and transitions, so that they follow the page's clock instead of real time.

const animations = {
  /** @type {Set<Document>} */
  documents: new Set(),
  /** @type {Map<Animation, number>} The animations that we have stopped, each with its original playback rate. */
  held: new Map(),

  /** Forgets the documents of iframes that were removed or have navigated. */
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
      native.setAnimationTime.call(animation, 0); // Discard the real time that passed before we stopped it.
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
      await realFrame(); // The browser sends the animation's end event only when it paints.
    }
  },
};

// A page that is not painted gets no frames, so the wait for a real frame needs a timeout.
const REAL_FRAME_LIMIT_MS = 500;

/** @returns {Promise<void>} Resolves after the browser has sent one frame's events. */
function realFrame() {
  return new native.Promise((resolve) => {
    native.requestAnimationFrame(() => resolve());
    native.setTimeout(resolve, REAL_FRAME_LIMIT_MS);
  });
}
