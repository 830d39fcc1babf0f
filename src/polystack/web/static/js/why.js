// "Why this move": asks the server for an agent's best placements, and shows the values that ranked them.

import { toggleHints } from "./actions.js";
import { SIDES } from "./boards.js";
import { send } from "./connection.js";
import { changeDetector, find, findAll, make, set } from "./dom.js";
import { t } from "./i18n.js";
import { currentAdvice, focusedBoard, onRender, state, update } from "./store.js";
import { tableOf, valueName } from "./why-table.js";

/** The agent that advises a person, or comments on a replay. */
let adviser = "best";

/** @param {Board} board */
function playsItself({ controller }) {
  return controller !== "manual" && controller !== "replay";
}

/** @param {Advice | null} advice @param {Board} board @param {boolean} wanted */
function sentence(advice, board, wanted) {
  if (state.draft?.problem) return state.draft.problem;
  if (board.status === "over") return t("why.over");
  if (!wanted) return t(playsItself(board) ? "why.idle" : "why.idleHint");
  if (!advice) return "";
  const name = advice.agent;
  if (advice.status !== "done") return advice.fault ?? t(`why.${advice.status}`, { name });
  if (advice.decided_by) return t("why.decided", { value: valueName(advice.decided_by), n: `${advice.weighed}` });
  return t(Object.keys(advice.candidates?.[0]?.values ?? {}).length ? "why.only" : "why.silent", { name });
}

/** @param {HTMLSelectElement} menu @param {Match} match @param {Hello} hello */
function fillMenu(menu, match, hello) {
  const names = hello.agents
    .filter(({ kind, plays }) => kind !== "program" && plays.includes(match.rules))
    .map(({ name }) => name);
  if (!names.includes(adviser)) adviser = "best";
  menu.replaceChildren(...names.map((name) => make("option", { value: name, selected: name === adviser }, name)));
}

export function setUpWhy() {
  const menu = find("#adviser", HTMLSelectElement);
  const [newMenu, newQuestion, newAnswer] = [changeDetector(), changeDetector(), changeDetector()];
  find("#hint").onclick = toggleHints;
  menu.onchange = () => {
    adviser = menu.value;
    update({ advice: null });
  };

  onRender((match, frame, hello) => {
    const board = focusedBoard();
    if (!board) return;
    if (newMenu(match, hello)) fillMenu(menu, match, hello);
    const own = playsItself(board);
    const agent = own ? board.controller : adviser;
    const slow = !own && !match.replay ? true : Number(frame.speed) <= 4 || frame.speed === "you";
    const stopped = frame.paused && (frame.started || own || state.draft !== null || match.replay !== null);
    const wanted = board.status !== "over" && (stopped || (state.hints && slow));
    if (newQuestion(match, state.focus, wanted && board.version, agent) && wanted) {
      send("advise", { board: state.focus, agent });
    }

    const advice = wanted ? currentAdvice() : null;
    const awaited = wanted && !advice && !state.draft?.problem; // keep the last answer up, so that nothing flickers
    find("#why").dataset.side = `${state.focus}`;
    set(find("#why-title"), { textContent: t(own ? "why" : "whatWould", { side: SIDES[state.focus] }) });
    set(find("#hint"), { ariaPressed: `${state.hints}` });
    set(menu, { hidden: own });
    if (awaited) return;
    const className = state.draft?.problem || advice?.fault ? "problem" : "";
    set(find("#why-text"), { textContent: sentence(advice, board, wanted), className });
    if (newAnswer(advice, state.language, state.theme)) {
      find("#why-table").replaceChildren(...(advice?.candidates ? [tableOf(advice, match, board)] : []));
    }
    findAll("#why-table button").forEach((button, rank) => {
      set(button, { ariaPressed: `${rank === state.candidate}` });
    });
  });
}
