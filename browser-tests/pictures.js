// Remakes the manual's pictures in docs/pictures, from the worked examples of its guides.
// Run it by hand: `node browser-tests/pictures.js`. It needs Chromium and pngquant.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { drop, file, form, openApplication } from "./application.js";
import { goOn, press, workplace } from "./harness.js";

/** @import { Locator, Page } from "playwright-core" */

const DOCS = join(import.meta.dirname, "../docs");
/** Tall enough that no page scrolls, so that an element's place is its place in the picture. */
const VIEWPORT = { width: 960, height: 3000 };
const MARGIN_PX = 8;
/** The pictures are embedded in the binary. */
const MAX_BYTES = 70_000;

/**
 * Saves the band of the page from the top of `first` to the bottom of `last`.
 * @param {string} name
 * @param {Locator} first
 * @param {Locator} last
 */
async function savePicture(name, first, last) {
  const page = first.page();
  await page.setViewportSize(VIEWPORT);
  await page.mouse.move(0, 0);
  const [top, bottom] = [await first.boundingBox(), await last.boundingBox()];
  assert.ok(top && bottom, `${name}: its first or last element is hidden`);
  const y = Math.max(0, top.y - MARGIN_PX);
  const clip = { x: 0, y, width: VIEWPORT.width, height: bottom.y + bottom.height + MARGIN_PX - y };
  const screenshot = await page.screenshot({ clip, animations: "disabled" });
  const path = join(DOCS, "pictures", `${name}.png`);
  const options = ["--nofs", "--strip", "--speed", "1", "--force", "--output", path];
  execFileSync("pngquant", [...options, "64", "-"], { input: screenshot });
  assert.ok(readFileSync(path).length <= MAX_BYTES, `${name}.png is too large`);
}

/**
 * The simulated table that a guide prints, so that its picture shows what a reader gets.
 * @param {string} guide
 * @param {string} name The file's name in the guide.
 */
function tableIn(guide, name) {
  const table = readFileSync(join(DOCS, guide), "utf8").match(/```csv\n(.*,simulated\n[^`]*)```/);
  assert.ok(table, `${guide} has no simulated table`);
  return file(name, table[1]);
}

/**
 * Presses a button, and waits until the work that it starts is done.
 * @param {Page} page
 * @param {Page | Locator} within
 * @param {string} name
 */
async function submit(page, within, name) {
  await Promise.all([page.waitForEvent("load"), press(within, name)]);
  await page.locator("main:not(:has(#progress))").waitFor();
}

test("the first page, and the freelancer's answer", async (t) => {
  const { page } = await openApplication(t);
  await savePicture("first-page", page.locator("h1"), page.locator(".questions"));

  const card = form(page, "Is this offer fair?");
  await drop(card, tableIn("freelancer.md", "my-jobs.csv"));
  await card.getByLabel("Discount offered").fill("35");
  await card.getByLabel("Your rate").fill("0.10");
  await submit(page, card, "Get the answer");
  await savePicture(
    "offer",
    page.getByText("Simulated data").first(),
    page.locator("table").first(),
  );
});

test("the rate card", async (t) => {
  const { page } = await openApplication(t);
  const card = form(page, "Track real jobs");
  await drop(card, tableIn("real-jobs.md", "jobs.csv"));
  await submit(page, card, "These are finished");
  await page.getByLabel("Full rate for a word").fill("0.10");
  await page.getByLabel("MT was withheld at random").check();
  await submit(page, page, "Get the answer");
  const heading = page.getByRole("heading", { name: "Rate card", exact: true });
  await savePicture("rate-card", heading, page.getByRole("region", { name: "Table Rate card" }));
});

test("the manager's screens", async (t) => {
  const app = await openApplication(t);
  const { page } = app;
  await submit(page, form(page, "Which engine, at what rate?"), "Try the example");
  await app.reach("What is in each column?");
  await savePicture("columns", page.locator(".steps"), page.locator(".columns > div").nth(8));

  await submit(page, page, "Draw the sample");
  await submit(page, page, "Plan the study");
  await page.getByLabel("Full rate for a word").fill("0.10");
  await submit(page, page, "Update the figures");
  await savePicture("plan", page.locator("h1"), page.locator("table").first());
});

test("the editor", async (t) => {
  const app = await openApplication(t);
  app.run("example");
  const content = ["--content", "simulated-study.csv", "--column", "engine=condition"];
  const design = ["--participants", "6", "--warmup", "0", "--no-questionnaires"];
  const made = JSON.parse(app.run("study", "new", "demo", ...content, ...design, "--json"));
  const { path } = made.participants.find(
    (person) => person.target_lang === "de" && person.assignments[0].condition !== "ht",
  );
  await app.page.goto(app.origin + path);
  await press(app.page, "I agree");
  await goOn(app.page);
  await savePicture("editor", app.page.locator("body"), app.page.locator("main"));
});

test("the example's report", async (t) => {
  const place = workplace(t);
  place.run("example");
  const terms = ["--offer", "35%", "--rate", "0.10", "--currency", "EUR"];
  place.run("analyze", "simulated-study.csv", ...terms);
  const page = await place.computer();
  await page.goto(pathToFileURL(join(place.folder, "postedit-report/report.html")).href);
  await savePicture("report", page.locator(".kicker").first(), page.locator(".plot").first());
});
