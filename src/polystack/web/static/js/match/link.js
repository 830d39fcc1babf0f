// The page's address holds the match's setup, so the address is the link that reproduces it.

import { changeDetector, find } from "../dom.js";
import { t } from "../language/i18n.js";
import { toast } from "../notices/toast.js";
import { keepInTab } from "../storage.js";
import { onRender } from "../store.js";

const MOST_PARAMETERS = 20;

/** Return the setup in the address. The server checks it, and fills in the rest. */
export function setupFromLink() {
  const query = new URLSearchParams(location.search);
  const given = [...query].filter(([name, value]) => value && name !== "a" && name !== "b").slice(0, MOST_PARAMETERS);
  /** @type {Record<string, unknown>} */
  const setup = Object.fromEntries(given.map(([name, value]) => [name.slice(0, 40), value.slice(0, 60)]));
  if (query.has("a") || query.has("b")) {
    setup.controllers = ["a", "b"].map((side) => query.get(side)?.slice(0, 200) ?? "manual");
  }
  return setup;
}

/** @param {Match} match @param {Frame} frame @returns {Setup} */
export function setupOf(match, frame) {
  const controllers = frame.boards.map((board) => board.controller);
  return { rules: match.rules, ...match.settings, seed: match.seed ?? undefined, controllers, speed: frame.speed };
}

/** @param {Setup} setup */
export function queryOf({ controllers = [], ...rest }) {
  const fields = Object.entries({ ...rest, a: controllers[0], b: controllers[1] });
  return new URLSearchParams(fields.filter(([, value]) => value != null).map(([name, value]) => [name, `${value}`]));
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast(t("linkCopied"));
  } catch {
    prompt(t("copyLink"), location.href); // A page from another computer may be denied the clipboard.
  }
}

export function setUpLink() {
  const changed = changeDetector();
  const button = find("#copy-link", HTMLButtonElement);
  button.onclick = copyLink;
  onRender((match, frame) => {
    if (!changed(match, frame.speed, frame.boards[0].controller, frame.boards[1]?.controller)) return;
    button.disabled = match.replay !== null || match.origin !== null;
    if (!button.disabled) history.replaceState(null, "", `?${queryOf(setupOf(match, frame))}`);
    keepInTab("link", location.search); // The stored game belongs to this address.
  });
}
