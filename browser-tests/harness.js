// A real server and a real Chromium for one test, talking over loopback under a plain-HTTP name.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { BINARY } from "./binary.js";
import { BROWSER, HOST, launch } from "./browsers/index.js";
import { until } from "./browsers/processes.js";

export { BINARY };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Launched when a test first needs it. */
let launched;
after(async () => (await launched)?.close());

/** A test that needs more than WebDriver can do, and so does not exist for the other browsers. */
export const testInChromium = BROWSER === "chromium" ? test : () => {};

/** An empty folder with a server to be started in it, and browsers, until the test ends. */
export function workplace(t, { expectsViolations = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "postedit-"));
  let server;
  const contexts = [];
  const faults = [];
  const place = {
    folder,
    run: (...words) => execFileSync(BINARY, words, { cwd: folder, encoding: "utf8" }),
    /** Starts a server, and gives what it printed. */
    async launch(words, env = {}) {
      server = spawn(BINARY, [...words, "--json"], {
        cwd: folder,
        env: { ...process.env, ...env },
        stdio: ["ignore", "pipe", "inherit"],
      });
      return JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    },
    async kill() {
      if (server?.kill("SIGKILL")) await once(server, "exit");
    },
    /** A page in a browser of its own, as on another computer. */
    async computer(options = {}) {
      launched ??= launch();
      const browser = await launched;
      const context = await browser.newContext({
        viewport: { width: 1280, height: 760 },
        ...options,
      });
      contexts.push(context);
      context.on("weberror", (it) => faults.push(it.error()));
      context.on(
        "console",
        (it) =>
          !expectsViolations && /Content Security Policy/.test(it.text()) && faults.push(it.text()),
      );
      return context.newPage();
    },
  };
  t.after(async () => {
    await Promise.all(contexts.map((it) => it.close())).finally(place.kill);
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  return place;
}

let studiesStarted = 0;

/** Makes a study of `rows`, and serves it until the test ends. */
export async function startStudy(t, rows, { participants = 1, file = "", flags = [] } = {}) {
  const place = workplace(t);
  const { folder, run } = place;
  const lines = (...words) =>
    run(...words)
      .split("\n")
      .filter(Boolean)
      .map((it) => JSON.parse(it));
  writeFileSync(join(folder, "content.jsonl"), rows.map((it) => JSON.stringify(it)).join("\n"));
  writeFileSync(join(folder, "study.toml"), file);
  const content = ["--content", "content.jsonl", "--file", "study.toml"];
  const made = run(
    "study",
    "new",
    "pilot",
    ...content,
    "--participants",
    `${participants}`,
    "--json",
    ...flags,
  );

  // A browser may be used again, and so may a port. Only a new host hides what an earlier test stored.
  const host = `${++studiesStarted}.${HOST}`;
  let port = 0;
  const study = {
    ...place,
    people: JSON.parse(made).participants,
    rows: (...more) => lines("study", "export", "pilot", "--to", "jsonl", ...more),
    events: () => lines("study", "events", "pilot"),
    analyze: (...more) => JSON.parse(run("analyze", "--study", "pilot", "--json", ...more)),
    url: (path = "") => `http://${host}:${port}${path}`,
    loopback: (path) => `http://127.0.0.1:${port}${path}`,
    async serve() {
      const { url, key } = await place.launch(["serve", "--listen", `127.0.0.1:${port}`]);
      port = new URL(url).port;
      study.key ??= key;
    },
    /** Stops the server, and starts it on another database, into which `fill` may put something. */
    async serveAnotherDatabase(fill = () => {}) {
      await place.kill();
      for (const file of readdirSync(folder).filter((name) => name.startsWith("postedit.db")))
        rmSync(join(folder, file), { recursive: true });
      fill();
      await study.serve();
    },
    /** Takes a participant as far as their first segment. */
    async begin(person = 0) {
      const page = await study.computer();
      await page.goto(study.url(study.people[person].path));
      await press(page, "I agree");
      await goOn(page);
      return page;
    },
    async logIn() {
      const page = await study.computer();
      await page.goto(study.url("/"));
      await page.getByLabel("Key").fill(study.key);
      await press(page, "Log in");
      await button(page, "Log out").waitFor();
      return page;
    },
  };
  await study.serve();
  return study;
}

/** A study, and the page of someone whose first document is in `condition`. */
export async function beginIn(t, condition, rows = content("de", 2), options = {}) {
  const study = await startStudy(t, rows, { participants: 2, flags: PLAIN, ...options });
  const page = await study.begin(
    study.people.findIndex((person) => person.assignments[0].condition === condition),
  );
  const firstRow = async () => {
    await confirm(page);
    await saved(page);
    return study.rows()[0];
  };
  return { study, page, firstRow };
}

/** `documents` documents of two sentences, with an output for each of `engines`. */
export function content(lang, documents, engines = { alpha: "Entwurf" }) {
  return Array.from({ length: 2 * documents }, (_, index) => ({
    document: `doc${Math.floor(index / 2)}`,
    segment: (index % 2) + 1,
    source_lang: "en",
    target_lang: lang,
    source: `The old flag number ${index} rarely appeared.`,
    ...Object.fromEntries(
      Object.entries(engines).map(([name, it]) => [`mt:${name}`, `${it} ${index}`]),
    ),
  }));
}

export const PLAIN = ["--warmup", "0", "--no-questionnaires"];

export const box = (page) => page.getByRole("textbox", { name: "Translation" });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const press = (page, name) => button(page, name).click();
export const shows = (page, text) => page.getByText(text).first().waitFor();
export const saved = (page) => page.getByText("Saved", { exact: true }).waitFor();

/** Waits until the page's localStorage is empty, and otherwise says what is left in it. */
export const emptied = (page) =>
  until(async () => {
    assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);
    return true;
  }, "an empty localStorage");

