// Downloading a board's game, and opening a replay file.

import { find, saveFile } from "../dom.js";
import { isEntryFile, openEntryFile } from "../entry/dialog.js";
import { number, t } from "../language/i18n.js";
import { setPaused } from "../match/actions.js";
import { dismissProblem, showProblem, showRefusal, wordingOf } from "../notices/problems.js";
import { hideToast, toast } from "../notices/toast.js";
import { getFile, sendFile } from "../server/connection.js";
import { state } from "../store.js";

/** @param {number} side */
export async function downloadReplay(side) {
  const board = state.frame?.boards[side];
  const file = await getFile(`boards/${side}`);
  if (!(file instanceof Blob)) return showRefusal(file);
  if (!board) return;
  saveFile(file, `polystack-${state.match?.rules}-${state.match?.seed ?? "replay"}-${"ab"[side]}.json`);
  if (board.edited) toast(t("downloadEdited", { n: number(board.recorded) }));
  else if (board.recorded < board.pieces) toast(t("downloadCut", { n: number(board.recorded) }));
}

/** @param {File | undefined} file @param {boolean} toCompare */
async function open(file, toCompare) {
  if (!file) return;
  const { name } = file;
  setPaused(true);
  dismissProblem();
  toast(t("opening", { name }));
  const problem = await sendFile(toCompare ? "comparison" : "replay", file);
  if (!problem) return toast(t("opened", { name }));
  hideToast();
  const heading = () => (problem.code ? t("cannotOpen", { name }) : t("notAReplay", { name }));
  const detail = () => (problem.code ? wordingOf(problem) : t("notAReplayDetail"));
  showProblem(heading, detail);
}

export function setUpReplayFiles() {
  const picker = find("#replay-file", HTMLInputElement);
  let toCompare = false;
  const pick = (/** @type {boolean} */ second) => {
    toCompare = second;
    setPaused(true);
    picker.click();
  };
  find("#open-replay").onclick = () => pick(false);
  find("#compare").onclick = () => pick(true);
  picker.onchange = () => {
    open(picker.files?.[0], toCompare);
    picker.value = "";
    toCompare = false;
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (file && isEntryFile(file)) openEntryFile(file);
    else open(file, false);
  });
}
