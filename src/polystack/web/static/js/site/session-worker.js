// The Web Worker that holds the page's session, in place of a server; see `browser/connection.py`.

import { download } from "./downloads.js";
import { startPolystack, takeBytes } from "./python.js";

/** A file is read only this far, which is past the session's limit, so a huge one is refused quickly. */
const MOST_BYTES = 2 ** 26 + 1;

/** Return what sends a request to an agents' worker, and awaits its answer. @param {MessagePort} port */
function exchangeWith(port) {
  return (/** @type {any} */ request) => {
    port.postMessage(request.toJs());
    return new Promise((resolve) => {
      port.onmessage = ({ data }) => resolve(data);
    });
  };
}

/** @param {string} name */
async function fetchModel(name) {
  const files = await download([name]).catch(() => undefined);
  return files?.[name].arrayBuffer();
}

/** @param {any} connection @param {{name: string, upload?: Blob, port: MessagePort}} request */
async function transfer(connection, { name, upload, port }) {
  const answer = connection.transfer(name, await upload?.slice(0, MOST_BYTES).arrayBuffer());
  port.postMessage(typeof answer === "string" ? JSON.parse(answer) : new Blob([takeBytes(answer)]));
}

/** @param {{files: Files, rules: string, ports: MessagePort[]}} start */
async function serve({ files, rules, ports }) {
  const module = await startPolystack(files, "polystack.web.browser.connection");
  const post = (/** @type {string} */ text) => postMessage(text);
  const connection = module.Connection(rules, post, ports.map(exchangeWith), fetchModel);
  self.onmessage = ({ data }) =>
    typeof data === "string" ? connection.receive(data) : transfer(connection, data).catch(reportError);
  postMessage(null); // This says that the session can begin.
}

self.onmessage = ({ data }) => serve(data).catch(reportError);
