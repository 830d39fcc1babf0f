// The tab stores the session's games as play goes on, and gives them to a new session after a reload or a restart.

import { changeDetector, find } from "../dom.js";
import { t } from "../language/i18n.js";
import { showProblem } from "../notices/problems.js";
import { toast } from "../notices/toast.js";
import { sendFile } from "../server/connection.js";
import { onGreeting, onMessage } from "../server/messages.js";
import { keepInTab, recallInTab } from "../storage.js";
import { state, update } from "../store.js";

/** Each text is the session's to read. `current` is null while the link alone would give the match again.
 * @typedef {{current: string | null, earlier: string[]}} Games */

/** These are the present session's. @type {Games} */
const games = { current: null, earlier: [] };
/** These are on their way to the session. Until they arrive, the storage is left as it is. @type {Games | null} */
let awaited = null;
const storageFailed = changeDetector();

/** Return what an earlier page left in this tab. Its game gives way to another link's, and can then be brought back.
 * @returns {Games} */
function storedGames() {
  const [link, current, earlier] = ["link", "current", "earlier"].map(recallInTab);
  if (link === null || current === null || earlier === null) return { current: null, earlier: [] };
  const lines = earlier.split("\n").filter(Boolean);
  if (link === location.search) return { current: current || null, earlier: lines };
  return { current: null, earlier: current ? [...lines, current] : lines };
}

/** @param {Partial<Games>} changes */
function store({ current, earlier }) {
  if (earlier && !keepInTab("earlier", earlier.join("\n"))) keepInTab("earlier", "");
  if (current === undefined) return;
  const failed = !keepInTab("current", current ?? "") && current !== null;
  if (storageFailed(failed) && failed) toast(t("notStored"));
}

/** @param {Partial<Games> & {summaries?: EarlierGame[]}} message */
function saved({ summaries, ...changes }) {
  Object.assign(games, changes);
  if (summaries) update({ earlier: summaries });
  if (!awaited) store(changes);
}

/** @param {Games | null} wanted */
function wait(wanted) {
  awaited = wanted;
  find("main").inert = wanted !== null;
  update({ restoring: wanted !== null });
}

/** @param {{is_damaged: boolean, missing: string[]}} outcome */
function restored({ is_damaged, missing }) {
  wait(null);
  store(games);
  const lines = missing.map((agent) => () => t("agentIsGone", { agent }));
  if (is_damaged) lines.push(() => t("error.not_restored"));
  if (lines.length) showProblem(...lines);
  else if (games.current) toast(t("restored"));
}

/** @param {Hello} hello @param {boolean} isFirst */
async function giveBack({ resumed }, isFirst) {
  if (resumed && !awaited) return;
  const wanted = awaited ?? (isFirst ? storedGames() : { ...games });
  if (!wanted.current && !wanted.earlier.length) return;
  wait(wanted);
  const problem = await sendFile("stored", new Blob([JSON.stringify(wanted)]));
  // After a lost connection, the next greeting tries again.
  if (problem && state.connection === "open") restored({ is_damaged: true, missing: [] });
}

export function setUpStoredGames() {
  onGreeting(giveBack);
  onMessage("saved", saved);
  onMessage("restored", restored);
}
