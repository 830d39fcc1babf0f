// Fetching the engine's large files, each once. The browser keeps them for later visits, and for use with no connection.

/** @typedef {Record<string, {address: string, bytes: number}>} Manifest */

const FOLDER = new URL("../../engine/", import.meta.url);
const CACHE = `polystack engine ${FOLDER}`;

/** @type {Promise<{manifest: Manifest, cache: Cache | undefined}> | undefined} */
let opening;

/** Return the code of the server's error, if it is one. @param {Response} response */
function problemCode(response) {
  return JSON.parse(response.headers.get("Polystack-Error") ?? "{}").code;
}

/** Read the manifest, and drop the files of other builds. A page that came by plain HTTP has no cache of its own. */
async function open() {
  const response = await fetch(new URL("files.json", FOLDER), { cache: "no-cache" });
  if (!response.ok) throw new Error(await response.text(), { cause: problemCode(response) });
  /** @type {Manifest} */
  const manifest = await response.json();
  const cache = await globalThis.caches?.open(CACHE).catch(() => undefined);
  const current = Object.values(manifest).map(({ address }) => new URL(address, FOLDER).href);
  for (const request of (await cache?.keys()) ?? []) {
    if (!current.includes(request.url)) await cache?.delete(request);
  }
  return { manifest, cache };
}

/** @param {URL} address @param {Cache | undefined} cache @param {(bytes: number) => void} arrived */
async function fetchUnpacked(address, cache, arrived) {
  const kept = await cache?.match(address);
  const response = kept ?? (await fetch(address));
  if (!response.ok || !response.body) throw new Error(`${address}: ${response.status}`);
  const copy = kept ? undefined : response.clone();
  const counter = new TransformStream({
    transform(chunk, next) {
      arrived(chunk.length);
      next.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  const file = await new Response(unpacked).blob();
  // Only a file that has proved whole is kept. With a full disk, it is fetched again at the next visit.
  if (copy) await cache?.put(address, copy).catch(() => {});
  return file;
}

/** @param {string[]} names @param {(share: number) => void} [progress] @returns {Promise<Files>} */
export async function download(names, progress) {
  opening ??= open();
  const { manifest, cache } = await opening.catch((error) => {
    opening = undefined;
    throw error;
  });
  const total = names.reduce((sum, name) => sum + manifest[name].bytes, 0);
  let done = 0;
  const arrived = (/** @type {number} */ bytes) => {
    done += bytes;
    progress?.(done / total);
  };
  const files = await Promise.all(
    names.map((name) => fetchUnpacked(new URL(manifest[name].address, FOLDER), cache, arrived)),
  );
  return Object.fromEntries(names.map((name, index) => [name, files[index]]));
}

/** Return some of the page's own files, by their paths from the scripts' folder.
 * @param {string[]} paths @returns {Promise<Files>} */
export async function pageFiles(paths) {
  const fetching = paths.map(async (path) => [
    path,
    await (await fetch(new URL(`../${path}`, import.meta.url))).blob(),
  ]);
  return Object.fromEntries(await Promise.all(fetching));
}
