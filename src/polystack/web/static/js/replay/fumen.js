// Copying a board's game or position as a fumen, and opening one.

import { find, findAll } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { t } from "../language/i18n.js";
import { setPaused } from "../match/actions.js";
import { wordingOf } from "../notices/problems.js";
import { getFile, sendFile } from "../server/connection.js";
import { state } from "../store.js";

const dialog = find("#fumen", HTMLDialogElement);
const text = find("textarea", HTMLTextAreaElement, dialog);
const page = find("input", HTMLInputElement, dialog);
const status = find("#fumen-status");

/** Put the focused board's game or position into the box, and on the clipboard. @param {string} what */
async function copy(what) {
  const file = await getFile(`fumen/${state.focus}/${what}`);
  if (!(file instanceof Blob)) {
    status.textContent = wordingOf(file);
    return;
  }
  text.value = await file.text();
  text.select();
  status.textContent = "";
  // A page from another computer may be denied the clipboard. The text is selected, for Ctrl+C.
  await navigator.clipboard?.writeText(text.value).then(
    () => (status.textContent = t("fumen.copied")),
    () => {},
  );
}

/** @param {SubmitEvent} event */
async function open(event) {
  event.preventDefault();
  const fromPage = page.value.trim() && `#${page.value.trim()}`;
  const problem = await sendFile("fumen", new File([text.value.trim(), fromPage], "fumen"));
  if (problem) status.textContent = wordingOf(problem);
  else dialog.close();
}

export function setUpFumen() {
  find("#open-fumen").onclick = () => {
    setPaused(true);
    status.textContent = "";
    find("#fumen-board").textContent = t("fumen.out", { side: "AB"[state.focus] });
    showDialog(dialog);
  };
  for (const button of findAll("[data-copy]", dialog)) button.onclick = () => copy(button.dataset.copy ?? "");
  find("form", HTMLFormElement, dialog).onsubmit = open;
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
}
