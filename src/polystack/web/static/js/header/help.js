// The list of keys: the main ones under the boards, and all of them in a dialog.

import { changeDetector, find, make } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { t } from "../language/i18n.js";
import { setPaused } from "../match/actions.js";
import { onRender, state } from "../store.js";

const MAIN_KEYS = {
  "key.move": ["←", "→"],
  "key.down": ["↓"],
  "key.rotate": ["Space", "↑"],
  "key.drop": ["Enter"],
  "key.hold": ["C"],
  "key.manual": ["0"],
  "key.controllers": ["1–5"],
  "key.other": ["X"],
  pause: ["P"],
  step: ["S"],
};
const MODERN_KEYS = {
  "key.move": ["←", "→"],
  "key.softDrop": ["↓"],
  "key.clockwise": ["↑", "X"],
  "key.counterClockwise": ["Z"],
  "key.halfTurn": ["A"],
  "key.hardDrop": ["Space"],
  "key.hold": ["C", "Shift"],
  pause: ["P"],
};
const CONSOLE_KEYS = {
  "key.move": ["←", "→"],
  "key.softDrop": ["↓"],
  "key.clockwise": ["X", "↑"],
  "key.counterClockwise": ["Z"],
  pause: ["P"],
};
const LAYOUTS = { farady: MAIN_KEYS, modern: MODERN_KEYS, console: CONSOLE_KEYS };
const OTHER_KEYS = {
  restart: ["R"],
  newGame: ["N"],
  speed: ["−", "+"],
  hintTitle: ["H"],
  editTitle: ["E"],
  undoTitle: ["U"],
  bringBack: ["U"],
  settings: ["G"],
  openReplay: ["O"],
  "key.review": ["V"],
  nextBlunder: ["B"],
  playOn: ["C"],
  "key.leave": ["Esc"],
};

/** @param {string[]} keys */
function caps(keys) {
  return keys.map((key) => make("kbd", {}, key === "Space" ? t("spaceBar") : key));
}

export function setUpHelp() {
  const dialog = find("#manual", HTMLDialogElement);
  const changed = changeDetector();
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  find("#help").onclick = () => {
    setPaused(true);
    showDialog(dialog);
  };
  onRender(({ settings, keys, has_half_turn }) => {
    if (!changed(state.language, settings.hold, keys, has_half_turn)) return;
    const ofRules = Object.entries(LAYOUTS[keys]).filter(([action]) => action !== "key.halfTurn" || has_half_turn);
    const inUse = ofRules.filter(([action]) => action !== "key.hold" || settings.hold);
    const legend = inUse.map(([action, keys]) => make("span", {}, ...caps(keys), t(action)));
    const all = [...ofRules, ...Object.entries(OTHER_KEYS)];
    find("#legend").replaceChildren(...legend);
    find("#shortcuts").replaceChildren(
      ...all.flatMap(([action, keys]) => [make("dt", {}, ...caps(keys)), make("dd", {}, t(action))]),
    );
  });
}
