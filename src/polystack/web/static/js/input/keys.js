// What each key of the keyboard does.

import { editorKey, toggleEditor, undo } from "../board/editor.js";
import { changeDetector, find, findAll } from "../dom.js";
import * as actions from "../match/actions.js";
import { dismissProblem } from "../notices/problems.js";
import { chooseEarlierGame } from "../panel/earlier.js";
import { jumpToBlunder, reviewGame } from "../replay/review.js";
import { onRender, personsSide, state } from "../store.js";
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

/** X and Z stand for the console's A and B. It has no hard drop, so Enter only starts. @type {Record<string, Key>} */
const CONSOLE_KEYS = { ...MODERN_KEYS, " ": "rotate_clockwise" };

/** @param {string} key @returns {Key | undefined} */
function gameKey(key) {
  if (actions.layoutOfKeys() === "console") return CONSOLE_KEYS[key] ?? CONSOLE_KEYS[key.toLowerCase()];
  if (actions.layoutOfKeys() === "farady") return GAME_KEYS[key];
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
  if (key === "Shift" && !event.repeat) shiftIsWaiting = actions.layoutOfKeys() === "modern" && !state.frame?.paused;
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

/** On the console, a soft drop ends with its piece, and the key must be pressed again for the next. */
function endSoftDropAtLock() {
  const changed = changeDetector();
  onRender((match, frame) => {
    if (changed(frame.boards[personsSide() ?? 0].pieces) && match.keys === "console") release("down");
  });
}

export function setUpKeys() {
  endSoftDropAtLock();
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
