// The drawing in the position editor. It is drawn here at once, and the server then says whether it is a position.

import { handlers, send } from "./connection.js";
import { state, update } from "./store.js";

/** @typedef {{x: number, row: number}} Place */

/** Drawings that the server refused, by match and board. They wait for the editor to open again.
 * @type {WeakMap<Match, Draft[]>} */
const refused = new WeakMap();
let unanswered = 0;

/** @param {number} side @param {Match} match @param {Board} board @returns {Draft} */
function draftOf(side, match, { cells, first, bottom, piece, version }) {
  const rows = Array.from({ length: match.rows }, (_, y) => cells[bottom - first + y] ?? ".".repeat(match.width));
  return { board: side, first: bottom, cells: rows, piece, version, unsent: false, problem: null };
}

/** @param {number} side */
export function openDraft(side) {
  const { match, frame } = state;
  if (!match || !frame) return;
  unanswered = 0;
  update({ draft: refused.get(match)?.[side] ?? draftOf(side, match, frame.boards[side]) });
  delete refused.get(match)?.[side];
}

/** Returns whether there was a drawing to keep. */
export function closeDraft() {
  const { draft, match } = state;
  update({ draft: null });
  if (!draft?.problem || !match) return false;
  refused.set(match, Object.assign(refused.get(match) ?? [], { [draft.board]: draft }));
  return true;
}

/** Show the board as it is, if something else has changed it: a step, say. @param {Match} match @param {Frame} frame */
export function followBoard(match, { boards }) {
  const { draft } = state;
  if (!draft || draft.problem || draft.unsent || unanswered || draft.version === boards[draft.board].version) return;
  update({ draft: draftOf(draft.board, match, boards[draft.board]) });
}

/** @param {Partial<Draft>} changes */
function change(changes) {
  if (state.draft) update({ draft: { ...state.draft, ...changes } });
}

export function discardDrawing() {
  change({ problem: null, version: -1 });
}

/** @param {Place} place */
export function markAt({ x, row }) {
  return state.draft?.cells[row - state.draft.first]?.[x];
}

/** @param {Place} place @param {string} mark */
export function paint(place, mark) {
  const { draft } = state;
  const old = markAt(place);
  if (!draft || old === undefined || (old === ".") === (mark === ".")) return;
  const y = place.row - draft.first;
  const row = draft.cells[y].slice(0, place.x) + mark + draft.cells[y].slice(place.x + 1);
  change({ cells: draft.cells.with(y, row), unsent: true });
}

/** A pointer that moves fast skips cells. @param {Place} from @param {Place} to @param {string} mark */
export function paintLine(from, to, mark) {
  const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.row - from.row), 1);
  for (let step = 1; step <= steps; step++) {
    const x = Math.round(from.x + ((to.x - from.x) * step) / steps);
    const row = Math.round(from.row + ((to.row - from.row) * step) / steps);
    paint({ x, row }, mark);
  }
}

/** @param {string | null} [piece] the one to place; by default the present one */
export function submit(piece = state.draft?.piece) {
  if (!state.draft) return;
  const { board, first, cells } = state.draft;
  change({ piece, unsent: false, problem: null });
  unanswered++;
  send("edit", { board, first, cells, piece });
}

/** All of it, also the part of a tower that is out of view. */
export function clearBoard() {
  change({ first: 0, cells: state.draft?.cells.map((row) => ".".repeat(row.length)) });
  submit();
}

export function setUpDraft() {
  const answered = (/** @type {Partial<Draft>} */ changes) => {
    unanswered = Math.max(0, unanswered - 1);
    if (!unanswered) change(changes);
  };
  handlers.edited = ({ version }) => answered({ version });
  handlers["refusal of edit"] = (problem) => answered({ problem });
}
