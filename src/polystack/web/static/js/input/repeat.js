// Auto-repeat for held keys and buttons, at the same pace on every system.

import { layoutOfKeys, press } from "../match/actions.js";
import { handling } from "./handling.js";

const USUAL_TIMING = { delay: 160, interval: 40 };
const FRAME_MS = 1000 / 60.0988;
const CONSOLE_SHIFT = { delay: 16 * FRAME_MS, interval: 6 * FRAME_MS };
const CONSOLE_SOFT_DROP = { delay: 2 * FRAME_MS, interval: 2 * FRAME_MS };
/** An interval of 0 sends one of `INSTANT_KEYS`, and sends it again at this pace for the pieces that follow. */
const INSTANT_MS = 20;
/** @type {Partial<Record<Key, Key>>} */
const INSTANT_KEYS = { left: "left_wall", right: "right_wall", down: "floor" };

/** Return a key's delay and interval in milliseconds. @param {Key} key */
function timingOf(key) {
  if (layoutOfKeys() === "farady") return USUAL_TIMING;
  if (layoutOfKeys() === "console") return key === "down" ? CONSOLE_SOFT_DROP : CONSOLE_SHIFT;
  const { delay, interval, softDrop } = handling;
  return key === "down" ? { delay: softDrop, interval: softDrop } : { delay, interval };
}

/** A repeater's keys exclude each other. The last one pressed repeats; once it is let go, the one before does. */
class Repeater {
  /** @type {Key[]} */
  held = [];
  timer = 0;

  /** @param {Key} key */
  hold(key) {
    if (this.held.includes(key)) return;
    this.held.push(key);
    press(key);
    this.schedule("delay");
  }

  /** @param {Key} key */
  release(key) {
    const wasRepeating = this.held.at(-1) === key;
    this.held = this.held.filter((other) => other !== key);
    if (wasRepeating) this.schedule("delay");
  }

  /** @param {"delay" | "interval"} wait */
  schedule(wait) {
    clearTimeout(this.timer);
    const key = this.held.at(-1);
    if (!key) return;
    const timing = timingOf(key);
    const repeat = () => {
      press((timing.interval ? null : INSTANT_KEYS[key]) ?? key);
      this.schedule("interval");
    };
    this.timer = setTimeout(repeat, wait === "delay" ? timing.delay : timing.interval || INSTANT_MS);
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
