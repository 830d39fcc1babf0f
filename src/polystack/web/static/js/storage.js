// Choices that the browser keeps between visits, and games that a tab keeps until it is closed.

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null; // Storage is switched off.
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // The choice then lasts until the page is closed.
  }
}

/** Sites on one host share a tab's storage, so a name there holds the site's folder. @param {string} name */
function nameInTab(name) {
  return `${new URL(".", location.href).pathname}${name}`;
}

/** @param {string} name */
export function recallInTab(name) {
  try {
    return sessionStorage.getItem(nameInTab(name));
  } catch {
    return null;
  }
}

/** Return whether there was room. If there was not, the older value is gone too. @param {string} name @param {string} value */
export function keepInTab(name, value) {
  try {
    sessionStorage.removeItem(nameInTab(name));
    sessionStorage.setItem(nameInTab(name), value);
    return true;
  } catch {
    return false;
  }
}
