// A board's garbage meter, and its notices of spins, combos and attacks.

import { changeDetector, find, make, set } from "../dom.js";
import { number, t } from "../language/i18n.js";

const NOTICE_MS = 1600;

/** Return how much of a board's room the meter takes, in the board's cells. @param {Match} match */
export function meterColumns(match) {
  return match.has_opponent ? 0.7 : 0;
}

/** Return the lines of a move's notice. An ordinary move has none. @param {Landed} move */
function noticeOf({ piece, spin = "none", cleared, attack, combo, back_to_back, streak, perfect }) {
  if (spin === "none" && !attack && !combo) return [];
  const spun = spin !== "none" && t(`notice.${spin}`, { piece: piece.toUpperCase() });
  const clear = [spun, cleared.length && t(`notice.${cleared.length}`)];
  const lines = [
    make("b", {}, perfect ? t("notice.perfect") : clear.filter(Boolean).join(" ")),
    back_to_back && make("span", {}, t("notice.backToBack"), streak ? ` ×${streak - 1}` : ""),
    combo > 0 && make("span", {}, t("notice.combo", { n: number(combo) })),
    attack > 0 && make("strong", {}, `+${attack}`),
  ];
  return lines.filter((line) => line !== false);
}

export class Attacks {
  newGarbage = changeDetector();
  newMove = changeDetector();
  newMatch = changeDetector();
  timer = 0;

  /** @param {HTMLElement} card */
  constructor(card) {
    this.meter = find(".meter", HTMLElement, card);
    this.notice = find(".notice", HTMLElement, card);
  }

  /** @param {Match} match @param {Board} board */
  draw(match, { pending, last, pieces }) {
    if (this.newMatch(match)) this.notice.replaceChildren();
    if (this.newGarbage(match, pending.join())) this.drawMeter(match, pending);
    if (this.newMove(match, last && pieces) && last && match.score === "attack") this.show(noticeOf(last));
  }

  /** Draw a bar for each attack, with the oldest at the floor. @param {Match} match @param {number[]} pending */
  drawMeter(match, pending) {
    const rows = pending.reduce((sum, each) => sum + each, 0);
    set(this.meter, { hidden: !meterColumns(match), ariaValueNow: `${rows}` });
    const bars = pending.map((each) => {
      const bar = make("i");
      bar.style.height = `${(100 * each) / match.rows}%`;
      return bar;
    });
    this.meter.replaceChildren(...bars);
  }

  /** @param {HTMLElement[]} lines */
  show(lines) {
    if (!lines.length) return;
    this.notice.replaceChildren(...lines);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.notice.replaceChildren(), NOTICE_MS);
  }
}
