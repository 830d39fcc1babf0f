// The dialog in which a pupil tries a bot: as a program that runs here, or as the answers that it gave at home.

import { find, findAll, make, saveFile, set } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { playerNames, t } from "../language/i18n.js";
import { focusBoard, setPaused } from "../match/actions.js";
import { queryOf, setupOf } from "../match/link.js";
import { wordingOf } from "../notices/problems.js";
import { getFile, send } from "../server/connection.js";
import { recall, remember } from "../storage.js";
import { state } from "../store.js";
import { entry } from "./runs.js";

/** The session's name for the pupil's bot. */
export const MY_BOT = "my-bot";

const CONTEST = "tower";
/** The session judges a bot for at most so many pieces. */
const MOST_PIECES = 10000;
/** The largest file, in bytes. */
const LARGEST = 4 << 20;
const LOOKS_LIKE_JAVASCRIPT = /\brequire\(|\bconsole\.log\(|\bprocess\.std|from ["'](node:)?readline/;
/** @type {Record<string, Program["language"]>} */
const LANGUAGES = { py: "python", pyw: "python", js: "javascript", mjs: "javascript", cjs: "javascript" };

const dialog = find("#entry", HTMLDialogElement);
const source = find("textarea", HTMLTextAreaElement, dialog);
const language = find("[name=language]", HTMLSelectElement, dialog);
const opponent = find("[name=opponent]", HTMLSelectElement, dialog);
const ruleSet = find("[name=rule_set]", HTMLSelectElement, dialog);
const width = find("[name=width]", HTMLInputElement, dialog);
const seed = find("[name=seed]", HTMLInputElement, dialog);

/** @param {string} text */
function complain(text) {
  find("#entry-problem").textContent = text;
}

/** @param {string} way */
function showWay(way) {
  for (const tab of findAll("[data-way]", dialog)) tab.ariaPressed = `${tab.dataset.way === way}`;
  for (const part of findAll("[data-for]", dialog)) set(part, { hidden: part.dataset.for !== way });
  complain("");
}

/** Return the setup for a rule set. That of the present match counts, if a bot can be tried under it.
 * @param {string} rules */
function setupFor(rules) {
  const { match, frame, hello } = state;
  const isPresent = match?.rules === rules && frame && !match.settings.hold;
  const limit = (isPresent ? match.settings.max_pieces : hello?.families[rules].max_pieces) ?? MOST_PIECES;
  return { ...(isPresent ? setupOf(match, frame) : { rules }), max_pieces: Math.min(Number(limit), MOST_PIECES) };
}

/** @param {Setup} setup @param {string} speed */
function race(setup, speed) {
  const plays = state.hello?.agents.find(({ name }) => name === opponent.value)?.plays.includes(setup.rules ?? "");
  const other = plays || opponent.value === "manual" ? opponent.value : "best";
  focusBoard(0);
  send("start", { setup: { ...setup, controllers: [MY_BOT, other], speed }, paused: false });
  dialog.close();
}

function takeProgram() {
  const program = /** @type {Program} */ ({ language: language.value, source: source.value });
  entry.program = source.value.trim() ? program : null;
}

function keepProgram() {
  takeProgram();
  remember("entry.source", source.value);
  remember("entry.language", language.value);
}

function runProgram() {
  if (!entry.program) return complain(t("entry.empty"));
  entry.answers = null;
  race(setupFor(ruleSet.value), opponent.value === "manual" ? "you" : "30");
}

/** Return the judge's lines for the width and the seed that are typed in, with their setup. */
async function chosenInput() {
  const setup = { ...setupFor(CONTEST), width: width.value.trim(), seed: seed.value.trim(), controllers: undefined };
  if (!/^\d+ \d+$/.test(`${setup.width} ${setup.seed}`)) return complain(t("entry.needsNumbers"));
  const file = await getFile(`input/${queryOf(setup)}`);
  if (!(file instanceof Blob)) return complain(wordingOf(file));
  complain("");
  remember("entry.width", setup.width);
  remember("entry.seed", setup.seed);
  return { setup, file };
}

async function saveInput() {
  const input = await chosenInput();
  if (input) saveFile(input.file, "input.txt");
}

/** A byte order mark decides the encoding, which matters because PowerShell writes UTF-16.
 * @param {File} file @returns {Promise<string>} */
function textOf(file) {
  const reader = new FileReader();
  reader.readAsText(file);
  return new Promise((resolve) => reader.addEventListener("loadend", () => resolve(`${reader.result ?? ""}`)));
}

/** Take a program or its answers, whichever the file's name says that it is. @param {File | undefined} file */
export async function openEntryFile(file) {
  if (!file) return;
  if (!dialog.open) openDialog();
  const written = languageOf(file);
  showWay(written ? "program" : "answers");
  if (file.size > LARGEST) return complain(t("entry.tooLarge", { name: file.name }));
  const text = await textOf(file);
  if (written) {
    language.value = written;
    source.value = text;
    return keepProgram();
  }
  if (/\.(c|cc|cpp|cs|java|pas|zip|exe)$/i.test(file.name)) return complain(t("entry.runAtHome", { name: file.name }));
  const input = await chosenInput();
  if (!input) return;
  entry.answers = { input: await input.file.text(), replies: text.split(/[\r\n]/).filter((line) => line.trim()) };
  race(input.setup, "30");
}

/** @param {File} file */
function languageOf(file) {
  return LANGUAGES[
    file.name
      .toLowerCase()
      .replace(/\.txt$/, "")
      .split(".")
      .pop() ?? ""
  ];
}

/** Return whether a file that was dropped on the page belongs to this dialog. @param {File} file */
export function isEntryFile(file) {
  return dialog.open || Boolean(languageOf(file)) || /\.(txt|out)$/i.test(file.name.replace(/\.json\.txt$/i, ""));
}

/** @param {HTMLSelectElement} menu @param {[value: string, label: string][]} choices @param {string} usual */
function fillMenu(menu, choices, usual) {
  const chosen = choices.some(([value]) => value === menu.value) ? menu.value : usual;
  menu.replaceChildren(
    ...choices.map(([value, label]) => make("option", { value, selected: value === chosen }, label)),
  );
}

function offerOpponents() {
  const agents = state.hello?.agents.filter(({ name, plays }) => name !== MY_BOT && plays.includes(ruleSet.value));
  const names = [...(agents ?? []).map(({ name }) => name), "manual"];
  fillMenu(
    opponent,
    names.map((name) => [name, playerNames([name])]),
    "best",
  );
}

export function openDialog() {
  const { match, hello } = state;
  if (!match || !hello) return;
  const plays = hello.agents.find(({ name }) => name === MY_BOT)?.plays ?? [];
  const names = plays.filter((name) => !(hello.presets[name].hold && hello.families[name].fixed.includes("hold")));
  fillMenu(
    ruleSet,
    names.map((name) => [name, t(`rules.${name}`)]),
    CONTEST,
  );
  offerOpponents();
  width.value ||= recall("entry.width") ?? `${match.score === "height" ? match.width : 10}`;
  seed.value ||= recall("entry.seed") ?? match.seed ?? "1";
  complain("");
  setPaused(true);
  showDialog(dialog);
}

export function setUpEntryDialog() {
  const picker = find("#entry-file", HTMLInputElement);
  source.value = recall("entry.source") ?? "";
  language.value = recall("entry.language") ?? "python";
  takeProgram();
  showWay("program");
  source.oninput = keepProgram;
  source.onpaste = ({ clipboardData }) => {
    const replacesAll = source.selectionEnd - source.selectionStart === source.value.length;
    if (replacesAll)
      language.value = LOOKS_LIKE_JAVASCRIPT.test(clipboardData?.getData("text") ?? "") ? "javascript" : "python";
  };
  ruleSet.onchange = offerOpponents;
  language.onchange = keepProgram;
  picker.onchange = () => {
    openEntryFile(picker.files?.[0]);
    picker.value = "";
  };
  for (const tab of findAll("[data-way]", dialog)) tab.onclick = () => showWay(tab.dataset.way ?? "");
  for (const button of findAll("[data-pick]", dialog)) button.onclick = () => picker.click();
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  find("#try-entry").onclick = openDialog;
  find("#entry-run").onclick = runProgram;
  find("#entry-input").onclick = saveInput;
}
