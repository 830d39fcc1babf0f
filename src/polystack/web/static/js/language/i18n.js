// Words and numbers in the reader's language.

import { findAll } from "../dom.js";
import { state } from "../store.js";
import { en } from "./en.js";
import { hu } from "./hu.js";

/** Return the text for a key, if there is one. @param {string} key @returns {string | undefined} */
export function lookUp(key) {
  const words = /** @type {Record<string, string>} */ (state.language === "hu" ? hu : en);
  return Object.hasOwn(words, key) ? words[key] : undefined;
}

/** Return the text for a key, with each {name} filled in. @param {string} key @param {Record<string, string>} [values] */
export function t(key, values = {}) {
  return (lookUp(key) ?? key).replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "");
}

/** Return the judge's words, which come with their translations. @param {string} english @param {Translations} translations */
export function judgesWords(english, translations) {
  return translations[english]?.[state.language] ?? english;
}

/** @param {ParentNode} [root] */
export function translatePage(root = document) {
  for (const element of findAll("[data-text], [data-title], [data-label]", root)) {
    const { text, title, label } = element.dataset;
    if (text) element.textContent = t(text);
    if (title) element.title = t(title);
    if (label) {
      element.ariaLabel = t(label);
      element.title = t(label);
    }
  }
}

/** @type {Record<string, Intl.NumberFormatOptions>} */
const STYLES = {
  plain: { maximumFractionDigits: 2 },
  short: { notation: "compact", maximumSignificantDigits: 3 },
  power: { notation: "scientific", maximumSignificantDigits: 2 },
};
/** @type {Record<string, Intl.NumberFormat>} */
const formats = {};

/** @param {number | bigint} value @param {"plain" | "short" | "power" | number} [style] or significant digits */
export function number(value, style = "plain") {
  const key = `${state.language} ${style}`;
  formats[key] ??= new Intl.NumberFormat(
    state.language,
    typeof style === "number" ? { maximumSignificantDigits: style } : STYLES[style],
  );
  return formats[key].format(value).replace("-", "−");
}

/** Write a number as in 3.2e−17. @param {number} value @param {number} digits */
export function scientific(value, digits) {
  const [mantissa, exponent] = value
    .toExponential(digits - 1)
    .split("e")
    .map(Number);
  return exponent ? `${number(mantissa, digits)}e${number(exponent)}` : number(mantissa, digits);
}

/** A level goes by a name such as "level:easy". @param {string[]} players */
export function playerNames(players) {
  const isWord = (/** @type {string} */ name) => name === "manual" || name.startsWith("level:");
  return players.map((name) => (isWord(name) && lookUp(name.replace(":", "."))) || name).join(", ");
}

/** Return the name of a board's controller. @param {string} controller @param {Match} match @param {number} side */
export function controllerName(controller, { replay }, side) {
  if (!replay) return playerNames([controller]);
  return playerNames(replay.agents[side].split(", ")) || t("replay");
}
