// Auto-repeat for held keys and buttons, at the same pace on every system.

import { press } from "./actions.js";

const FIRST_DELAY_MS = 160;
const INTERVAL_MS = 40;

/** Keys that exclude each other. The one pressed last repeats; when it is let go, the one before takes over. */
class Repeater {
  /** @type {Key[]} */
  held = [];
  timer = 0;

  /** @param {Key} key */
  hold(key) {
    if (this.held.includes(key)) return;
    this.held.push(key);
    press(key);
    this.schedule(FIRST_DELAY_MS);
  }

  /** @param {Key} key */
  release(key) {
    const wasRepeating = this.held.at(-1) === key;
    this.held = this.held.filter((other) => other !== key);
    if (wasRepeating) this.schedule(FIRST_DELAY_MS);
  }

  /** @param {number} delay */
  schedule(delay) {
    clearTimeout(this.timer);
    const key = this.held.at(-1);
    if (!key) return;
    this.timer = setTimeout(() => {
      press(key);
      this.schedule(INTERVAL_MS);
    }, delay);
  }
}

const sideways = new Repeater();
/** @type {Partial<Record<Key, Repeater>>} */
const repeaters = { left: sideways, right: sideways, down: new Repeater() };

/** @param {Key} key */
export function hold(key) {
  const repeater = repeaters[key];
  if (repeater) repeater.hold(key);
  else press(key);
}

/** @param {Key} key */
export function release(key) {
  repeaters[key]?.release(key);
}

export function releaseAll() {
  for (const key of /** @type {Key[]} */ (Object.keys(repeaters))) release(key);
}
