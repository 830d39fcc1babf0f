// The WebSocket. A lost connection is retried until it is back, and the server is asked for the same match.

import { find, set } from "./dom.js";
import { t } from "./i18n.js";
import { setupFromLink } from "./link.js";
import { showLinkProblem, showProblem, wordingOf } from "./problems.js";
import { state, update } from "./store.js";
import { toast } from "./toast.js";

const SERVER_FULL = 1013;
const LONGEST_RETRY_MS = 3000;
const SILENCE_MS = 12000; // the server speaks at least every five seconds

/** @type {WebSocket | undefined} */
let socket;
let retryMs = 250;
let watchdog = 0;

/** By the type of the server's message. A refusal goes to "refusal of REQUEST", if there is such a handler.
 * @type {Record<string, (message: any) => void>} */
export const handlers = {
  hello: greeted,
  match: showMatch,
  frame: (frame) => update({ frame }),
  chart: ({ series }) => update({ chart: series }),
  reviews: ({ reviews }) => update({ reviews }),
  advice: (/** @type {Advice} */ advice) =>
    update({ advice, candidate: advice.candidates?.findIndex(({ chosen }) => chosen) ?? 0 }),
  refusal: (problem) => showProblem(() => wordingOf(problem)),
  "refusal of hello": showLinkProblem,
};

/** @param {string} type @param {object} [fields] */
export function send(type, fields) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

/** @param {typeof state.connection} connection */
function show(connection) {
  const open = connection === "open";
  update({ connection });
  document.body.classList.toggle("offline", !open);
  set(find("#connection"), { hidden: open, textContent: open ? "" : t(`connection.${connection}`) });
}

/** @param {Hello} hello */
function greeted(hello) {
  if (state.hello) toast(t(hello.resumed ? "connection.resumed" : "connection.restarted"));
  retryMs = 250;
  update({ hello });
  show("open");
}

/** @param {Match} match */
function showMatch(match) {
  const focus = match.replay || match.origin ? 0 : state.focus;
  update({ match, frame: null, chart: [], reviews: [], advice: null, draft: null, focus, problems: [] });
}

/** @param {MessageEvent<string>} event */
function receive(event) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => retry("lost"), SILENCE_MS);
  const { type, ...message } = JSON.parse(event.data);
  (handlers[`${type} of ${message.request}`] ?? handlers[type])(message);
}

/** @param {"lost" | "full"} reason */
function retry(reason) {
  clearTimeout(watchdog);
  if (socket) socket.onclose = socket.onmessage = null;
  socket?.close(4000); // not the code of a closed tab, whose match the server would drop
  show(reason);
  setTimeout(connect, retryMs);
  retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
}

export function connect() {
  socket = new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));
  socket.onopen = () => send("hello", { resume: state.hello?.token, setup: setupFromLink() });
  socket.onmessage = receive;
  socket.onclose = (event) => retry(event.code === SERVER_FULL ? "full" : "lost");
}
