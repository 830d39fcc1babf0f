// The rules and the seed are shown in the header, and are changed in a dialog.

import { changeDetector, find, findAll, make } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { t } from "../language/i18n.js";
import { setPaused } from "../match/actions.js";
import { showRefusal, wordingOf } from "../notices/problems.js";
import { send } from "../server/connection.js";
import { onMessage } from "../server/messages.js";
import { onRender, state } from "../store.js";

const dialog = find("#settings", HTMLDialogElement);
/** The person has typed these values since the dialog opened. @type {Map<HTMLInputElement, string>} */
const typedIn = new Map();
/** This is the preset of the rule set that is chosen in the dialog. @type {Settings} */
let shownPreset = {};

/** @param {string} name */
function field(name) {
  return find(`input[name="${name}"]:is(:not([type="radio"]), :checked)`, HTMLInputElement, dialog);
}

/** Return the dialog's inputs for the rules' settings. */
function settingFields() {
  return /** @type {HTMLInputElement[]} */ (findAll('.fields input:not([name="seed"])', dialog));
}

/** @param {HTMLInputElement} input @param {Settings[string] | undefined} value */
function show(input, value) {
  if (input.type === "checkbox") input.checked = `${value}` === input.value;
  else input.value = `${value ?? ""}`;
}

/** @param {HTMLInputElement} input */
function textOf({ type, checked, value, disabled }) {
  if (disabled) return null;
  if (type === "checkbox" && !checked) return value === "bag" ? "uniform" : null;
  return value.replace(/\s/g, "").toLowerCase().slice(0, 60) || null;
}

/** What was typed shows wherever the rules allow it. Any other field of which the settings say nothing stays as it is,
 * unless it is fixed or the last rule set filled it in.
 * @param {Settings} settings @param {Settings} preset what an empty field stands for @param {Family} family */
function fill(settings, preset, family) {
  for (const input of settingFields()) {
    const isLacking = family.lacking.includes(input.name);
    input.disabled = isLacking || family.fixed.includes(input.name);
    input.parentElement?.toggleAttribute("hidden", isLacking);
    const wasPreset = input.name in shownPreset;
    const followsRules = input.disabled || wasPreset || input.name in settings;
    if (typedIn.has(input) && !input.disabled) show(input, typedIn.get(input));
    else if (followsRules) show(input, settings[input.name]);
    input.placeholder = `${preset[input.name] ?? ""}`;
  }
  shownPreset = preset;
  field("max_pieces").placeholder = family.max_pieces ? `${family.max_pieces}` : t("noLimit");
  field("preview").placeholder = `${preset.preview ?? 0}`;
  field("pps").placeholder = t("noClock");
  field("score").placeholder = "lines";
}

function open() {
  const { match, hello } = state;
  if (!match || !hello) return;
  const choices = Object.entries(hello.presets).map(([value, preset]) => {
    const checked = value === match.rules;
    const radio = make("input", { type: "radio", name: "rules", value, checked, autofocus: checked });
    radio.onchange = () => fill(checked ? match.settings : preset, preset, hello.families[value]);
    return make("label", {}, radio, make("b", {}, t(`rules.${value}`)), make("small", {}, t(`rules.${value}.more`)));
  });
  find("#rule-sets").replaceChildren(find("#rule-sets legend"), ...choices);
  typedIn.clear();
  for (const input of settingFields()) show(input, null);
  fill(match.settings, hello.presets[match.rules], hello.families[match.rules]);
  Object.assign(field("seed"), { value: match.seed ?? "", placeholder: t("freshSeed") });
  find("#settings-problem").textContent = "";
  setPaused(true);
  showDialog(dialog);
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  const rules = field("rules").value;
  const plays = (/** @type {string} */ name) =>
    state.hello?.agents.some((agent) => agent.name === name && agent.plays.includes(rules));
  const controllers = [0, 1].map((side) => {
    const name = state.frame?.boards[side]?.controller ?? "replay";
    if (name === "manual" || name === "replay") return "manual";
    return plays(name) ? name : "best";
  });
  const typed = [...settingFields(), field("seed")].map((input) => [input.name, textOf(input)]);
  send("start", {
    setup: { rules, ...Object.fromEntries(typed), controllers, speed: state.frame?.speed },
    paused: true,
  });
}

/** @param {Problem} problem */
function explainRefusal(problem) {
  if (!dialog.open) return showRefusal(problem);
  const line = find("#settings-problem");
  line.textContent = wordingOf(problem);
  line.scrollIntoView({ block: "nearest" });
}

export function setUpSettings() {
  const newMatch = changeDetector();
  const changed = changeDetector();
  find("#rules").onclick = open;
  find("form", HTMLFormElement, dialog).onsubmit = submit;
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  for (const input of settingFields()) {
    input.oninput = () => typedIn.set(input, input.type === "checkbox" && !input.checked ? "" : input.value);
  }
  find("#fresh-seed").onclick = () => {
    field("seed").value = "";
  };
  onMessage("refusal of start", explainRefusal);
  onRender((match) => {
    if (newMatch(match)) dialog.close();
    if (!changed(match, state.language)) return;
    const size = match.height ? `${match.width} × ${match.height}` : t("wide", { n: `${match.width}` });
    find("#rules-name").textContent = t(`rules.${match.rules}`);
    find("#rules-size").textContent = size;
    find("#seed").textContent = match.seed === null ? t("replay") : t("seed", { seed: match.seed });
  });
}
