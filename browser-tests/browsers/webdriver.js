// Firefox and WebKitGTK behind the part of Playwright's API that the tests use. Playwright itself
// drives its own patched builds, and Debian's speak classic WebDriver.

import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Locator } from "./locator.js";
import { Network } from "./network.js";
import { start, startDisplay, until } from "./processes.js";

/** From the WebDriver specification's table of keys. */
const KEYS = {
  Backspace: "\uE003",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
  F8: "\uE038",
};

/** Contexts of the browser that `driver` starts. Starting is slow, so those that close are used again. */
export async function launchDriver(driver, capabilities) {
  const display = await startDisplay();
  const all = [];
  return {
    async newContext() {
      const context = all.find((each) => each.isClosed) ?? new Context();
      context.isClosed = false;
      if (all.includes(context)) return context;
      all.push(context);
      await context.start(driver, capabilities, display.env);
      return context;
    },
    async close() {
      await Promise.all(all.map((context) => context.quit())).finally(display.stop);
    },
  };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A browser of its own, since a driver has one session at a time. */
class Context {
  network = new Network();
  /** The tab that commands go to. */
  current = null;
  #hasPage = false;

  async start(driver, capabilities, env) {
    const port = await freePort();
    this.driver = start(driver, [`--port=${port}`], env);
    this.address = `http://127.0.0.1:${port}/session`;
    await until(() => fetch(new URL("status", this.address)));
    const httpProxy = await this.network.listen();
    const proxy = { proxyType: "manual", httpProxy, sslProxy: httpProxy };
    const alwaysMatch = { ...capabilities, proxy };
    const { sessionId } = await this.command("POST", "", { capabilities: { alwaysMatch } });
    this.address += `/${sessionId}`;
    this.current = await this.command("GET", "window");
  }

  async command(method, path, body) {
    const reply = await fetch(path ? `${this.address}/${path}` : this.address, {
      method,
      signal: AbortSignal.timeout(60_000),
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const { value } = await reply.json();
    if (!reply.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  async newPage() {
    const tab = this.#hasPage && (await this.command("POST", "window/new", { type: "tab" }));
    this.#hasPage = true;
    return new Page(this, tab ? tab.handle : this.current);
  }

  async setOffline(isOffline) {
    this.network.isOffline = isOffline;
  }

  /** Classic WebDriver reports no errors of a page. */
  on() {}

  /** Storage need not be cleared, since each test's study has a host and so an origin of its own. */
  async close() {
    const [first, ...others] = await this.command("GET", "window/handles");
    for (const handle of others) await new Page(this, handle).command("DELETE", "window");
    await new Page(this, first).goto("about:blank");
    this.network.isOffline = false;
    this.network.routes.clear();
    [this.#hasPage, this.isClosed] = [false, true];
  }

  async quit() {
    this.network.close();
    await this.command("DELETE", "").finally(this.driver.stop);
  }
}

class Page extends Locator {
  #context;
  #handle;
  #url;
  #lastCommand = Promise.resolve();

  constructor(context, handle) {
    super();
    [this.page, this.#context, this.#handle] = [this, context, handle];
  }

  /** Commands reach the driver in the order of their calls, also when one is not awaited. */
  command(...request) {
    const send = () => this.#send(request);
    this.#lastCommand = this.#lastCommand.then(send, send);
    return this.#lastCommand;
  }

  async #send(request) {
    if (this.#context.current !== this.#handle)
      await this.#context.command("POST", "window", { handle: this.#handle });
    this.#context.current = this.#handle;
    return this.#context.command(...request);
  }

  execute = (script, ...args) => this.command("POST", "execute/sync", { script, args });
  act = (source) => this.command("POST", "actions", { actions: [source] });
  context = () => this.#context;
  url = () => this.#url;
  setContent = (html) => this.execute("document.body.innerHTML = arguments[0]", html);
  content = () => this.evaluate(() => document.documentElement.outerHTML);
  reload = () => this.goto(this.#url, "refresh");
  waitForTimeout = sleep;
  waitForFunction = (holds) => until(() => this.evaluate(holds), holds);
  waitForLoadState = () => this.waitForFunction(() => document.readyState === "complete");
  route = (pattern, handle) => this.#context.network.routes.set(pattern.replace("**", ""), handle);

  evaluate(use, value) {
    return this.execute(`return (${use})(arguments[0])`, value);
  }

  async goto(url, command = "url") {
    this.#url = url;
    await this.command("POST", command, { url });
    // WebKit's driver answers before the page's modules have run.
    await this.waitForLoadState();
  }

  /** Only `load`. */
  async waitForEvent() {
    const before = await this.evaluate(() => performance.timeOrigin);
    await until(async () => (await this.evaluate(() => performance.timeOrigin)) !== before);
    await this.waitForLoadState();
  }

  /** Each chord's keys go down in turn, and up in reverse. */
  #strike(chords) {
    const all = (type, keys) => keys.map((key) => ({ type, value: KEYS[key] ?? key }));
    const actions = chords.flatMap((keys) => [
      ...all("keyDown", keys),
      ...all("keyUp", keys.toReversed()),
    ]);
    return this.act({ type: "key", id: "keyboard", actions });
  }

  keyboard = {
    press: (keys) => this.#strike([keys.split("+")]),
    type: (text) => this.#strike([...text].map((letter) => [letter])),
    insertText: (text) =>
      this.evaluate((all) => document.execCommand("insertText", false, all), text),
  };
}
