// A person's opponents in versus, from beginner to brutal. Each is an agent at a speed.

import { changeDetector, find, findAll, make, set } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { t } from "../language/i18n.js";
import { focusBoard } from "../match/actions.js";
import { setupOf } from "../match/link.js";
import { send } from "../server/connection.js";
import { onRender, personsSide, state } from "../store.js";

/** A fight goes on until a board tops out. The fastest level would take seven hours to place this many pieces. */
const FIGHT = { rules: "versus", max_pieces: 100000 };

const dialog = find("#fight", HTMLDialogElement);

/** @param {[string, string]} level @param {number} side the person's @returns {Setup} */
function against([agent, speed], side) {
  return { controllers: side ? [agent, "manual"] : ["manual", agent], speed, pps: null };
}

/** Ask for a level, and then start a fight against it. */
export function chooseLevel() {
  const buttons = Object.entries(state.hello?.levels ?? {}).map(([name, level]) => {
    const onclick = () => {
      focusBoard(0);
      send("start", { setup: { ...FIGHT, ...against(level, 0) }, paused: false });
      dialog.close();
      scrollTo(0, 0);
    };
    return make("button", { type: "button", onclick }, t(`level.${name}`), make("small", {}, t(`level.${name}.more`)));
  });
  find(".choices", HTMLElement, dialog).replaceChildren(...buttons);
  showDialog(dialog);
}

/** A fight has one level throughout, so a tab starts it again on the same pieces.
 * @param {string} name @param {[string, string]} level */
function levelTab(name, level) {
  const onclick = (/** @type {MouseEvent} */ { currentTarget }) => {
    const { match, frame } = state;
    if (!match || !frame || /** @type {Element} */ (currentTarget).ariaPressed === "true") return;
    send("start", { setup: { ...setupOf(match, frame), ...against(level, personsSide() ?? 0) }, paused: true });
  };
  return make("button", { type: "button", value: name, title: t(`level.${name}.more`), onclick }, t(`level.${name}`));
}

export function setUpLevels() {
  const tabs = find("#levels");
  const changed = changeDetector();
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  onRender((match, frame, { levels }) => {
    const side = personsSide();
    set(tabs, { hidden: !match.has_opponent || side === undefined });
    if (side === undefined) return;
    if (changed(state.language)) tabs.replaceChildren(...Object.entries(levels).map((each) => levelTab(...each)));
    for (const button of findAll("button", tabs)) {
      const [agent, speed] = levels[button.getAttribute("value") ?? ""];
      set(button, { ariaPressed: `${agent === frame.boards[1 - side].controller && speed === frame.speed}` });
    }
  });
}
