// The way to the page's session. No other script knows whether that is on a server or in a Web Worker.

import * as engine from "../site/engine.js";
import * as socket from "./socket.js";

const transport = engine.FIRST_RULES ? engine : socket;

/** @param {Listener} listener */
export function connect(listener) {
  transport.connect(listener);
}

/** Send a request. It is dropped if there is no connection. @param {string} type @param {object} [fields] */
export function send(type, fields) {
  transport.send(JSON.stringify({ type, ...fields }));
}

/** Return one of the session's files, or what went wrong. `session/transfers.py` has the names. @param {string} name */
export function getFile(name) {
  return transport.transfer(name);
}

/** Give the session a file, and return what went wrong, if anything. @param {string} name @param {Blob} file */
export async function sendFile(name, file) {
  const answer = await transport.transfer(name, file);
  return answer instanceof Blob ? null : answer;
}
