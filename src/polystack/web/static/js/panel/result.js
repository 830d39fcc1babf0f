// The result of a match, and the button that reviews it.

import { find, set } from "../dom.js";
import { number, playerNames, t } from "../language/i18n.js";
import { reviewGame } from "../replay/review.js";
import { onRender, personsSide, SIDES, state } from "../store.js";

/** @param {Match} match @param {Frame} frame */
function resultText(match, { result, finishers, boards }) {
  if (!result || !finishers) return "";
  const side = result.winner ?? (finishers[0].unplayed && !finishers[1].unplayed ? 1 : 0);
  const first = finishers[side];
  const second = finishers[1 - side];
  const name = `${SIDES[side]} (${playerNames(first.players)})`;
  const values = { name, first: number(first.score), second: number(second.score), other: SIDES[1 - side] };
  if (second.unplayed) return t(`result.alone.${match.score}`, values);
  const isCutByLimit = match.has_opponent && boards.some(({ end }) => end === "limit");
  if (result.winner === null) return t(isCutByLimit ? "result.limit" : "result.draw");
  if (second.failed) return t("result.fault", values);
  if (match.has_opponent) return t("result.versus", values);
  return t(`result.${result.final ? "won" : "playsOn"}.${match.score}`, values);
}

/** Return the board that has the most to learn: a person's, or else the loser's. @param {Frame} frame */
function boardToReview({ result, finishers }) {
  const unplayed = finishers?.findLastIndex((finisher) => finisher.unplayed) ?? -1;
  if (unplayed >= 0) return 1 - unplayed;
  return personsSide() ?? 1 - (result?.winner ?? 1);
}

export function setUpResult() {
  find("#review-result").onclick = () => {
    if (state.frame) reviewGame(boardToReview(state.frame));
  };
  onRender((match, frame) => {
    set(find("#outcome"), { hidden: !frame.result || state.draft !== null });
    set(find("#result"), { hidden: !frame.result, textContent: resultText(match, frame) });
    if (frame.result) find("#outcome").dataset.side = `${frame.result.winner}`;
  });
}
