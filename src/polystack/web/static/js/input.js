// The keyboard and the touch pad.

import * as actions from "./actions.js";
import { find, findAll, set } from "./dom.js";
import { toggleEditor } from "./editor.js";
import { hold, release, releaseAll } from "./repeat.js";
import { focusedBoard, onRender, state } from "./store.js";

/** @type {Record<string, Key>} */
const GAME_KEYS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowDown: "down",
  ArrowUp: "rotate",
  " ": "rotate",
  Enter: "drop",
};

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  p: actions.playOrPause,
  s: actions.step,
  r: actions.restart,
  n: actions.newGame,
  h: actions.toggleHints,
  e: toggleEditor,
  x: () => findAll(".well canvas")[1 - state.focus]?.focus({ preventScroll: true }),
  "+": () => actions.changeSpeed(1),
  "=": () => actions.changeSpeed(1),
  "-": () => actions.changeSpeed(-1),
  "?": () => find("#help").click(),
};

let usingPointer = false;

/** Whether the control with the keyboard's focus has its own use for the key. @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (target instanceof HTMLButtonElement) return key === " " || key === "Enter";
  if (target instanceof Element && target.closest("select")) return !/^\d$/.test(key);
  return target instanceof HTMLInputElement && key.startsWith("Arrow");
}

/** @param {KeyboardEvent} event */
function keyDown(event) {
  usingPointer = false;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || event.defaultPrevented || document.querySelector("dialog[open]") || belongsToControl(event)) return;
  const { key } = event;
  const shortcut = SHORTCUTS[key.toLowerCase()];
  if (!GAME_KEYS[key] && !shortcut && !/^[0-5]$/.test(key)) return;
  event.preventDefault();
  if (event.repeat && shortcut !== actions.step) return;
  if (GAME_KEYS[key]) hold(GAME_KEYS[key]);
  else if (shortcut) shortcut();
  else actions.control(state.focus, key === "0" ? "manual" : `ctr${key}`);
}

/** After a click on a control the keys go back to the game. Someone who tabs from control to control keeps their place. */
function returnKeysToGame() {
  const control = document.activeElement;
  if (usingPointer && control instanceof HTMLElement && !control.closest("dialog, canvas")) control.blur();
}

function setUpPad() {
  for (const button of findAll("#pad button")) {
    const key = /** @type {Key} */ (button.dataset.key);
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      hold(key);
    };
    button.onlostpointercapture = () => release(key);
    button.onclick = () => usingPointer || actions.press(key);
    button.oncontextmenu = (event) => event.preventDefault();
  }
  onRender((match) => set(find("#pad"), { hidden: focusedBoard()?.controller !== "manual" || match.replay !== null }));
}

export function setUpInput() {
  addEventListener("keydown", keyDown);
  addEventListener("keyup", ({ key }) => {
    if (key === "Meta") releaseAll(); // macOS reports no other key's release while Command is down
    if (GAME_KEYS[key]) release(GAME_KEYS[key]);
  });
  addEventListener("blur", releaseAll);
  addEventListener("pointerdown", () => (usingPointer = true), true);
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.matches("select")) setTimeout(returnKeysToGame);
  });
  addEventListener("change", () => setTimeout(returnKeysToGame));
  addEventListener("close", () => document.activeElement?.matches("button") && returnKeysToGame(), true);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    releaseAll();
    actions.setPaused(true);
  });
  setUpPad();
}
