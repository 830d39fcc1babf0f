// Everything that the page shows. Modules change it through `update` and draw from it in `onRender`.

export const SIDES = ["A", "B"];

export const state = {
  /** @type {Hello | null} */ hello: null,
  /** @type {Match | null} */ match: null,
  /** @type {Frame | null} */ frame: null,
  /** @type {Sample[][]} */ chart: [],
  /** @type {Advice | null} */ advice: null,
  /** @type {Draft | null} */ draft: null,
  /** @type {"connecting" | "open" | "lost" | "full" | "failed"} */ connection: "connecting",
  /** @type {(Review | null)[]} */ reviews: [],
  /** @type {(() => string)[]} */ problems: [],
  /** @type {EarlierGame[]} */ earlier: [],
  /** This is true while the session is being given the tab's stored games. Nothing is drawn meanwhile. */
  restoring: false,
  focus: 0,
  adviser: "best",
  hints: false,
  candidate: 0,
  language: "en",
  theme: "light",
};

/** @typedef {(match: Match, frame: Frame, hello: Hello) => void} Renderer */

/** @type {Renderer[]} */
const renderers = [];
let scheduled = false;

/** Run `renderer` before the next paint after every change, once there is a match to show. @param {Renderer} renderer */
export function onRender(renderer) {
  renderers.push(renderer);
}

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(() => {
    scheduled = false;
    const { match, frame, hello } = state;
    if (!match || !frame || !hello || state.restoring) return;
    for (const renderer of renderers) renderer(match, frame, hello);
  });
}

/** Return whether a board's figure means anything under the match's rules. @param {Match} match @param {string} name */
export function hasMeasure(match, name) {
  if (name === "score" || name === "attack") return match.score === name;
  if (name === "holes") return match.score !== "attack"; // Garbage and spins need holes.
  return name !== (match.height === null ? "lines" : "excess");
}

/** Return whether a board on show is A, 0, or B, 1. A replay of B alone stays B. @param {number} board */
export function sideOf(board) {
  const replay = state.match?.replay;
  return replay?.agents.length === 1 ? replay.side : board;
}

export function focusedBoard() {
  return state.frame?.boards[state.focus];
}

/** Return the board that the game keys move: the focused one, unless the only person is on the other. */
export function personsSide() {
  return [state.focus, 1 - state.focus].find((side) => state.frame?.boards[side]?.controller === "manual");
}

export function currentReview() {
  const review = state.reviews[state.focus];
  return review?.agent === state.adviser ? review : null;
}

/** Return the advice on the focused board's present position, if any is to be shown. */
export function currentAdvice() {
  const { advice, frame, focus, hints } = state;
  const fits = advice?.board === focus && advice.version === focusedBoard()?.version;
  return fits && !state.draft?.problem && (frame?.paused || hints) ? advice : null;
}
