// The language and the theme: the browser's own, until the person chooses.

import { find } from "./dom.js";
import { translatePage } from "./i18n.js";
import { readColours } from "./paint.js";
import { state, update } from "./store.js";

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null; // storage is switched off
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // The choice then lasts until the page is closed.
  }
  return value;
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  readColours();
  update({ theme });
}

/** @param {string} language */
function setLanguage(language) {
  document.documentElement.lang = language;
  update({ language });
  translatePage();
}

export function setUpPreferences() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => setTheme(recall("theme") ?? (dark.matches ? "dark" : "light"));
  dark.addEventListener("change", followSystem);
  followSystem();
  setLanguage((recall("language") ?? navigator.language).startsWith("hu") ? "hu" : "en");
  find("#theme").onclick = () => setTheme(remember("theme", state.theme === "dark" ? "light" : "dark"));
  find("#language").onclick = () => setLanguage(remember("language", state.language === "hu" ? "en" : "hu"));
}
