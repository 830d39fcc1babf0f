// The card that stands in for the boards until the first match is ready.

import { find, set } from "../dom.js";
import { number, t } from "../language/i18n.js";
import { onRender } from "../store.js";

/** Show how far the static site's engine has come. @param {number} share of the download that is done */
export function showDownload(share) {
  const bar = find("#loading progress", HTMLProgressElement);
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
  const percent = number(Math.floor(100 * share));
  set(find("#loading-text"), { textContent: t(share < 1 ? "loading.fetching" : "loading.preparing", { percent }) });
  set(find("#loading-note"), { textContent: t("loading.fetchedOnce") });
}

export function hideLoading() {
  set(find("#loading"), { hidden: true });
}

export function setUpLoading() {
  find("#loading-text").textContent = t("loading.preparing");
  onRender(hideLoading);
}
