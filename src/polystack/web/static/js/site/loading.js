// What the static site shows while its engine arrives and starts.

import { find, set } from "../dom.js";
import { number, t } from "../language/i18n.js";

/** @param {number} share of the download that is done */
export function showLoading(share) {
  const bar = find("#loading progress", HTMLProgressElement);
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
  const text = share < 1 ? t("site.fetching", { percent: number(Math.floor(100 * share)) }) : t("site.starting");
  set(find("#loading-text"), { textContent: text });
  set(find("#loading"), { hidden: false });
}

export function hideLoading() {
  set(find("#loading"), { hidden: true });
}
