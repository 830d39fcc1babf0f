// A review's chart: a bar for each move's loss, or for the greatest in each stretch of a long game.

import { send } from "./connection.js";
import { changeDetector, find } from "./dom.js";
import { number, t } from "./i18n.js";
import { colours } from "./paint.js";
import { MARGIN, Plot } from "./plot.js";
import { currentReview, focusedBoard, onRender, state } from "./store.js";

const REACH = 6; // pixels from a click within which the tallest bar is taken

/** @param {Plot} plot @param {Findings} findings @param {number} move the one about to be made */
function draw(plot, { bars, blunders, first, moves, unit }, move) {
  const scale = unit === "risk" ? Math.log10(2) : 1; // from doublings to powers of ten, which make round labels
  const timesLabel = (/** @type {number} */ power) => `×${number(10 ** power, power < 15 ? "short" : "power")}`;
  const most = scale * Math.max(1, ...bars.map(([, loss]) => loss));
  plot.drawAxes([first - 1, first + moves], most, t("moveAxis"), unit === "risk" ? timesLabel : undefined);
  const { pen } = plot;
  const width = Math.min(12, Math.max(1.5, (0.8 * (plot.xOf(first + moves) - MARGIN.left)) / bars.length));
  for (const [colour, shown] of /** @type {const} */ ([
    [colours.stone, bars],
    [colours.danger, blunders],
  ])) {
    pen.fillStyle = colour;
    for (const [at, loss] of shown) {
      const top = plot.yOf(scale * loss);
      pen.fillRect(plot.xOf(at) - width / 2, top, width, plot.yOf(0) - top);
    }
  }
  Object.assign(pen, { fillStyle: colours.muted, textAlign: "left" });
  pen.fillText(t(`unit.${unit}`), MARGIN.left, 6);
  if (move < first) return;
  const [x, y] = [plot.xOf(move), plot.yOf(0)];
  pen.fillStyle = colours.text;
  pen.fill(new Path2D(`M${x} ${y} l5 7 h-10 z`));
  pen.globalAlpha = 0.25;
  pen.fillRect(x - 0.5, MARGIN.top, 1, y - MARGIN.top);
  pen.globalAlpha = 1;
}

export function setUpLossChart() {
  const canvas = find("#losses", HTMLCanvasElement);
  const plot = new Plot(canvas);
  const changed = changeDetector();
  canvas.onclick = ({ offsetX }) => {
    const bars = currentReview()?.findings?.bars ?? [];
    const distance = (/** @type {number[]} */ [move]) => Math.max(REACH, Math.abs(plot.xOf(move) - offsetX));
    const [nearest] = bars.toSorted((a, b) => distance(a) - distance(b) || b[1] - a[1]);
    if (nearest) send("seek", { move: nearest[0] - 1 });
  };
  onRender(() => {
    const [findings, recorded] = [currentReview()?.findings, focusedBoard()?.recorded ?? 0];
    if (!changed(findings, findings && recorded, plot.room, state.theme, state.language)) return;
    plot.clear();
    if (findings) draw(plot, findings, recorded + 1);
  });
}
