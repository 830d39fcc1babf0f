// The table of an agent's best placements.

import { make } from "./dom.js";
import { lookUp, number, scientific, t } from "./i18n.js";
import { Painter, shapeOf } from "./paint.js";
import { update } from "./store.js";

const THUMBNAIL = { cell: 12, columns: 8, rows: 6 };

/** @param {string} name */
export function valueName(name) {
  const words = name.replaceAll("_", " ");
  return lookUp(`value.${name}`) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {string} name @param {number | null | undefined} value */
function valueText(name, value) {
  if (value == null) return "–";
  if (name === "rotation") return `${value}°`;
  const extreme = value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e6);
  if (name === "risk" || extreme) return scientific(value);
  return number(value, Math.abs(value) < 10 ? "precise" : "plain");
}

/** The piece in place, among the cells around it. @param {Match} match @param {Board} board @param {Spot} spot */
function thumbnail(match, board, spot) {
  const { cell, rows } = THUMBNAIL;
  const piece = board.piece ?? "";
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

/** @param {Advice} advice @param {Match} match @param {Board} board */
export function tableOf({ candidates = [], decided_by }, match, board) {
  const heads = candidates.map((candidate, rank) => {
    const show = () => update({ candidate: rank });
    const title = t("candidate", {
      rank: `${rank + 1}`,
      column: `${candidate.column}`,
      degrees: `${candidate.degrees}`,
    });
    const button = make("button", { type: "button", title, ariaLabel: title, onclick: show, onpointerenter: show });
    button.append(thumbnail(match, board, candidate), rank ? `${rank + 1}.` : t("choice"));
    return make("th", { scope: "col" }, button);
  });
  const rows = Object.keys(candidates[0]?.values ?? {}).map((name) =>
    make(
      "tr",
      { className: name === decided_by ? "decisive" : "" },
      make("th", { scope: "row", title: lookUp(`value.${name}.more`) ?? "" }, valueName(name)),
      ...candidates.map(({ values }) => make("td", {}, valueText(name, values[name]))),
    ),
  );
  return make("table", {}, make("thead", {}, make("tr", {}, make("td"), ...heads)), make("tbody", {}, ...rows));
}
