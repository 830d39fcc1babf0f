// The picture of one board.

import { colours, Painter, shapeOf, sideColour } from "../canvas/paint.js";
import { changeDetector, find } from "../dom.js";
import { number, t } from "../language/i18n.js";
import { currentAdvice, sideOf, state, update } from "../store.js";
import { meterColumns } from "./attacks.js";
import { editorCursor } from "./editor.js";
import { Motion } from "./motion.js";
import { Supply, supplyColumns } from "./supply.js";

const LARGEST_CELL = 40;

export class Well {
  motion = new Motion();
  changed = changeDetector();
  room = { width: 0, height: 0 };

  /** @param {number} side @param {HTMLCanvasElement} canvas @param {HTMLElement} stage the room for the canvas */
  constructor(side, canvas, stage) {
    this.side = side;
    this.canvas = canvas;
    this.supply = new Supply(find(".supply", HTMLElement, stage));
    new ResizeObserver(([entry]) => {
      this.room = entry.contentRect;
      update();
    }).observe(stage);
  }

  /** Size the canvas to a whole number of device pixels a cell, and return that number. @param {Match} match */
  fit(match) {
    const { width, rows } = match;
    const { canvas, room } = this;
    const fitting = Math.min(
      room.width / (width + supplyColumns(match) + meterColumns(match)),
      room.height / rows,
      LARGEST_CELL,
    );
    const size = Math.max(2, Math.floor(fitting * devicePixelRatio));
    if (canvas.width !== size * width || canvas.height !== size * rows) {
      Object.assign(canvas, { width: size * width, height: size * rows });
    }
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    return size;
  }

  /** @param {Match} match @param {Frame} frame @param {Board} board */
  draw(match, frame, board) {
    const { motion, side } = this;
    const draft = state.draft?.board === side ? state.draft : null;
    const advised = state.focus === side ? currentAdvice()?.candidates?.[state.candidate] : undefined;
    const position = JSON.stringify([board.version, board.status, board.falling, board.landing, editorCursor()]);
    const looks = [this.room, state.theme, state.language, frame.paused, frame.beat];
    if (!this.changed(match, position, draft, advised, ...looks) && !motion.busy) return;
    motion.follow(match, frame, board);
    const painter = new Painter(this.canvas, this.fit(match), draft?.first ?? motion.bottom);
    this.supply.draw(match, board, painter.size, this.room.height);
    painter.background();
    if (match.height && match.height < match.rows) drawSpawnRows(painter, match.height);
    painter.pen.globalAlpha = board.end === "overflow" && !draft ? 0.45 : 1;
    painter.stack(draft ?? board);
    painter.pen.globalAlpha = 1;
    if (match.height === null) drawAreaBound(painter, board);
    if (!draft?.problem) this.drawPiece(painter, match, board, advised);
    this.drawFlash(painter, match);
    if (draft) drawCursor(painter);
    if (motion.busy) update();
  }

  /** @param {Painter} painter @param {Match} match @param {Board} board @param {Candidate} [advised] */
  drawPiece(painter, match, { falling, landing, controller }, advised) {
    if (!falling) return;
    const { piece } = falling;
    const manual = controller === "manual";
    // An agent that races keeps its plan from its opponent.
    const racing = !state.frame?.paused && state.frame?.beat === null;
    if (landing && (manual || !racing)) painter.shadow(piece, shapeOf(match, piece, landing), landing);
    if (advised) {
      const shape = shapeOf(match, advised.piece, advised);
      painter.outline(shape, advised, colours.text, 0.14);
      const x = (advised.column - 0.5 + shape.pivot[0]) * painter.size;
      const y = painter.top(advised.row + shape.pivot[1] - 0.5);
      painter.label(`${advised.rank}`, x, y, colours.text, 1.1);
    }
    const spot = manual || !landing ? falling : this.motion.flying(falling, landing);
    painter.piece(piece, shapeOf(match, piece, spot), spot);
    if (match.keys === "farady") painter.pivot(shapeOf(match, piece, spot), spot);
  }

  /** @param {Painter} painter @param {Match} match */
  drawFlash(painter, match) {
    const flash = this.motion.flash();
    if (!flash || !match.shapes[flash.move.piece]) return;
    const { move, strength } = flash;
    const { pen, size, width } = painter;
    const colour = sideColour(sideOf(this.side));
    pen.globalAlpha = 0.6 * strength ** 3;
    pen.fillStyle = "#fff";
    if (!move.cleared.length) {
      for (const [x, y] of shapeOf(match, move.piece, move).cells) {
        pen.fillRect((move.column - 1 + x) * size, painter.top(move.row + y), size, size);
      }
    } else {
      pen.globalAlpha = 0.85 * strength;
      pen.fillStyle = colour;
      for (const row of move.cleared) pen.fillRect(0, painter.top(row - (1 - strength) / 2), width, size * strength);
      pen.globalAlpha = Math.min(1, 2 * strength);
      const y = painter.top(Math.max(...move.cleared) + 3 - 2 * strength);
      if (match.score !== "attack") painter.label(`+${move.cleared.length}`, width / 2, y, colour, 2.2);
    }
    pen.globalAlpha = 1;
  }
}

/** Shade the rows above the visible ones. @param {Painter} painter @param {number} visibleRows */
function drawSpawnRows(painter, visibleRows) {
  const { pen, width } = painter;
  const y = painter.top(visibleRows - 1);
  pen.fillStyle = colours.card;
  pen.fillRect(0, 0, width, y);
  pen.fillStyle = colours.line;
  pen.fillRect(0, y, width, devicePixelRatio);
}

/** Mark the height that the tower would have with no gap at all. @param {Painter} painter @param {Board} board */
function drawAreaBound(painter, { height, excess }) {
  if (!height) return;
  const { pen, width } = painter;
  const y = painter.top(height - excess - 1);
  const margin = 10 * devicePixelRatio;
  const text = `${t("areaBound")} ${number(Math.round(10 * (height - excess)) / 10)}`;
  pen.fillStyle = colours.well;
  pen.fillRect(0, y - 2 * devicePixelRatio, width, 4 * devicePixelRatio);
  pen.fillStyle = colours.text;
  for (let x = 0; x < width; x += margin) pen.fillRect(x, y - devicePixelRatio, 0.6 * margin, 2 * devicePixelRatio);
  const legend = `${y > painter.height ? "↓" : "- -"} ${text}`;
  // The legend stands up in the air, where it hides no cell.
  painter.label(legend, width / 2, 3.5 * painter.size, colours.muted);
}

/** @param {Painter} painter */
function drawCursor(painter) {
  const cursor = editorCursor();
  if (!cursor) return;
  const spot = { column: cursor.x + 1, row: cursor.row, degrees: 0 };
  painter.outline({ cells: [[0, 0]], pivot: [0, 0] }, spot, colours.text);
}
