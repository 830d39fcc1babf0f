// Downloading a board's game, and opening a replay file.

import { find, make } from "./dom.js";
import { number, t } from "./i18n.js";
import { state } from "./store.js";
import { toast } from "./toast.js";

/** The server's answer, or null after saying what went wrong. @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  try {
    const response = await fetch(`matches/${state.hello?.token}/${path}`, options);
    if (response.ok) return response;
    toast(await response.text());
  } catch {
    toast(t("connection.failed"));
  }
  return null;
}

/** @param {number} side */
export async function download(side) {
  const board = state.frame?.boards[side];
  const response = await request(`boards/${side}`);
  if (!response || !board) return;
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: `polystack-${state.match?.rules}-${state.match?.seed}-${"ab"[side]}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  if (board.edited) toast(t("downloadEdited", { n: number(board.recorded) }));
  else if (board.recorded < board.pieces) toast(t("downloadCut", { n: number(board.recorded) }));
}

/** @param {File | undefined} file */
async function open(file) {
  if (!file) return;
  toast(t("opening", { name: file.name }));
  const response = await request("replay", { method: "POST", body: file });
  if (response) toast(t("opened", { name: file.name }));
}

export function setUpReplays() {
  const picker = find("#replay-file", HTMLInputElement);
  find("#open-replay").onclick = () => picker.click();
  picker.onchange = () => {
    open(picker.files?.[0]);
    picker.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  });
}
