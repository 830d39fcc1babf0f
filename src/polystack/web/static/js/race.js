// Before a match, suggestions of what to play; after it, the result.

import { focusBoard } from "./actions.js";
import { SIDES } from "./boards.js";
import { send } from "./connection.js";
import { changeDetector, find, make, set } from "./dom.js";
import { controllerName, number, t } from "./i18n.js";
import { setupOf } from "./link.js";
import { Painter } from "./paint.js";
import { onRender, state } from "./store.js";

/** @param {Match} match @param {Frame} frame @returns {Record<string, Setup>} */
function startersFor(match, frame) {
  return {
    race: { ...setupOf(match, frame), controllers: ["manual", "best"], speed: "you" },
    duel: { rules: "farady", controllers: ["ctr2", "ctr4"], speed: "10" },
    tower: { rules: "tower", controllers: ["greedy", "best"], speed: "10" },
  };
}

/** Rows from the floor up. @type {Record<string, string[]>} */
const EMBLEMS = {
  race: ["oo.oo", "oo.oo", "..t..", ".ttt."],
  duel: ["jj.ll", ".j.l.", ".j.l."],
  tower: ["ijjoo", "ijzoo", "ijzz.", "i..z."],
};

/** @param {string} name */
function starterButton(name) {
  const onclick = () => {
    if (!state.match || !state.frame) return;
    focusBoard(0);
    send("start", { setup: startersFor(state.match, state.frame)[name], paused: false });
  };
  const emblem = make("canvas", { width: 110, height: 88 });
  new Painter(emblem, 22).stack({ first: 0, cells: EMBLEMS[name] });
  const words = make("span", {}, t(`starter.${name}`), make("small", {}, t(`starter.${name}.more`)));
  return make("button", { type: "button", onclick }, emblem, words);
}

/** @param {Match} match @param {Frame} frame */
function resultText(match, { result, boards }) {
  if (!result) return "";
  const side = result.winner ?? 0;
  const [first, second] = [boards[side], boards[1 - side]];
  const name = `${SIDES[side]} (${controllerName(first.controller, match)})`;
  const values = { name, first: number(first[match.score]), second: number(second[match.score]) };
  if (result.winner === null) return t("result.draw");
  if (second.fault !== null) return t("result.fault", values);
  return t(result.final ? `result.won.${match.score}` : "result.playsOn", values);
}

export function setUpRace() {
  const changed = changeDetector();
  onRender((match, frame) => {
    if (changed(state.language, state.theme)) {
      find("#starter-list").replaceChildren(...Object.keys(startersFor(match, frame)).map(starterButton));
    }
    const suggesting = !frame.started && !match.replay;
    set(find("#starters"), { hidden: !suggesting });
    set(find("#standing"), { hidden: suggesting });
    const result = find("#result");
    set(result, { hidden: !frame.result, textContent: resultText(match, frame) });
    if (frame.result) result.dataset.side = `${frame.result.winner}`;
  });
}
