// What the buttons and the keys do.

import { t } from "../language/i18n.js";
import { toast } from "../notices/toast.js";
import { send } from "../server/connection.js";
import { personsSide, state, update } from "../store.js";
import { closeDraft } from "./draft.js";
import { setupOf } from "./link.js";

/** A drawing that is no position must not be passed over for the one behind it. */
function isHeldByDrawing() {
  if (state.draft?.problem) toast(t("mendDrawing"));
  return Boolean(state.draft?.problem);
}

/** @param {boolean} paused */
export function setPaused(paused) {
  if (!paused) {
    if (isHeldByDrawing()) return;
    closeDraft();
  }
  send("pause", { paused });
}

export function allOver() {
  return state.frame?.boards.every((board) => board.status === "over") ?? false;
}

/** Return whether the clock runs, or is being counted down to. @param {Frame | null} frame */
export function isRunning(frame) {
  return frame !== null && (!frame.paused || frame.countdown !== null);
}

/** The main button starts, pauses, resumes, or plays again. */
export function playOrPause() {
  if (!allOver()) return setPaused(isRunning(state.frame));
  if (isHeldByDrawing()) return;
  if (!state.match?.replay && !state.match?.origin) return newGame();
  restart();
  setPaused(false);
}

export function step() {
  if (!isHeldByDrawing()) send("step");
}

/** Begin a game like this one, but for the changes. @param {Setup} changes */
function start(changes) {
  const { match, frame } = state;
  if (!match || !frame) return;
  send("start", { setup: { ...setupOf(match, frame), ...changes }, paused: !isRunning(frame) && !allOver() });
}

export function restart() {
  const { match, frame } = state;
  if (!match || !frame) return;
  if (match.replay) {
    send("seek", { move: 0 });
  } else if (match.origin) {
    const { controllers, speed } = setupOf(match, frame);
    send("play_on", { board: match.origin.board, controllers, speed });
  } else {
    start({});
  }
}

/** Play on from where the replay stands, with the person on one board and the reviewer on the other. */
export function playOn() {
  if (!state.match?.replay || state.match.has_opponent) return;
  send("play_on", { board: state.focus, controllers: ["manual", state.adviser], speed: "you" });
  scrollTo(0, 0);
}

export function newGame() {
  if (!state.match?.replay) start({ seed: undefined });
}

/** @param {number} board @param {string} agent */
export function control(board, agent) {
  if (!state.match?.replay) send("control", { board, agent });
}

/** A fight's clock may give a speed that is not on the slider. Its place is then halfway between its neighbours'.
 * @param {string} speed @param {string[]} speeds */
export function placeOfSpeed(speed, speeds) {
  return speeds.includes(speed) ? speeds.indexOf(speed) : speeds.findIndex((each) => +each > +speed) - 0.5;
}

/** @param {number} by */
export function changeSpeed(by) {
  const speeds = state.hello?.speeds ?? [];
  const place = placeOfSpeed(state.frame?.speed ?? "", speeds);
  const speed = speeds[(by > 0 ? Math.floor(place) : Math.ceil(place)) + by];
  if (speed) send("speed", { speed });
}

/** @param {number} focus */
export function focusBoard(focus) {
  if (focus === state.focus || !state.frame?.boards[focus]) return;
  closeDraft();
  update({ focus });
}

export function toggleHints() {
  update({ hints: !state.hints });
}

export function holdPiece() {
  if (state.match?.settings.hold) press("hold");
}

/** Return which keys steer a piece. A replay keeps the usual ones. */
export function layoutOfKeys() {
  return state.match && !state.match.replay ? state.match.keys : "farady";
}

/** A game key moves the person's piece, starts a match that is waiting, or scrubs a replay. @param {Key} key */
export function press(key) {
  const { frame, match, focus } = state;
  if (!frame) return;
  if (match?.replay) {
    if (key === "left" || key === "right") send("seek", { by: key === "left" ? -1 : 1 });
    else if (key === "rotate" || key === "drop") playOrPause();
  } else if (frame.paused && (key === "drop" || (!frame.started && !state.draft))) {
    setPaused(false);
  } else {
    send("key", { board: personsSide() ?? focus, key }); // The server decides whether the key applies.
  }
}
