// The Go side joins the scripts of this folder into one function, with config as its argument. So the scripts share
// their top-level names, and the page sees none of them.

declare const config: {
  /** If set, time moves only when "loopscope check" plays it. */
  modelled: boolean;
  /** If set, nobody can answer a dialog, so the probe answers alert, confirm and prompt. */
  headless: boolean;
  /** The inspector's address, for a page that is not modelled. */
  address: string;
  name: string;
  seed: number;
  /** These keys and values are put into localStorage. */
  storage: [string, string][] | null;
  /** A modelled page starts on a display of this rate. */
  firstRefresh: number;
  /** A modelled page that does not answer for this long counts as hung. */
  timeoutMs: number;
  /** If set, the page sends its own picture, as the inspector cannot take one. */
  sendsPictures: boolean;
  /** If set, a live page records a journal, so that it can be replayed. */
  keepsJournal: boolean;
  /** If set, the browser samples a live page's stacks. */
  samples: boolean;
  pictureSize: number;
  pictureIntervalMs: number;
  /** If set, the page's scripts have hooks. They start to record fromMs after the page loads. */
  state: { fromMs: number; rates: number[]; blockFrames: number; exaggerated: number[] | null; isSurvey: boolean; wantsOffers: boolean } | null;
  /**
   * If set, a modelled page's work is timed, and loopscope.step returns this step. With a step of 0, the page keeps
   * its own.
   */
  trial: { step: number } | null;
};

/** Every browser has these methods, but they are not standard. */
interface Console {
  profile(title: string): void;
  profileEnd(title: string): void;
}

type Global = Window & typeof globalThis;

/** What the Go side has seen of the network since its last call. */
type News = { downloading: boolean; newCode: boolean };
