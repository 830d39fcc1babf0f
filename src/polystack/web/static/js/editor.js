// Setting up a position by hand. The draft is drawn here, and the server says whether it is a position.

import { setPaused } from "./actions.js";
import { refusalHandlers, send } from "./connection.js";
import { changeDetector, find, findAll, make, set } from "./dom.js";
import { t } from "./i18n.js";
import { Painter } from "./paint.js";
import { focusedBoard, onRender, state, update } from "./store.js";
import { toast } from "./toast.js";

/** @typedef {{x: number, row: number}} Place */

/** @type {Record<string, number[]>} */
const CURSOR_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {Place | null} */
let cursor = null;

/** The cell that the arrow keys have chosen. */
export function editorCursor() {
  return cursor;
}

export function toggleEditor() {
  const board = focusedBoard();
  const { match, focus } = state;
  cursor = null;
  if (state.draft || !board || !match || match.replay) return update({ draft: null });
  const cells = Array.from(
    { length: match.rows },
    (_, y) => board.cells[board.bottom - board.first + y] ?? ".".repeat(match.width),
  );
  setPaused(true);
  update({ draft: { board: focus, first: board.bottom, bottom: board.bottom, cells, problem: "" } });
  findAll(".well canvas")[focus].focus({ preventScroll: true });
  toast(t("editHelp"));
}

/** @param {string | null} [piece] */
function submit(piece = focusedBoard()?.piece) {
  if (!state.draft) return;
  const { board, first, cells } = state.draft;
  update({ draft: { ...state.draft, problem: "" } });
  send("edit", { board, first, cells, piece });
}

/** @param {Place} place */
function markAt({ x, row }) {
  return state.draft?.cells[row - state.draft.first]?.[x];
}

/** @param {Place} place @param {string} mark */
function paint(place, mark) {
  const { draft } = state;
  if (!draft || markAt(place) === undefined) return;
  const change = (/** @type {string} */ row) => row.slice(0, place.x) + mark + row.slice(place.x + 1);
  update({
    draft: { ...draft, cells: draft.cells.map((row, y) => (draft.first + y === place.row ? change(row) : row)) },
  });
}

/** @param {KeyboardEvent} event */
function keyDown(event) {
  if (!state.draft) return;
  const move = CURSOR_KEYS[event.key];
  const from = cursor ?? { x: 0, row: state.draft.first };
  if (move) {
    const to = cursor ? { x: from.x + move[0], row: from.row + move[1] } : from;
    if (markAt(to) !== undefined) cursor = to;
    update();
  } else if (event.key === " ") {
    cursor = from;
    paint(from, markAt(from) === "." ? "#" : ".");
    submit();
  } else if (event.key === "Escape") toggleEditor();
  else return;
  event.preventDefault();
}

/** @param {HTMLCanvasElement} canvas @param {number} side */
export function attachEditor(canvas, side) {
  let brush = "";
  const placeOf = (/** @type {PointerEvent} */ { offsetX, offsetY }) => {
    const size = canvas.clientWidth / (state.match?.width ?? 1);
    const row = (state.draft?.first ?? 0) + Math.floor((canvas.clientHeight - offsetY) / size);
    return { x: Math.floor(offsetX / size), row };
  };
  canvas.onpointerdown = (event) => {
    if (state.draft?.board !== side) return;
    canvas.setPointerCapture(event.pointerId);
    brush = markAt(placeOf(event)) === "." ? "#" : ".";
    paint(placeOf(event), brush);
  };
  canvas.onpointermove = (event) => {
    if (brush) paint(placeOf(event), brush);
  };
  canvas.onlostpointercapture = () => {
    if (brush) submit();
    brush = "";
  };
  canvas.onkeydown = keyDown;
}

/** @param {string} piece @param {Shape} shape */
function pieceButton(piece, shape) {
  const [width, height] = [0, 1].map((axis) => 1 + Math.max(...shape.cells.map((cell) => cell[axis])));
  const canvas = make("canvas", { width: 14 * width, height: 14 * height });
  canvas.style.width = `${(7 * width * 4) / Math.max(4, height + 1)}px`;
  new Painter(canvas, 14).piece(piece, shape, { column: 1, row: 0, degrees: 0 });
  const title = t("pieceToPlace", { piece });
  return make(
    "button",
    { type: "button", value: piece, title, ariaLabel: title, onclick: () => submit(piece) },
    canvas,
  );
}

export function setUpEditor() {
  const changed = changeDetector();
  find("#edit").onclick = toggleEditor;
  find("#editor-clear").onclick = () => {
    const { draft } = state;
    if (draft) update({ draft: { ...draft, cells: draft.cells.map((row) => ".".repeat(row.length)) } });
    submit();
  };
  refusalHandlers.edit = (text) => {
    if (state.draft) update({ draft: { ...state.draft, problem: t("notAPosition", { text }) } });
  };
  onRender((match) => {
    if (changed(match, state.language, state.theme)) {
      const buttons = Object.entries(match.shapes).map(([piece, shapes]) => pieceButton(piece, shapes[0]));
      find("#editor-pieces").replaceChildren(...buttons);
    }
    set(find("#edit"), { ariaPressed: `${state.draft !== null}`, hidden: match.replay !== null });
    set(find("#editor"), { hidden: !state.draft });
    for (const button of state.draft ? findAll("#editor-pieces button") : []) {
      set(button, { ariaPressed: `${button.getAttribute("value") === focusedBoard()?.piece}` });
    }
  });
}
