// Downloading a board's game, and opening a replay file.

import { setPaused } from "./actions.js";
import { find, make } from "./dom.js";
import { number, t } from "./i18n.js";
import { dismissProblem, showProblem, wordingOf } from "./problems.js";
import { state } from "./store.js";
import { hideToast, toast } from "./toast.js";

/** The server's answer, or what went wrong.
 * @param {string} path @param {RequestInit} [options] @returns {Promise<Response | Problem>} */
async function request(path, options) {
  try {
    const response = await fetch(`matches/${state.hello?.token}/${path}`, options);
    return response.ok ? response : JSON.parse(response.headers.get("Polystack-Error") ?? "");
  } catch {
    return { code: "not_sent", values: {}, text: "" };
  }
}

/** @param {number} side */
export async function download(side) {
  const board = state.frame?.boards[side];
  const response = await request(`boards/${side}`);
  if (!(response instanceof Response)) return showProblem(() => wordingOf(response));
  if (!board) return;
  const href = URL.createObjectURL(await response.blob());
  make("a", {
    href,
    download: `polystack-${state.match?.rules}-${state.match?.seed ?? "replay"}-${"ab"[side]}.json`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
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
  const answer = await request(toCompare ? "replay?compare" : "replay", { method: "POST", body: file });
  if (answer instanceof Response) return toast(t("opened", { name }));
  hideToast();
  if (answer.code)
    showProblem(
      () => t("cannotOpen", { name }),
      () => wordingOf(answer),
    );
  else
    showProblem(
      () => t("notAReplay", { name }),
      () => t("notAReplayDetail"),
    );
}

export function setUpReplays() {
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
    open(event.dataTransfer?.files[0], false);
  });
}
