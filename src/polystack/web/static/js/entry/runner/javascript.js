// Within the sandbox: running a JavaScript program as `node bot.js` would, whether it has `require` or `import`.

const IS_A_MODULE = /^\s*(import[\s{*"']|export\s)/m;
const IMPORTED_NAME = /(\bfrom\s*|\bimport\s*\(?\s*)["'](?:node:)?([\w/]+)["']/g;

/** @param {string} source */
function addressOf(source) {
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}

/** @param {string} source @param {Record<string, object>} modules */
function runAsModule(source, modules) {
  const moduleFor = (/** @type {string} */ name) =>
    addressOf(
      `const all = require("${name}"); export default all; export const {${Object.keys(modules[name] ?? {})}} = all;`,
    );
  return import(addressOf(source.replace(IMPORTED_NAME, (_, before, name) => `${before}"${moduleFor(name)}"`)));
}

/** Return what runs a program. @param {Streams} streams @param {Files} _ @param {Load} load */
export async function prepare(streams, _, load) {
  const { nodeFor } = /** @type {typeof import("./node.js")} */ (await load("entry/runner/node.js"));
  const { globals, modules, fail, feedInput } = nodeFor(streams);
  Object.assign(globalThis, globals);
  addEventListener("error", (event) => {
    event.preventDefault();
    fail(event.error);
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    fail(event.reason);
  });
  return async (/** @type {string} */ source) => {
    const code = `${source.replace(/^#!.*/, "")}\n//# sourceURL=bot.js`;
    // A module may await its input at the top level, so it is fed while it loads.
    const loading = IS_A_MODULE.test(code) ? runAsModule(code, modules) : (async () => new Function(code)())();
    await feedInput(loading.catch(fail));
  };
}
