// A Web Worker in which agents think. It does the jobs that come from the session's worker; see `browser/host.py`.

import { startPolystack, takeBytes } from "./python.js";

/** @param {{files: Files, port: MessagePort}} start */
async function serve({ files, port }) {
  const host = await startPolystack(files, "polystack.web.browser.host");
  port.onmessage = ({ data }) => port.postMessage(takeBytes(host.answer(data)));
}

self.onmessage = ({ data }) => serve(data).catch(reportError);
