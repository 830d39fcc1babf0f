// The review of a replay: what each move cost, the costliest ones, and the played placement beside the better one.

import { Painter } from "../canvas/paint.js";
import { changeDetector, find, findAll, set } from "../dom.js";
import { number, t } from "../language/i18n.js";
import { playOn } from "../match/actions.js";
import { setUpAdviserMenu } from "../match/advisers.js";
import { wordingOf } from "../notices/problems.js";
import { send } from "../server/connection.js";
import { currentReview, focusedBoard, onRender, SIDES, sideOf, state } from "../store.js";
import { setUpLossChart } from "./loss-chart.js";

const PICTURE_CELL = 36;
const hasRoomBesideBoard = matchMedia("(width >= 1000px)");

let jumpsToCostliest = false;

/** Open a live board's game as a replay, at its costliest move. @param {number} board */
export function reviewGame(board) {
  if (state.match?.replay) return;
  jumpsToCostliest = (state.frame?.boards[board].recorded ?? 0) > 0;
  send("open_game", { board });
}

/** Go to the position before the next or the previous of the costliest moves, in the game's order. @param {1 | -1} way */
export function jumpToBlunder(way) {
  const here = focusedBoard()?.recorded ?? 0;
  const positions = currentReview()?.findings?.blunders.map(([move]) => move - 1) ?? [];
  positions.sort((a, b) => way * (a - b));
  const move = positions.find((position) => way * (position - here) > 0) ?? positions[0];
  if (move !== undefined) send("seek", { move });
}

/** @param {number} loss @param {string} unit */
function costText(loss, unit) {
  const value = unit === "risk" ? 2 ** Math.min(loss, 1000) : loss;
  return t(`cost.${unit}`, { n: number(value, value < 1e15 ? "short" : "power") });
}

/** @param {Review | null} review */
function summary(review) {
  if (!review) return "";
  const { agent: name, problem, findings, share_done } = review;
  if (problem) return problem.code ? wordingOf(problem) : `${t("end.crash")}: ${problem.text}`;
  if (!findings && !share_done) return t("why.loading", { name });
  if (!findings) return t("review.working", { n: number(Math.round(100 * share_done)) });
  const values = { name, worse: number(findings.worse), moves: number(findings.moves) };
  const parts = [findings.first > 1 ? t("review.onlyLast", values) : "", t("review.summary", values)];
  if (findings.worse) parts.push(t("review.mean", { cost: costText(findings.mean, findings.unit) }));
  return parts.join(" ").trim();
}

/** Return the words on the moves that the reviewed game had and its record lacks. @param {Match} match */
function omissionText({ replay }) {
  return replay?.omission && state.focus === replay.subject ? t(`review.omits.${replay.omission}`) : "";
}

/** Return the number of the move that lost the most, if any lost anything. @param {Findings} findings */
function costliestMove({ blunders, bars }) {
  const [move, loss] = blunders[0] ?? bars.toSorted((a, b) => b[1] - a[1])[0] ?? [];
  return loss ? move : undefined;
}

/** @param {Price} price @param {Findings} findings @param {string} name */
function verdict({ move, loss, fatal, risks }, { unit, blunders }, name) {
  const rank = 1 + blunders.findIndex((blunder) => blunder[0] === move);
  const heading = t(rank ? "review.blunder" : "review.move", { move: number(move), rank: `${rank}` });
  if (fatal) return `${heading} ${t("cost.fatal")}.`;
  if (loss === null) return `${heading} ${t("cost.unknown", { name })}.`;
  if (!loss) return `${heading} ${t("cost.none", { name })}.`;
  const [played, best] = risks?.map((risk) => number(100 * risk, 2)) ?? [];
  return `${heading} ${costText(loss, unit)}.${risks ? ` ${t("cost.risks", { played, best })}` : ""}`;
}

