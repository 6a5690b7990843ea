// The visible countdown to the moment at which an untouched segment is submitted.

const TICK_MS = 250;
const SOON_SECONDS = 30;

export class IdleTimer {
  #deadline = 0;
  #ticker = 0;

  /**
   * @param {HTMLElement} display
   * @param {number} seconds 0 for no timer.
   * @param {(t: number) => void} onExpiry Called with the moment at which the time ran out.
   */
  constructor(display, seconds, onExpiry) {
    this.display = display;
    this.seconds = seconds;
    this.onExpiry = onExpiry;
  }

  restart() {
    if (this.seconds === 0) return;
    this.#deadline = performance.now() + 1000 * this.seconds;
    this.#ticker ||= setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  stop() {
    clearInterval(this.#ticker);
    this.#ticker = 0;
    this.display.hidden = true;
  }

  /** Timers slow down in a hidden tab, so the time left is read from the clock, not counted. */
  #tick() {
    const left = Math.ceil((this.#deadline - performance.now()) / 1000);
    if (left <= 0) return this.onExpiry(this.#deadline);
    const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    this.display.textContent = `Submits in ${clock} without a key`;
    this.display.classList.toggle("soon", left <= SOON_SECONDS);
    this.display.hidden = false;
  }
}
