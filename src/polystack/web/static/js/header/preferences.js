// The language and the theme are the browser's own until the person chooses. A course's page has the course's language.

import { readColours } from "../canvas/paint.js";
import { find } from "../dom.js";
import { translatePage } from "../language/i18n.js";
import { recall, remember } from "../storage.js";
import { state, update } from "../store.js";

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
  const courses = document.querySelector("meta[name=polystack-language]")?.getAttribute("content");
  setLanguage((recall("language") ?? courses ?? navigator.language).startsWith("hu") ? "hu" : "en");
  find("#theme").onclick = () => {
    setTheme(state.theme === "dark" ? "light" : "dark");
    remember("theme", state.theme);
  };
  find("#language").onclick = () => {
    setLanguage(state.language === "hu" ? "en" : "hu");
    remember("language", state.language);
  };
}
