// Every form that an organiser can reach is failed once, and must come back as it was typed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drop, file, form, openApplication } from "./application.js";
import { press, shows } from "./harness.js";

/** What a person can fill in. */
const FIELDS = "input[name]:not([type=hidden], [type=file]), select[name], textarea[name]";

const SOURCES = Array.from({ length: 12 }, (_, number) => `The flag number ${number} is old.`);

/** A project with every page, in two files and languages, one with an offer, and one with a split. */
async function makeProjects({ page, origin }) {
  const table = (word) => [
    "source,DeepL,Google",
    ...SOURCES.map((text, row) => `${text},${word} ${row},${row} ${word}`),
  ];
  const card = form(page, "Which engine, at what rate?");
  const files = { "de.csv": table("Flagge"), "fr.csv": table("Drapeau") };
  await drop(
    card,
    Object.entries(files).map(([name, rows]) => file(name, rows.join("\n"))),
  );
  await card.getByRole("button", { name: "Start" }).click();
  await page.locator("[action$=sample] [name=from]").fill("English");
  await press(page, "Draw the sample");
  await press(page, "Plan the study");
  await press(page, "Make the links");
  await shows(page, "Add a participant");

  await page.goto(origin);
  const offer = form(page, "Is this offer fair?");
  await drop(offer, [file("a.csv", "a"), file("b.csv", "b")]);
  await offer.getByRole("button", { name: "Get the answer" }).click();
  await page.getByRole("alert").waitFor();

  await page.goto(origin);
  const unit = '<trans-unit id="1"><source>Go on.</source><target>Weiter.</target></trans-unit>';
  await drop(form(page, "Track real jobs"), file("a.xlf", `<xliff><file>${unit}</file></xliff>`));
  await press(page, "Split the job");
  await page.getByLabel("Drafts of unknown origin").check();
  await page.getByLabel("The tool has no clock").check();
  await press(page, "Split the job");
  await shows(page, "Download split 1");
}

/** The pages that links lead to, without the files and the reports. */
async function* pages({ page, origin }) {
  const found = new Set(["/"]);
  for (const path of found) {
    const reply = await page.request.get(origin + path);
    if (!(await reply.text()).includes('aria-label="Breadcrumb"')) continue;
    await page.goto(origin + path);
    const paths = await page
      .locator("a[href^='/']:not([download])")
      .evaluateAll((links) => links.map((link) => link.pathname));
    for (const next of paths) found.add(next);
    yield new URL(page.url()).pathname;
  }
}

/** Each way to send a form that has fields: the places of the form and the button, and where it goes. */
const waysToSend = (page) =>
  page.evaluate(
    (fields) =>
      [...document.forms].flatMap((form, place) =>
        [...form.querySelectorAll("button")].flatMap((button, index) => {
          if (button.type !== "submit" || !form.querySelector(fields)) return [];
          const to = button.hasAttribute("formaction") ? button.formAction : form.action;
          // One project, study or review stands for all.
          const route = new URL(to).pathname.replace(
            /^\/(projects|studies|reviews)\/[^/]+/,
            "/$1/*",
          );
          const names = [...form.querySelectorAll(fields)].map((field) => field.name);
          return { place, index, route, id: [route, button.name, ...names].join(" ") };
        }),
      ),
    FIELDS,
  );

/** Gives every field another value, and text fields nonsense. Says what should come back. */
const spoil = (form, forgesOption) =>
  form.evaluate(
    (form, [fields, forgesOption]) => {
      for (const details of document.querySelectorAll("details")) details.open = true;
      const typed = {};
      for (const [number, field] of [...form.querySelectorAll(fields)].entries()) {
        const isKey = field.type === "password" || field.name.startsWith("key");
        if (field.type === "checkbox") field.checked = !field.checked;
        else if (field.options) field.selectedIndex = (field.selectedIndex + 1) % field.length;
        else field.value = isKey ? `s3cret${number}` : `no ${number} <b>"é`;
        if (!isKey) typed[field.name] = field.type === "checkbox" ? field.checked : field.value;
      }
      if (forgesOption) {
        const list = form.querySelector("select");
        list.add(new Option("no such thing", "no such thing", true, true));
        delete typed[list.name];
      }
      return typed;
    },
    [FIELDS, forgesOption],
  );

