// The live chart of both boards, by pieces placed.

import { changeDetector, find, findAll, set } from "./dom.js";
import { controllerName, number, t } from "./i18n.js";
import { colours, contextOf, sideColour } from "./paint.js";
import { onRender, state, update } from "./store.js";

/** Each measure's place in a sample. @type {Record<string, number>} */
const MEASURES = { lines: 1, height: 2, holes: 3, excess: 4 };
const DASHES = [[], [5, 3]];
const MARGIN = { left: 38, right: 8, top: 22, bottom: 18 };

let chosen = "";

/** Round marks from 0 to just past `most`. @param {number} most @param {number} count about how many */
function ticks(most, count) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / count)));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= most / count) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

/** @param {CanvasRenderingContext2D} pen @param {number} side @param {number[][]} points */
function stroke(pen, side, points) {
  Object.assign(pen, { strokeStyle: sideColour(side), fillStyle: sideColour(side), lineWidth: 1.8, lineJoin: "bevel" });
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

/** @param {HTMLCanvasElement} canvas @param {DOMRectReadOnly} room @param {number} measure @param {string[]} names */
function draw(canvas, { width, height }, measure, names) {
  set(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  const pen = contextOf(canvas);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width + 1, height + 1);
  Object.assign(pen, { font: "500 11px Inter, system-ui, sans-serif", textBaseline: "middle", textAlign: "right" });
  const samples = state.chart.flat();
  const lastPiece = Math.max(20, ...samples.map((sample) => sample[0]));
  const levels = ticks(Math.max(4, ...samples.map((sample) => sample[measure])), height > 130 ? 4 : 3);
  const [plotWidth, floor] = [width - MARGIN.left - MARGIN.right, height - MARGIN.bottom];
  const xOf = (/** @type {number} */ pieces) => MARGIN.left + (plotWidth * pieces) / lastPiece;
  const yOf = (/** @type {number} */ value) => floor - ((floor - MARGIN.top) * value) / Math.max(...levels);

  for (const level of levels) {
    pen.fillStyle = colours.line;
    pen.fillRect(MARGIN.left, Math.round(yOf(level)), plotWidth, 1);
    pen.fillStyle = colours.muted;
    pen.fillText(number(level, "short"), MARGIN.left - 6, yOf(level));
  }
  pen.fillText(t("chartAxis"), width, floor + 12);
  pen.textAlign = "center";
  for (const mark of ticks(lastPiece, 5).filter((pieces) => xOf(pieces) < width - 64)) {
    pen.fillText(number(mark, "short"), xOf(mark), floor + 12);
  }
  drawLegend(pen, names, width);
  state.chart.forEach((series, side) => {
    const points = series.map((sample) => [xOf(sample[0]), yOf(sample[measure])]);
    const [x, y] = points.at(-1) ?? [];
    stroke(pen, side, points);
    pen.beginPath();
    pen.arc(x, y, 3, 0, 2 * Math.PI);
    pen.fill();
  });
}

export function setUpChart() {
  const canvas = find("#chart", HTMLCanvasElement);
  const changed = changeDetector();
  const tabs = findAll("#measures button");
  let room = new DOMRectReadOnly();
  new ResizeObserver(([entry]) => {
    room = entry.contentRect;
    update();
  }).observe(find(".plot"));
  for (const tab of tabs) {
    tab.onclick = () => {
      chosen = tab.dataset.measure ?? chosen;
      update();
    };
  }
  onRender((match, frame) => {
    const [usual, absent] = match.height ? ["height", "excess"] : ["excess", "lines"];
    const measure = chosen && chosen !== absent ? chosen : usual;
    const names = frame.boards.map((board, side) => `${"AB"[side]} · ${controllerName(board.controller, match)}`);
    if (!changed(state.chart, room, measure, state.theme, state.language, names.join())) return;
    for (const tab of tabs) {
      const name = tab.dataset.measure;
      set(tab, { ariaPressed: `${name === measure}`, hidden: name === absent });
    }
    draw(canvas, room, MEASURES[measure], names);
  });
}
