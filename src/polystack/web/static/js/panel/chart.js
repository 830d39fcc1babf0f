// The live chart of both boards, by pieces placed.

import { sideColour } from "../canvas/paint.js";
import { MARGIN, Plot } from "../canvas/plot.js";
import { changeDetector, find, findAll, set } from "../dom.js";
import { controllerName, t } from "../language/i18n.js";
import { hasMeasure, onRender, SIDES, sideOf, state, update } from "../store.js";

/** Each measure has this place in a sample. @type {Record<string, number>} */
const MEASURES = { lines: 1, height: 2, holes: 3, excess: 4, score: 5, attack: 5 };
const DASHES = [[], [5, 3]];

let chosen = "";

/** @param {CanvasRenderingContext2D} pen @param {number} side @param {number[][]} points */
function stroke(pen, side, points) {
  const colour = sideColour(sideOf(side));
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.8, lineJoin: "bevel" });
  pen.setLineDash(DASHES[side]);
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {string[]} names @param {number} width */
function drawLegend(pen, names, width) {
  let x = MARGIN.left;
  pen.textAlign = "left";
  names.forEach((name, side) => {
    const text = name.length > 20 ? `${name.slice(0, 19)}…` : name;
    stroke(pen, side, [
      [x, 7],
      [x + 14, 7],
    ]);
    pen.fillText(text, x + 19, 7, width / 3);
    x += 33 + Math.min(width / 3, pen.measureText(text).width);
  });
}

/** @param {Plot} plot @param {number} measure @param {string[]} names */
function draw(plot, measure, names) {
  const { pen } = plot;
  const samples = state.chart.flat();
  const lastPiece = Math.max(20, ...samples.map((sample) => sample[0]));
  plot.clear();
  plot.drawAxes([0, lastPiece], Math.max(4, ...samples.map((sample) => sample[measure])), t("chartAxis"));
  drawLegend(pen, names, plot.room.width);
  state.chart.forEach((series, side) => {
    const points = series.map((sample) => [plot.xOf(sample[0]), plot.yOf(sample[measure])]);
    const [x, y] = points.at(-1) ?? [];
    stroke(pen, side, points);
    pen.beginPath();
    pen.arc(x, y, 3, 0, 2 * Math.PI);
    pen.fill();
  });
}

export function setUpChart() {
  const plot = new Plot(find("#chart", HTMLCanvasElement));
  const changed = changeDetector();
  const tabs = findAll("#measures button");
  for (const tab of tabs) {
    tab.onclick = () => {
      chosen = tab.dataset.measure ?? chosen;
      update();
    };
  }
  onRender((match, frame) => {
    const usual = match.height ? "height" : "excess";
    const measure = chosen && hasMeasure(match, chosen) ? chosen : usual;
    const names = frame.boards.map(
      (board, side) => `${SIDES[sideOf(side)]} · ${controllerName(board.controller, match, side)}`,
    );
    if (!changed(match, state.chart, plot.room, measure, state.theme, state.language, names.join())) return;
    for (const tab of tabs) {
      const name = tab.dataset.measure ?? "";
      set(tab, { ariaPressed: `${name === measure}`, hidden: !hasMeasure(match, name) });
    }
    draw(plot, MEASURES[measure], names);
  });
}
