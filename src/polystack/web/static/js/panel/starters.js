// Before a match, the panel suggests what to play.

import { Painter } from "../canvas/paint.js";
import { changeDetector, find, make, set } from "../dom.js";
import { t } from "../language/i18n.js";
import { focusBoard } from "../match/actions.js";
import { setupOf } from "../match/link.js";
import { send } from "../server/connection.js";
import { onRender, state } from "../store.js";
import { chooseLevel } from "./levels.js";

/** The fight has no setup here, since it asks for a level first.
 * @param {Match} match @param {Frame} frame @returns {Record<string, Setup>} */
function startersFor(match, frame) {
  return {
    race: { ...setupOf(match, frame), controllers: ["manual", "best"], speed: "you" },
    duel: { rules: "farady", controllers: ["ctr2", "ctr4"], speed: "10" },
    tower: { rules: "tower", controllers: ["greedy", "best"], speed: "10" },
  };
}

/** Each emblem's rows go from the floor up. @type {Record<string, string[]>} */
const EMBLEMS = {
  race: ["oo.oo", "oo.oo", "..t..", ".ttt."],
  versus: ["##t##", "#ttt#", "##..s"],
  duel: ["jj.ll", ".j.l.", ".j.l."],
  tower: ["ijjoo", "ijzoo", "ijzz.", "i..z."],
};

/** @param {string} name */
function starterButton(name) {
  const onclick = () => {
    if (!state.match || !state.frame) return;
    const setup = startersFor(state.match, state.frame)[name];
    if (!setup) return chooseLevel();
    focusBoard(0);
    send("start", { setup, paused: false });
    scrollTo(0, 0);
  };
  const emblem = make("canvas", { width: 110, height: 88 });
  new Painter(emblem, 22).stack({ first: 0, cells: EMBLEMS[name] });
  const words = make("span", {}, t(`starter.${name}`), make("small", {}, t(`starter.${name}.more`)));
  return make("button", { type: "button", onclick }, emblem, words);
}

export function setUpStarters() {
  const changed = changeDetector();
  onRender((match, frame) => {
    if (changed(state.language, state.theme)) {
      find("#starter-list").replaceChildren(...Object.keys(EMBLEMS).map(starterButton));
    }
    const suggesting = !frame.started && !frame.countdown && !match.replay && !match.origin;
    set(find("#starters"), { hidden: !suggesting });
    set(find("#standing"), { hidden: suggesting });
  });
}
