// Pause, step, restart, the speed, and a replay's scrubber.

import { changeDetector, find, set } from "../dom.js";
import { lookUp, number, t } from "../language/i18n.js";
import { allOver, isRunning, newGame, placeOfSpeed, playOrPause, restart, step } from "../match/actions.js";
import { send } from "../server/connection.js";
import { onRender, state } from "../store.js";

const DRAG_INTERVAL_MS = 40;

/** Report a slider's value while it moves, at a pace that the server accepts. The result moves it from outside.
 * @param {HTMLInputElement} slider @param {(value: number) => void} report */
function follow(slider, report) {
  let timer = 0;
  let wanted = 0;
  let touched = -Infinity;
  slider.oninput = () => {
    touched = performance.now();
    wanted = slider.valueAsNumber;
    if (timer) return;
    timer = setTimeout(() => {
      timer = 0;
      report(wanted);
    }, DRAG_INTERVAL_MS);
  };
  return (/** @type {number} */ value, /** @type {number} */ most, /** @type {string} */ text) => {
    set(slider, { max: `${most}`, ariaValueText: text });
    if (performance.now() - touched > 300) set(slider, { value: `${value}` });
    slider.style.setProperty("--filled", `${(100 * slider.valueAsNumber) / (most || 1)}%`);
    set(/** @type {Element} */ (slider.nextElementSibling), { textContent: text });
  };
}

/** @param {Frame} frame */
function mainAction(frame) {
  if (allOver()) return "again";
  if (isRunning(frame)) return "pause";
  return frame.started ? "resume" : "start";
}

export function setUpPlayback() {
  const showSpeed = follow(find("#speed", HTMLInputElement), (n) => send("speed", { speed: state.hello?.speeds[n] }));
  const showPosition = follow(find("#position", HTMLInputElement), (move) => send("seek", { move }));
  const changed = changeDetector();
  find("#pause").onclick = playOrPause;
  find("#step").onclick = step;
  find("#restart").onclick = restart;
  find("#new-game").onclick = newGame;
  find("#close-replay").onclick = () => send("close_replay");

  onRender(({ replay, origin }, frame, { speeds }) => {
    const speed = lookUp(`speed.${frame.speed}`) ?? t("speed.n", { n: number(Number(frame.speed)) });
    showSpeed(Math.round(placeOfSpeed(frame.speed, speeds)), speeds.length - 1, speed);
    if (frame.place) {
      const { move, moves } = frame.place;
      showPosition(move, moves, `${number(move)} / ${number(moves)}`);
    }
    const action = mainAction(frame);
    if (!changed(action, replay, origin, state.language)) return;
    find("#pause span").textContent = t(action);
    find("#pause use", SVGUseElement).setAttribute("href", `icons.svg#${action === "pause" ? "pause" : "play"}`);
    find("#step", HTMLButtonElement).disabled = action === "again";
    find("#new-game").hidden = replay !== null || origin !== null;
    find("#close-replay").hidden = replay === null && origin === null;
    find("#close-replay span").textContent = t(origin ? "backToReplay" : "closeReplay");
    find("#scrubber").hidden = replay === null;
  });
}
