// The table of an agent's best placements.

import { Painter, shapeOf } from "../canvas/paint.js";
import { make } from "../dom.js";
import { lookUp, number, scientific, t } from "../language/i18n.js";
import { state, update } from "../store.js";

const THUMBNAIL = { cell: 12, columns: 8, rows: 6 };

/** @param {string} name */
export function valueName(name) {
  const words = name.replaceAll("_", " ");
  return lookUp(`value.${name}`) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {string} name @param {number | null | undefined} value @param {number} more digits than usual */
function valueText(name, value, more) {
  if (value == null) return "–";
  if (name === "rotation") return `${value}°`;
  if (name === "death_risk") return number(value, 2 + more);
  const extreme = value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e6);
  if (name === "risk" || extreme) return scientific(value, 2 + more);
  return Math.abs(value) < 1000 || more ? number(value, 4 + more) : number(value);
}

/** Millions of points have no room side by side, so all but the first are told by how far they fall short of it.
 * @param {(number | null | undefined)[]} values */
function shortfallTexts([first, ...others]) {
  const shortfalls = others.map((value) => Math.round((value ?? 0) - (first ?? 0)));
  return [number(first ?? 0, "short"), ...shortfalls.map((each) => number(each, each > -1e5 ? "plain" : "short"))];
}

/** Return a row's cells, with as many digits as it takes to tell the first two apart.
 * @param {string} name @param {(number | null | undefined)[]} values */
function rowTexts(name, values) {
  if (name === "expected_points") return shortfallTexts(values);
  const [first, second] = values;
  let more = 0;
  while (more < 6 && first !== second && valueText(name, first, more) === valueText(name, second, more)) more++;
  return values.map((value) => valueText(name, value, more));
}

/** Draw the piece in place, among the cells around it. @param {Match} match @param {Board} board @param {Candidate} spot */
function thumbnail(match, board, spot) {
  const { cell, rows } = THUMBNAIL;
  const { piece } = spot;
  const columns = Math.min(THUMBNAIL.columns, match.width);
  const left = Math.max(0, Math.min(spot.column - 4, match.width - columns));
  const canvas = make("canvas", { width: cell * columns, height: cell * rows });
  const painter = new Painter(canvas, cell, Math.max(0, spot.row - 2));
  painter.pen.translate(-left * cell, 0);
  painter.pen.globalAlpha = 0.45;
  painter.stack(board, "#");
  painter.pen.globalAlpha = 1;
  painter.piece(piece, shapeOf(match, piece, spot), spot);
  return canvas;
}

/** @param {Candidate} candidate @param {number} index @param {Match} match @param {Board} board */
function headOf(candidate, index, match, board) {
  const { rank, column, degrees, chosen, hold } = candidate;
  const show = () => {
    if (state.candidate !== index) update({ candidate: index });
  };
  const place = t("candidate", { rank: `${rank}`, column: `${column}`, degrees: `${degrees}` });
  const title = [place, hold && t("afterHolding"), chosen && t("choice")].filter(Boolean).join(". ");
  const button = make("button", { type: "button", title, ariaLabel: title, onclick: show });
  // A table that grows under a resting pointer also sends it events, but with no movement.
  button.onpointermove = ({ movementX, movementY }) => {
    if (movementX || movementY) show();
  };
  button.toggleAttribute("data-repeatable");
  button.append(thumbnail(match, board, candidate), `${rank}.${hold ? " ⇄" : ""}${chosen ? " ✓" : ""}`);
  return make("th", { scope: "col" }, button);
}

/** @param {string} name @param {Candidate["values"][]} columns @param {boolean} isDecisive */
function rowOf(name, columns, isDecisive) {
  const values = columns.map((column) => column[name]);
  const head = make("th", { scope: "row", title: lookUp(`value.${name}.more`) ?? "" }, valueName(name));
  const cells = rowTexts(name, values).map((text) => make("td", {}, text));
  return make("tr", { className: isDecisive ? "decisive" : "" }, head, ...cells);
}

/** @param {Advice} advice @param {Match} match @param {Board} board */
export function tableOf({ candidates = [], decided_by }, match, board) {
  const heads = candidates.map((candidate, index) => headOf(candidate, index, match, board));
  const columns = candidates.map(({ values, column, degrees }) => ({ column, rotation: degrees, ...values }));
  const names = Object.keys(candidates[0]?.values ?? {});
  const isDecidedByPlace = decided_by === "column" || decided_by === "rotation";
  if (isDecidedByPlace && !names.includes(decided_by)) names.splice(1, 0, decided_by);
  const rows = names.map((name) => rowOf(name, columns, name === decided_by));
  return make("table", {}, make("thead", {}, make("tr", {}, make("td"), ...heads)), make("tbody", {}, ...rows));
}
