// Who owns the keyboard. The game does, unless a dialog is open or the person has tabbed to a control.
// A control that has done its job hands the keys back. One with `data-repeatable` keeps them for someone who tabs.

const CAN_TELL_OPEN_MENUS = CSS.supports("selector(:open)");

let usingPointer = false;
/** @type {HTMLSelectElement | null} */
let openMenu = null;
let watching = 0;

export function isUsingPointer() {
  return usingPointer;
}

export function giveKeysToGame() {
  const control = document.activeElement;
  if (control instanceof HTMLElement && !control.closest("dialog[open], canvas")) control.blur();
}

/** Show a dialog whose closing leaves the keys with the game. @param {HTMLDialogElement} dialog */
export function showDialog(dialog) {
  giveKeysToGame(); // Otherwise the browser would go back to the button that opened the dialog.
  dialog.showModal();
  dialog.scrollTop = 0;
}

/** Return whether something other than the game has its own use for the key. @param {string} key */
export function belongsToControl(key) {
  noticeClosedMenu();
  const control = document.activeElement;
  if (document.querySelector("dialog[open]")) return true;
  if (!control || control.closest("dialog")) return false;
  if (control instanceof HTMLButtonElement) return key === " " || key === "Enter";
  if (control.closest("select")) return key !== "Escape" || openMenu !== null;
  return control instanceof HTMLInputElement && key.startsWith("Arrow");
}

/** No event tells that a menu has closed without a choice. The result is whether a menu has the focus. */
function noticeClosedMenu() {
  const menu = document.activeElement?.closest("select") ?? null;
  const isOpen = CAN_TELL_OPEN_MENUS && menu?.matches(":open");
  if (menu && menu === openMenu && !isOpen) giveKeysToGame();
  openMenu = isOpen ? menu : null;
  return menu !== null;
}

function watchMenu() {
  cancelAnimationFrame(watching);
  if (noticeClosedMenu()) watching = requestAnimationFrame(watchMenu);
}

/** @param {Event} event */
function noteDevice({ type }) {
  usingPointer = type === "pointerdown";
}

/** @param {MouseEvent} event */
function clicked({ target }) {
  if (!(target instanceof Element) || target.closest("select")) return;
  const button = target.closest("button");
  if (usingPointer || (button && !button.hasAttribute("data-repeatable"))) giveKeysToGame();
}

export function setUpKeyboardOwner() {
  addEventListener("keydown", noteDevice, true);
  addEventListener("pointerdown", noteDevice, true);
  addEventListener("click", clicked);
  addEventListener("change", () => {
    if (usingPointer) setTimeout(giveKeysToGame);
  });
  addEventListener("focusin", watchMenu);
}
