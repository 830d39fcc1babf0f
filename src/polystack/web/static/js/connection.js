// The WebSocket. A lost connection is retried until it is back, and the server is asked for the same match.

import { find, set } from "./dom.js";
import { t } from "./i18n.js";
import { setupFromLink } from "./link.js";
import { state, update } from "./store.js";
import { toast } from "./toast.js";

const SERVER_FULL = 1013;
const LONGEST_RETRY_MS = 3000;
const SILENCE_MS = 12000; // the server speaks at least every five seconds

/** @type {WebSocket | undefined} */
let socket;
let retryMs = 250;
let watchdog = 0;

/** @type {Record<string, (text: string) => void>} */
export const refusalHandlers = {};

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

/** @param {MessageEvent<string>} event */
function receive(event) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => retry("lost"), SILENCE_MS);
  const { type, ...message } = JSON.parse(event.data);
  if (type === "hello") greeted(message);
  else if (type === "frame") update({ frame: message });
  else if (type === "chart") update({ chart: message.series });
  else if (type === "advice") update({ advice: message, candidate: 0 });
  else if (type === "refusal") (refusalHandlers[message.request] ?? toast)(message.text);
  else if (type === "match") {
    const focus = message.replay ? 0 : state.focus;
    update({ match: message, frame: null, chart: [], advice: null, draft: null, focus });
  }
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
