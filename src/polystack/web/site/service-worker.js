// Keeps the page's own small files, so that the site opens with no connection. `downloads.js` keeps the engine's.
// `polystack site` puts the list PAGE_FILES before this text.

const CACHE = `polystack page ${registration.scope}`;
const ADDRESSES = PAGE_FILES.map((path) => new URL(path, registration.scope).href);

async function keepPage() {
  const cache = await caches.open(CACHE);
  await cache.addAll(ADDRESSES.map((address) => new Request(address, { cache: "no-cache" })));
  await skipWaiting();
}

/** The host is asked first, so that a rebuilt site shows at once and scripts of two builds never mix. */
async function answer(address) {
  const response = await fetch(address, { cache: "no-cache" }).catch(() => Response.error());
  const kept = response.ok && !response.redirected ? undefined : await caches.match(address, { cacheName: CACHE });
  return kept ? new Response(kept.body, kept) : response; // A browser refuses a page that came by a redirect.
}

addEventListener("install", (event) => event.waitUntil(keepPage()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (ADDRESSES.includes(address)) event.respondWith(answer(address));
});
