// What the server's messages do to the page. After a lost connection, the page asks for the same match again.

import { find, set } from "../dom.js";
import { t } from "../language/i18n.js";
import { showLinkProblem, showRefusal } from "../notices/problems.js";
import { toast } from "../notices/toast.js";
import { state, update } from "../store.js";
import { connect, send } from "./connection.js";

/** A message goes to the handler of its type. A refusal goes to "refusal of REQUEST", if there is such a handler.
 * @type {Record<string, (message: any) => void>} */
const handlers = {
  hello: greeted,
  match: showMatch,
  frame: (frame) => update({ frame }),
  chart: ({ series }) => update({ chart: series }),
  reviews: ({ reviews }) => update({ reviews }),
  advice: showAdvice,
  refusal: showRefusal,
  "refusal of hello": showLinkProblem,
};

/** @param {string} type @param {(message: any) => void} handler */
export function onMessage(type, handler) {
  handlers[type] = handler;
}

/** @type {(hello: Hello, isFirst: boolean) => void} */
let afterGreeting = () => {};

/** @param {typeof afterGreeting} listener */
export function onGreeting(listener) {
  afterGreeting = listener;
}

/** @param {typeof state.connection} connection */
function showConnection(connection) {
  const open = connection === "open";
  update({ connection });
  document.body.classList.toggle("offline", !open);
  set(find("#connection"), { hidden: open, textContent: open ? "" : t(`connection.${connection}`) });
}

/** @param {Hello} hello */
function greeted(hello) {
  const isFirst = !state.hello;
  if (!isFirst) toast(t("connection.resumed"));
  update({ hello });
  showConnection("open");
  afterGreeting(hello, isFirst);
}

/** @param {Match} match */
function showMatch(match) {
  const focus = match.replay?.subject ?? (match.origin ? 0 : state.focus);
  update({ match, frame: null, chart: [], reviews: [], advice: null, draft: null, focus, problems: [] });
}

/** @param {Advice} advice */
function showAdvice(advice) {
  update({ advice, candidate: advice.candidates?.findIndex(({ chosen }) => chosen) ?? 0 });
}

/** @param {() => object} wantedSetup gives the match to ask for if the server has none to resume */
export function joinServer(wantedSetup) {
  connect({
    opened: () => send("hello", { resume: state.hello?.token, setup: wantedSetup() }),
    received: ({ type, ...message }) => {
      const handler = handlers[`${type} of ${message.request}`] ?? handlers[type];
      handler(message);
    },
    closed: showConnection,
  });
}
