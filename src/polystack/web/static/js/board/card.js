// A board's card: its controller menu, figures and status.

import { changeDetector, find, findAll, make, set } from "../dom.js";
import { controllerName, lookUp, number, t, translatePage } from "../language/i18n.js";
import { control, focusBoard } from "../match/actions.js";
import { downloadReplay } from "../replay/files.js";
import { reviewGame } from "../replay/review.js";
import { send } from "../server/connection.js";
import { hasMeasure, onRender, personsSide, SIDES, sideOf, state } from "../store.js";
import { Attacks } from "./attacks.js";
import { attachEditor } from "./editor.js";
import { drawOverlay } from "./overlay.js";
import { Well } from "./well.js";

/** @typedef {"score" | "attack" | "lines" | "level" | "tetris_rate" | "height" | "pieces" | "holes" | "excess" | "rate"} Stat */

/** A card has no room for these beside the level and the tetris rate. */
const GIVE_WAY_TO_LEVEL = ["height", "holes", "pieces"];

/** @param {Stat} name @param {number} value */
function statText(name, value) {
  if (name === "tetris_rate") return `${number(Math.round(100 * value))}%`;
  return number(value, value >= (name === "score" ? 1e7 : 1e6) || name === "rate" ? "short" : "plain");
}

/** Return one line on how an agent chooses. @param {Agent} agent @param {Match} match */
function summaryOf(agent, match) {
  if (agent.name === "best" && !match.best_has_model) return t("agent.standIn");
  if (agent.name === "best" && match.score === "attack") return t("agent.bestAttacker");
  if (agent.name === "best" && match.score === "score") return t("agent.bestScorer");
  return agent.kind === "built_in" ? (lookUp(`agent.${agent.name}`) ?? agent.summary) : t(`agent.${agent.kind}`);
}

/** @param {Match} match @param {Hello} hello @param {number} side */
function menuOf(match, hello, side) {
  if (match.replay) return [make("option", { value: "replay" }, controllerName("replay", match, side))];
  const offered = hello.agents.filter((agent) => agent.kind !== "effort" || agent.plays.includes(match.rules));
  const agents = offered.map((agent) => {
    const disabled = !agent.plays.includes(match.rules);
    return Object.assign(optionOf(agent.name, agent.name, summaryOf(agent, match)), { disabled });
  });
  const manual = optionOf("manual", t("manual"), t("agent.manual"));
  return [manual, ...agents.filter((option) => !option.disabled), ...agents.filter((option) => option.disabled)];
}

/** @param {string} value @param {string} name @param {string} summary */
function optionOf(value, name, summary) {
  const option = make("option", { value }, CSS.supports("appearance", "base-select") ? name : `${name} — ${summary}`);
  option.dataset.summary = summary;
  return option;
}

class BoardCard {
  menuChanged = changeDetector();
  controllerChanged = changeDetector();

  /** @param {number} side */
  constructor(side) {
    const template = find("#board", HTMLTemplateElement);
    this.side = side;
    this.root = find(".board", HTMLElement, document.importNode(template.content, true));
    this.root.dataset.side = `${side}`;
    this.menu = find("select", HTMLSelectElement, this.root);
    this.canvas = find("canvas", HTMLCanvasElement, this.root);
    this.well = new Well(side, this.canvas, this.part(".stage"));
    this.attacks = new Attacks(this.root);
    this.menu.onchange = () => {
      control(side, this.menu.value);
      const choosingOpponent = this.menu.value !== "manual" && state.frame?.boards[1 - side]?.controller === "manual";
      if (!choosingOpponent && !state.draft) focusBoard(side);
    };
    this.part(".download").onclick = () => downloadReplay(side);
    this.part(".review").onclick = () => reviewGame(side);
    this.part(".remove").onclick = () => send("end_comparison");
    this.canvas.onfocus = () => focusBoard(side);
    this.root.onclick = ({ target }) => {
      if (target instanceof Element && !target.closest("select, button")) focusBoard(side);
    };
    attachEditor(this.canvas, side);
  }

  /** @param {string} selector */
  part(selector) {
    return find(selector, HTMLElement, this.root);
  }

  /** @param {Match} match @param {Frame} frame @param {Hello} hello */
  render(match, frame, hello) {
    const { root, side } = this;
    const board = frame.boards[side];
    if (!board) return root.remove();
    if (!root.isConnected) find("#boards").append(root);
    if (this.menuChanged(match, hello, state.language)) this.label(match, hello);
    if (this.controllerChanged(match, board.controller, state.language)) {
      this.menu.value = board.controller;
      const summary = match.replay ? t("replayDetail") : (this.menu.selectedOptions[0]?.dataset.summary ?? "");
      set(this.part(".summary"), { textContent: summary, title: summary });
    }
    const hasKeys = personsSide() === side;
    set(this.part(".keys"), { hidden: !hasKeys });
    set(find(".review", HTMLButtonElement, root), { disabled: !board.recorded });
    root.classList.toggle("focused", state.focus === side);
    root.classList.toggle("editing", state.draft?.board === side);
    root.classList.toggle(
      "enlarged",
      state.draft ? state.draft.board === side : (frame.started || frame.countdown !== null) && hasKeys,
    );
    this.renderStats(match, board);
    drawOverlay(this.part(".overlay"), side, match, frame);
    this.well.draw(match, frame, board);
    this.attacks.draw(match, board);
  }

  /** @param {Match} match @param {Hello} hello */
  label(match, hello) {
    const side = SIDES[sideOf(this.side)];
    this.root.dataset.side = `${sideOf(this.side)}`;
    this.part(".badge").textContent = side;
    translatePage(this.root);
    this.menu.replaceChildren(...menuOf(match, hello, this.side));
    set(this.menu, { disabled: match.replay !== null, ariaLabel: t("controllerOf", { side }) });
    set(this.canvas, { ariaLabel: t("board", { side }) });
    for (const tool of ["download", "review"]) {
      const title = t(`${tool}Board`, { side });
      set(this.part(`.${tool}`), { hidden: match.replay !== null, ariaLabel: title, title });
    }
    set(this.part(".remove"), { hidden: !match.replay || this.side === match.replay.subject || match.has_opponent });
  }

  /** @param {Match} match @param {Board} board */
  renderStats(match, board) {
    for (const stat of findAll("[data-stat]", this.root)) {
      const name = /** @type {Stat} */ (stat.dataset.stat);
      const value = name === "tetris_rate" && board.level !== null ? (board[name] ?? 0) : (board[name] ?? null);
      const givesWay = board.level !== null && GIVE_WAY_TO_LEVEL.includes(name);
      set(stat, { hidden: value === null || givesWay || !hasMeasure(match, name) });
      stat.classList.toggle("score", name === match.score);
      if (value === null) continue;
      const textContent = statText(name, value);
      const className = textContent.length > 7 ? "longer" : textContent.length > 5 ? "long" : "";
      set(find("dd", HTMLElement, stat), { textContent, className, title: number(value) });
    }
  }
}

export function setUpBoards() {
  const cards = SIDES.map((_, side) => new BoardCard(side));
  onRender((match, frame, hello) => {
    for (const card of cards) card.render(match, frame, hello);
  });
}
