// The buttons that stand in for the game keys on a touch screen.

import { find, findAll, set } from "../dom.js";
import { press } from "../match/actions.js";
import { onRender, personsSide, state } from "../store.js";
import { isUsingPointer } from "./keyboard-owner.js";
import { hold, release } from "./repeat.js";

export function setUpPad() {
  for (const button of findAll("#pad button")) {
    const key = /** @type {Key} */ (button.dataset.key);
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      hold(key);
    };
    button.onlostpointercapture = () => release(key);
    button.onclick = () => {
      if (!isUsingPointer()) press(key); // A pointer has pressed the key already, on its way down.
    };
    button.oncontextmenu = (event) => event.preventDefault();
  }
  onRender((match, frame) => {
    set(find('#pad [data-key="hold"]'), { hidden: !match.settings.hold });
    set(find('#pad [data-key="rotate_clockwise"]'), { hidden: match.keys === "farady" });
    set(find('#pad [data-key="drop"]'), { hidden: match.keys === "console" });
    set(find('#pad [data-key="rotate_half"]'), { hidden: !match.has_half_turn });
    const board = frame.boards[personsSide() ?? -1];
    set(find("#pad"), { hidden: !board || state.draft !== null });
    // The buttons stay when the game ends, or else a tap that is on its way would land on something else.
    find("#pad").classList.toggle("idle", board?.status === "over");
  });
}
