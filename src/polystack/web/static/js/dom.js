// Small helpers for the document. Text only ever goes in as text.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {{new (): T}} [kind]
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, kind, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (element);
}

/** @param {string} selector @param {ParentNode} [root] */
export function findAll(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** The browser has this long to save a file before its address is withdrawn. */
const SAVING_MS = 60000;

/** @param {Blob} file @param {string} name */
export function saveFile(file, name) {
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** Assign only what differs, so that a frame causes no needless layout or announcement.
 * @template {Element} T @param {T} element @param {Partial<T>} properties */
export function set(element, properties) {
  for (const name of /** @type {(keyof T)[]} */ (Object.keys(properties))) {
    if (element[name] !== properties[name]) Object.assign(element, { [name]: properties[name] });
  }
}

/** Return a test of whether any of its arguments differs from the last call's. */
export function changeDetector() {
  /** @type {unknown[] | undefined} */
  let last;
  return (/** @type {unknown[]} */ ...values) => {
    const changed = !last || values.some((value, index) => value !== last?.[index]);
    last = values;
    return changed;
  };
}