/** @param {HTMLElement} figure @param {Picture} picture @param {string} name @param {Spot} spot */
function drawPlacement(figure, picture, name, { column, degrees, hold }) {
  const caption = hold ? `${name} (${t("afterHolding").toLowerCase()})` : name;
  const canvas = find("canvas", HTMLCanvasElement, figure);
  const ariaLabel = t("placement", { caption, column: `${column}`, degrees: `${degrees}` });
  const width = picture.cells[0].length * PICTURE_CELL;
  const height = picture.cells.length * PICTURE_CELL;
  Object.assign(canvas, { width, height, ariaLabel, title: ariaLabel });
  const painter = new Painter(canvas, PICTURE_CELL, picture.first);
  painter.background();
  painter.pen.globalAlpha = 0.5;
  painter.stack(picture, "#");
  painter.pen.globalAlpha = 1;
  painter.stack({ ...picture, cells: picture.cells.map((row) => row.replaceAll("#", ".")) });
  find("figcaption", HTMLElement, figure).textContent = caption;
}

/** @param {Price | null} price @param {Review | null} review */
function showPrice(price, review) {
  find("#placements").classList.toggle("empty", !price || !review?.findings);
  if (!price || !review?.findings) {
    const findings = review?.findings;
    find("#price").textContent = findings ? t(findings.blunders.length ? "review.idle" : "review.noBlunder") : "";
    return;
  }
  find("#price").textContent = verdict(price, review.findings, review.agent);
  const [played, better] = findAll("#placements figure");
  drawPlacement(played, price.pictures[0], t("review.played"), price.played);
  drawPlacement(better, price.pictures[1], t("review.choice", { name: review.agent }), price.best);
}

/** The card goes where the second board would be, if that place is free. @param {HTMLElement} card @param {Frame} frame */
function placeCard(card, frame) {
  const home = find(frame.boards.length === 1 && hasRoomBesideBoard.matches ? "#boards" : "aside");
  if (card.parentElement !== home) home.prepend(card);
}

export function setUpReview() {
  const card = find("#review");
  const newQuestion = changeDetector();
  const newPrice = changeDetector();
  setUpAdviserMenu(find("#reviewer", HTMLSelectElement));
  setUpLossChart();
  find("#last-blunder").onclick = () => jumpToBlunder(-1);
  find("#next-blunder").onclick = () => jumpToBlunder(1);
  find("#play-on").onclick = playOn;

  onRender((match, frame) => {
    set(card, { hidden: !match.replay });
    if (newQuestion(match, state.focus, state.adviser) && match.replay) {
      send("review", { board: state.focus, agent: state.adviser });
    }
    if (!match.replay) return;
    placeCard(card, frame);
    set(find("#compare"), { hidden: match.has_opponent });
    const review = currentReview();
    const costliest = jumpsToCostliest && review?.findings && costliestMove(review.findings);
    if (costliest && !frame.started && !focusedBoard()?.recorded) {
      send("seek", { move: costliest - 1 });
      card.scrollIntoView({ block: "nearest" });
    }
    if (review?.findings) jumpsToCostliest = false;
    card.dataset.side = `${sideOf(state.focus)}`;
    set(find("#review-title"), { textContent: t("reviewOf", { side: SIDES[sideOf(state.focus)] }) });
    const textContent = `${omissionText(match)} ${summary(review)}`.trim();
    set(find("#review-text"), { textContent, className: review?.problem ? "problem" : "" });
    const disabled = !review?.findings?.blunders.length;
    for (const id of ["#last-blunder", "#next-blunder"]) set(find(id, HTMLButtonElement), { disabled });
    set(find("#play-on", HTMLButtonElement), {
      hidden: match.has_opponent,
      disabled: ["overflow", "limit"].includes(focusedBoard()?.end ?? ""),
    });
    const price = frame.prices[state.focus];
    if (newPrice(price?.move, state.focus, review, state.language, state.theme)) showPrice(price, review);
  });
}
