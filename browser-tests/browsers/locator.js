// The part of Playwright's locators that the tests use, over classic WebDriver.

import { until } from "./processes.js";

/** The name under which WebDriver passes an element. */
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** Runs in the page, and gives the elements that a query names. */
function resolve(query) {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  const matches = (text) =>
    query.exact
      ? squeezed(text) === query.text
      : squeezed(text).toLowerCase().includes(query.text.toLowerCase());
  // Reading `element.labels` makes WebKitGTK 2.50 abort when it later collects that page's garbage.
  const labels = all("label");
  const label = (element) =>
    element.ariaLabel ?? labels.find(({ control }) => control === element)?.textContent;
  const roles = { button: "button", link: "a", textbox: 'textarea, input[type="text"]' };
  const hasText = (element) => matches(element.textContent);
  const finders = {
    css: () => all(query.selector),
    role: () =>
      all(roles[query.role])
        .filter((element) => element.getClientRects().length > 0)
        .filter((element) => matches(label(element) ?? element.textContent)),
    label: () => all("body *").filter((element) => label(element) && matches(label(element))),
    text: () =>
      all("body :not(noscript)").filter(
        (each) => hasText(each) && ![...each.children].some(hasText),
      ),
    or: () => query.queries.flatMap(resolve),
    at: () => [resolve(query.among).at(query.index)].filter(Boolean),
  };
  const isWithin = (element) => resolve(query.within).some((outer) => outer.contains(element));
  return finders[query.kind]().filter((element) => !query.within || isWithin(element));
}

export class Locator {
  /** Without a query it is the whole page. */
  constructor(page, query) {
    Object.assign(this, { page, query });
  }

  #find = (query) => new Locator(this.page, { within: this.query, ...query });
  locator = (selector) => this.#find({ kind: "css", selector });
  getByText = (text, { exact } = {}) => this.#find({ kind: "text", text, exact });
  getByLabel = (text) => this.#find({ kind: "label", text });
  getByRole = (role, { name = "", exact } = {}) =>
    this.#find({ kind: "role", role, text: name, exact });
  or = (other) => new Locator(this.page, { kind: "or", queries: [this.query, other.query] });
  nth = (index) => new Locator(this.page, { kind: "at", among: this.query, index });
  first = () => this.nth(0);
  last = () => this.nth(-1);

  #withAll(use, value) {
    const script = `${resolve}; return (${use})(resolve(arguments[0]), arguments[1]);`;
    return this.page.execute(script, this.query, value);
  }

  count = () => this.#withAll((all) => all.length);
  allTextContents = () => this.#withAll((all) => all.map((element) => element.textContent));
  isVisible = () => this.#withAll(([first]) => first?.getClientRects().length > 0);
  waitFor = () => until(this.isVisible, JSON.stringify(this.query));

  async #withFirst(use, value) {
    const script = `([first], value) => first && [(${use})(first, value) ?? null]`;
    return (await until(() => this.#withAll(script, value), JSON.stringify(this.query)))[0];
  }

  evaluate(use, value) {
    return this.#withFirst(use, value);
  }

  inputValue = () => this.#withFirst((element) => element.value);
  textContent = () => this.#withFirst((element) => element.textContent);
  innerText = this.textContent;
  isChecked = () => this.#withFirst((element) => element.checked);
  getAttribute = (name) => this.#withFirst((element, key) => element.getAttribute(key), name);

  async elementHandle() {
    const found = await this.#withFirst((element) => element);
    const isGone = () =>
      this.page.execute("return !arguments[0].isConnected", found).catch(() => true);
    return { click: this.click, waitForElementState: () => until(isGone) };
  }

  async #point(clicks, position) {
    await this.waitFor();
    const [x, y] = await this.#withFirst((element, at) => {
      element.scrollIntoView({ block: "center" });
      const { left, top, width, height } = element.getClientRects()[0];
      return [left + (at?.x ?? width / 2), top + (at?.y ?? height / 2)].map(Math.round);
    }, position);
    const click = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    const actions = [
      { type: "pointerMove", x, y, duration: 0 },
      ...Array(clicks).fill(click).flat(),
    ];
    await this.page.act({ type: "pointer", id: "mouse", actions });
  }

  hover = () => this.#point(0);
  dblclick = ({ position } = {}) => this.#point(2, position);
  click = async () => {
    await this.waitFor();
    const found = await this.#withFirst((element) => element);
    await this.page.command("POST", `element/${found[ELEMENT]}/click`, {});
  };
  check = this.click;

  async press(keys) {
    await this.#withFirst((element) => element.focus());
    await this.page.keyboard.press(keys);
  }

  async fill(text) {
    await this.#withFirst((element) => {
      element.focus();
      element.select();
    });
    await (text ? this.page.keyboard.insertText(text) : this.page.keyboard.press("Delete"));
  }

  selectOption(value) {
    return this.#withFirst((element, chosen) => {
      element.value = chosen;
      element.dispatchEvent(new Event("change", { bubbles: true }));
    }, value);
  }
}
