// What each key of the keyboard does.

import { editorKey, toggleEditor, undo } from "../board/editor.js";
import { find, findAll } from "../dom.js";
import * as actions from "../match/actions.js";
import { dismissProblem } from "../notices/problems.js";
import { chooseEarlierGame } from "../panel/earlier.js";
import { jumpToBlunder, reviewGame } from "../replay/review.js";
import { state } from "../store.js";
import { belongsToControl, giveKeysToGame } from "./keyboard-owner.js";
import { hold, release, releaseAll } from "./repeat.js";

/** @type {Record<string, Key>} */
const GAME_KEYS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowDown: "down",
  ArrowUp: "rotate",
  " ": "rotate",
  Enter: "drop",
};

/** Y is where Z is on a QWERTZ keyboard. @type {Record<string, Key>} */
const MODERN_KEYS = {
  ...GAME_KEYS,
  ArrowUp: "rotate_clockwise",
  x: "rotate_clockwise",
  z: "rotate",
  y: "rotate",
  " ": "drop",
};

/** @param {string} key @returns {Key | undefined} */
function gameKey(key) {
  if (!actions.hasModernKeys()) return GAME_KEYS[key];
  if (key.toLowerCase() === "a" && state.match?.has_half_turn) return "rotate_half";
  return MODERN_KEYS[key] ?? MODERN_KEYS[key.toLowerCase()];
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  p: actions.playOrPause,
  s: actions.step,
  r: actions.restart,
  n: actions.newGame,
  h: actions.toggleHints,
  e: toggleEditor,
  u: () => (state.draft ? undo() : chooseEarlierGame()),
  g: () => find("#rules").click(),
  o: () => find("#open-replay").click(),
  v: () => reviewGame(state.focus),
  b: () => jumpToBlunder(1),
  c: () => (state.match?.replay ? actions.playOn() : actions.holdPiece()),
  x: () => findAll(".well canvas")[1 - state.focus]?.focus({ preventScroll: true }),
  "+": () => actions.changeSpeed(1),
  "=": () => actions.changeSpeed(1),
  "-": () => actions.changeSpeed(-1),
  "?": () => find("#help").click(),
};

/** Shift holds the piece, but is also part of ?, + and Shift+Tab. So it waits for its release, or for a game key. */
let shiftIsWaiting = false;

/** @param {boolean} holds */
function settleShift(holds) {
  if (shiftIsWaiting && holds) hold("hold");
  shiftIsWaiting = false;
}

/** @param {KeyboardEvent} event */
function keyDown(event) {
  const { key } = event;
  if (key !== "Shift" && !event.repeat) settleShift(gameKey(key) !== undefined);
  if (event.ctrlKey || event.metaKey || event.altKey || state.restoring || belongsToControl(key)) return;
  if (key === "Shift" && !event.repeat) shiftIsWaiting = actions.hasModernKeys() && !state.frame?.paused;
  if (key === "Escape") {
    giveKeysToGame();
    if (state.problems.length) return dismissProblem();
  }
  if (editorKey(key)) return event.preventDefault();
  const action = gameKey(key);
  const shortcut = SHORTCUTS[key.toLowerCase()];
  if (!action && !shortcut && !/^[0-5]$/.test(key)) return;
  event.preventDefault();
  if (event.repeat && shortcut !== actions.step) return;
  if (action) hold(action);
  else if (shortcut) shortcut();
  else actions.control(state.focus, key === "0" ? "manual" : `ctr${key}`);
}

export function setUpKeys() {
  addEventListener("keydown", keyDown);
  addEventListener("keyup", ({ key }) => {
    if (key === "Meta") releaseAll(); // macOS reports no other key's release while Command is down.
    if (key === "Shift") settleShift(true);
    if (GAME_KEYS[key]) release(GAME_KEYS[key]);
  });
  addEventListener("blur", () => {
    settleShift(false);
    releaseAll();
  });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    releaseAll();
    actions.setPaused(true);
  });
}
