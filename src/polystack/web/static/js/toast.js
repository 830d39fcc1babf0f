// A passing notice.

import { find, set } from "./dom.js";

let timer = 0;

/** @param {string} text */
export function toast(text) {
  const element = find("#toast");
  set(element, { hidden: false, textContent: text.charAt(0).toUpperCase() + text.slice(1) });
  clearTimeout(timer);
  timer = setTimeout(() => set(element, { hidden: true }), 2500 + 50 * text.length);
}
