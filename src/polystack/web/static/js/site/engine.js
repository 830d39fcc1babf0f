// The static site's way to its session, which runs in a Web Worker. Agents think in one or two more.

import { hideLoading, showDownload } from "../notices/loading.js";
import { download } from "./downloads.js";
import { PACKAGE_FILES, PYTHON_FILES } from "./python.js";

/** The rules that the site opens with, as JSON. Only the static site's page has them. */
export const FIRST_RULES = document.querySelector("meta[name=polystack-site]")?.getAttribute("content");

/** With this many cores, each board's agent gets a worker of its own. */
const MANY_CORES = 4;

/** @type {Worker | undefined} */
let session;

/** @param {string} script @param {object} start @param {MessagePort[]} ports @param {() => void} failed */
function startWorker(script, start, ports, failed) {
  const worker = new Worker(new URL(script, import.meta.url), { type: "module" });
  worker.onerror = failed;
  worker.postMessage(start, ports);
  return worker;
}

/** @param {Listener} listener @param {() => void} failed */
async function start(listener, failed) {
  const files = await download([...PYTHON_FILES, ...PACKAGE_FILES], showDownload);
  const channels = Array.from(
    { length: navigator.hardwareConcurrency >= MANY_CORES ? 2 : 1 },
    () => new MessageChannel(),
  );
  const ports = channels.map(({ port1 }) => port1);
  const worker = startWorker("session-worker.js", { files, rules: FIRST_RULES, ports }, ports, failed);
  for (const { port2 } of channels) startWorker("agents-worker.js", { files, port: port2 }, [port2], failed);
  await new Promise((resolve) => {
    worker.onmessage = resolve;
  });
  worker.onmessage = ({ data }) => listener.received(JSON.parse(data));
  session = worker;
  listener.opened();
  navigator.serviceWorker?.register("service-worker.js").catch(() => {}); // The site then needs a connection.
}

/** @param {Listener} listener */
export function connect(listener) {
  const failed = () => {
    hideLoading();
    listener.closed("failed");
  };
  showDownload(0);
  start(listener, failed).catch(failed);
}

/** @param {string} text */
export function send(text) {
  session?.postMessage(text);
}

/** @param {string} name @param {Blob} [upload] @returns {Promise<Blob | Problem>} */
export async function transfer(name, upload) {
  if (!session) return { code: "not_sent", values: {}, text: "" };
  const { port1, port2 } = new MessageChannel();
  session.postMessage({ name, upload, port: port2 }, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
}