/** Presses Continue until a segment is open. */
export async function goOn(page) {
  for (;;) {
    await box(page).or(button(page, "Continue")).waitFor();
    if (await box(page).isVisible()) return;
    const pressed = await button(page, "Continue").elementHandle();
    await pressed.click();
    await pressed.waitForElementState("hidden").catch(() => {});
  }
}

/** Replaces the open segment's text by typing. */
export async function type(page, text) {
  await box(page).press("Control+a");
  await page.keyboard.type(text);
}

export async function confirm(page) {
  const open = await box(page).elementHandle();
  await page.keyboard.press("Control+Enter");
  await open.waitForElementState("hidden").catch(() => {});
}

/** Types and confirms each text in turn. */
export async function translate(page, ...texts) {
  for (const text of texts) {
    await goOn(page);
    await type(page, text);
    await confirm(page);
  }
}

/** Types Japanese as an input method does: keys with code 229, a growing draft, then the result. */
export async function compose(page, letters, result) {
  const devtools = await page.context().newCDPSession(page);
  const key = (name) =>
    devtools.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: name,
      windowsVirtualKeyCode: 229,
      modifiers: name === "Enter" ? 2 : 0,
    });
  for (let length = 1; length <= letters.length; length++) {
    await key("Process");
    const text = letters.slice(0, length);
    await devtools.send("Input.imeSetComposition", {
      text,
      selectionStart: length,
      selectionEnd: length,
    });
  }
  // Ctrl+Enter belongs to the input method here, and must not confirm.
  await key("Enter");
  await devtools.send("Input.insertText", { text: result });
  await devtools.detach();
}

/** In Chromium, checks a page with axe-core, and saves pictures of it if SCREENSHOTS names a folder. */
export async function inspect(page, name) {
  if (BROWSER !== "chromium") return;
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => axe.run());
  assert.deepEqual(
    violations.map((it) => `${name}: ${it.id} at ${it.nodes[0].html}`),
    [],
  );
  if (!process.env.SCREENSHOTS) return;
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 760 });
    await page.screenshot({
      path: join(process.env.SCREENSHOTS, `${name}-${width}.png`),
      fullPage: true,
    });
  }
}