/** Sends a form with its fields spoilt. Says whether it was refused, and checks what came back then. */
async function isRefused(page, { place, index, route }, forgesOption) {
  const form = page.locator("form").nth(place);
  const typed = await spoil(form, forgesOption);
  const button = form.locator("button").nth(index);
  const needsFile = (await button.getAttribute("data-needs")) === "files";
  for (const input of await form
    .locator(needsFile ? "[type=file]" : "[type=file][required]")
    .all()) {
    await input.setInputFiles(file("broken.xlsx", "PK\x03\x04 and no more"));
  }
  await Promise.all([page.waitForEvent("load"), button.click()]);
  await page.locator("main:not(:has(#progress))").waitFor();
  assert.notEqual(await page.title(), "That did not work", `${route} leaves its page`);
  if (!(await page.locator(".trouble[role=alert]").isVisible())) return false;

  const shown = await page
    .locator(FIELDS)
    .evaluateAll((all) =>
      all.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]),
    );
  if (route.startsWith("/begin/")) {
    // A name becomes the project's title. The example needs no site, and finished files no split.
    assert.ok((await page.locator("body").textContent()).includes(typed.project ?? ""));
    for (const name of index > 0 ? ["project", "site", "whole_files"] : ["project"])
      delete typed[name];
  }
  const same = Object.fromEntries(shown.filter(([name]) => name in typed));
  assert.deepEqual(same, typed, route);
  assert.doesNotMatch(await page.content(), /s3cret/, route);
  return true;
}

test("every form that is refused comes back as it was typed, but for keys", async (t) => {
  const app = await openApplication(t);
  const { page, origin } = app;
  page.on("dialog", (dialog) => dialog.accept());
  await makeProjects(app);
  const ways = new Map();
  for await (const path of pages(app)) {
    for (const way of await waysToSend(page)) {
      // A project's own address leads to its latest page, which a form that is taken may change.
      const known = ways.get(way.id)?.path;
      if (!known || /^\/projects\/[^/]+$/.test(known)) ways.set(way.id, { ...way, path });
    }
  }

  const refused = new Set();
  // A form of lists alone takes any choice, so first it gets one that it never offered.
  const attempt = async ({ id, path }, forgesOption) => {
    await page.goto(origin + path);
    // After a refusal a form may have gained a field, such as the encoding.
    const found = await waysToSend(page);
    const way = found.find((way) => way.id === id) ?? found.find((way) => way.id.startsWith(id));
    assert.ok(way, `${path} no longer has ${id}`);
    const lists = page.locator("form").nth(way.place).locator(FIELDS);
    const isOneList =
      (await lists.count()) === 1 && (await lists.and(page.locator("select")).count()) === 1;
    if (forgesOption && (!isOneList || path === "/")) return;
    if (await isRefused(page, way, forgesOption)) refused.add(way.route);
  };
  for (const forgesOption of [true, false]) {
    // Pages are gone through from the last, since a form that is taken may add to those above it.
    for (const way of [...ways.values()].reverse()) await attempt(way, forgesOption);
  }
  const routes = new Set([...ways.values()].map((way) => way.route));
  t.diagnostic([...routes].join(" "));
  assert.deepEqual(refused, routes);
  assert.ok(routes.has("/projects/*/steps/start") && routes.has("/studies/*/reviews"));
});

test("chosen files are named, and one that came after its namesake says so", async (t) => {
  const { page } = await openApplication(t);
  const offer = form(page, "Is this offer fair?");
  const job = (document) =>
    `document,origin,words,minutes\n${document}-1,mt,900,120\n${document}-2,typed,800,140\n`;
  await drop(offer, [file("a.csv", job("x")), file("<b>.csv", job("y"))]);
  assert.equal(await offer.locator(".chosen").textContent(), "a.csv, <b>.csv");
  await offer.getByRole("button", { name: "Get the answer" }).click();
  await shows(page, "Download the page to share");

  const again = page.locator("form", { has: page.locator("[type=file]") }).first();
  await drop(again, file("a.csv", job("z")));
  await Promise.all([page.waitForEvent("load"), again.getByRole("button").last().click()]);
  await page.getByText("a.csv (dropped in later)").waitFor({ state: "attached" });
});
