// Plays a segment back as it was typed.

import { find, make } from "./dom.js";

const text = find("#text", HTMLElement);
const play = find("#play", HTMLButtonElement);
const time = find("#time", HTMLInputElement);
const speed = find("#speed", HTMLSelectElement);

/** Offsets count code points. @type {{ms: number, start: number, end: number, text: string}[]} */
const frames = JSON.parse(text.dataset.frames ?? "[]");
const length = Math.ceil(Math.max(1000 * Number(text.dataset.seconds), frames.at(-1)?.ms ?? 0));
let animation = 0;

time.max = String(length);
time.addEventListener("input", () => {
  halt();
  show(time.valueAsNumber);
});
play.addEventListener("click", () => (animation ? halt() : start()));
show(0);

/** @param {number} ms */
function show(ms) {
  /** @type {string[]} */
  const characters = [];
  let [from, to] = [0, 0];
  for (const frame of frames.filter((it) => it.ms <= ms)) {
    const inserted = Array.from(frame.text);
    characters.splice(frame.start, frame.end - frame.start, ...inserted);
    // What the box held from the start was not typed.
    if (frame.ms > 0) [from, to] = [frame.start, frame.start + inserted.length];
  }
  const part = (/** @type {number} */ start, /** @type {number} */ end) =>
    characters.slice(start, end).join("");
  text.replaceChildren(
    part(0, from),
    make("mark", {}, part(from, to)),
    part(to, characters.length),
  );
  time.value = String(ms);
  find("#clock", HTMLOutputElement).value =
    `${(ms / 1000).toFixed(1)} of ${(length / 1000).toFixed(1)} s`;
}

function start() {
  let ms = time.valueAsNumber < length ? time.valueAsNumber : 0;
  let last = performance.now();
  const step = () => {
    const now = performance.now();
    ms = Math.min(length, ms + (now - last) * Number(speed.value));
    last = now;
    show(ms);
    if (ms < length) animation = requestAnimationFrame(step);
    else halt();
  };
  play.textContent = "Stop";
  step();
}

function halt() {
  cancelAnimationFrame(animation);
  animation = 0;
  play.textContent = "Play";
}
