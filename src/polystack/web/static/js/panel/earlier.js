// The dialog that brings back a game which something has replaced.

import { find, make, set } from "../dom.js";
import { showDialog } from "../input/keyboard-owner.js";
import { number, playerNames, t } from "../language/i18n.js";
import { setPaused } from "../match/actions.js";
import { toast } from "../notices/toast.js";
import { send } from "../server/connection.js";
import { onMessage } from "../server/messages.js";
import { onRender, SIDES, state } from "../store.js";

const dialog = find("#earlier", HTMLDialogElement);

/** @param {EarlierGame} game */
function gameButton(game) {
  const boards = game.controllers.map((name, side) =>
    t("earlier.board", { side: SIDES[side], name: playerNames([name]), n: number(game.pieces[side]) }),
  );
  const onclick = () => {
    send("bring_back", { number: game.number });
    dialog.close();
  };
  return make("button", { type: "button", onclick }, t(`rules.${game.rules}`), make("small", {}, boards.join(" · ")));
}

export function chooseEarlierGame() {
  if (!state.earlier.length) return;
  find(".choices", HTMLElement, dialog).replaceChildren(...state.earlier.map(gameButton));
  setPaused(true);
  showDialog(dialog);
}

export function setUpEarlierGames() {
  const button = find("#bring-back", HTMLButtonElement);
  button.onclick = chooseEarlierGame;
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  onMessage("set_aside", () => toast(t("setAside")));
  onRender(() => set(button, { disabled: !state.earlier.length }));
}
