// Who can reach what, and what is left after a withdrawal.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  box,
  confirm,
  content,
  emptied,
  inspect,
  PLAIN,
  press,
  saved,
  shows,
  startStudy,
  type,
} from "./harness.js";

const post = (url, body, headers = {}) =>
  fetch(url, {
    method: "POST",
    redirect: "manual",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...headers },
  });

test("a participant downloads their data, withdraws, and leaves no trace", async (t) => {
  const study = await startStudy(t, content("de", 2), { participants: 2, flags: PLAIN });
  const pages = [await study.begin(0), await study.begin(1)];
  for (const [page, word] of [
    [pages[0], "Zebrastreifen"],
    [pages[1], "Bleibtda"],
  ]) {
    await type(page, word);
    await confirm(page);
    await saved(page);
  }
  const data = await (await fetch(study.loopback(`${study.people[0].path}/data`))).text();
  assert.ok(data.includes("Zebrastreifen") && !data.includes("Bleibtda"));

  const [page] = pages;
  await page.getByRole("link", { name: "Withdraw" }).click();
  await shows(page, "Withdraw from the study?");
  await inspect(page, "withdraw");
  await press(page, "Withdraw and erase my data");
  await shows(page, "Your data has been erased");
  await inspect(page, "erased");

  const files = readdirSync(study.folder).filter((it) => it.startsWith("postedit.db"));
  const onDisk = files.map((it) => readFileSync(join(study.folder, it), "latin1")).join();
  assert.ok(!onDisk.includes("Zebrastreifen") && onDisk.includes("Bleibtda"));
  await emptied(page);
  const { origins } = await page.context().storageState({ indexedDB: true });
  assert.doesNotMatch(JSON.stringify(origins), new RegExp(study.people[0].path));
  await page.goto(study.url(study.people[0].path));
  await shows(page, "does not lead to a study");
  await inspect(page, "unknown-link");
});

test("the organiser's pages need the current key, and a form from elsewhere is refused", async (t) => {
  const study = await startStudy(t, content("de", 2), { flags: PLAIN });
  for (const path of [
    "",
    "/report",
    "/export/events.jsonl",
    "/participants/P01",
    "/participants/P01/0/0",
  ]) {
    const response = await fetch(study.loopback(`/studies/pilot${path}`), { redirect: "manual" });
    assert.equal(response.headers.get("location"), "/login");
  }
  const page = await study.logIn();
  const [{ name, value, httpOnly, sameSite }] = await page.context().cookies();
  assert.deepEqual([httpOnly, sameSite], [true, "Strict"]);
  const add = (origin) =>
    fetch(study.loopback("/studies/pilot"), {
      method: "POST",
      redirect: "manual",
      body: new URLSearchParams(),
      headers: { Cookie: `${name}=${value}`, Origin: origin },
    });
  assert.equal((await add("http://other.test")).status, 403);
  assert.equal((await add(study.loopback(""))).status, 303);

  study.run("study", "key");
  await page.reload();
  await page.getByLabel("Key").fill(study.key);
  await press(page, "Log in");
  await shows(page, "not the current key");
  await inspect(page, "login");
});

test("the organiser adds, relinks and replaces people midway", async (t) => {
  const study = await startStudy(t, content("de", 2), { participants: 2, flags: PLAIN });
  const worker = await study.begin(0);
  await type(worker, "alt");
  await confirm(worker);
  await saved(worker);

  const page = await study.logIn();
  page.on("dialog", (it) => it.accept());
  await page.goto(study.url("/studies/pilot/participants/P02"));
  await press(page, "Make a new link");
  await page.goto(study.url("/studies/pilot/participants/P01"));
  await press(page, "Replace with someone new");
  await page.getByRole("heading", { name: "P03" }).waitFor();
  await page.goto(study.url("/studies/pilot"));
  await press(page, "Add a participant");
  await press(page, "Copy link of P04");
  await shows(page, "Copied");

  assert.equal((await fetch(study.loopback(study.people[1].path))).status, 404);
  assert.deepEqual(study.rows(), []);
  assert.equal(study.rows("--all")[0].replaced, 1);
  await worker.reload();
  await shows(worker, "Your part in this study has ended");
  await inspect(worker, "replaced");
});

test("nothing is recorded before consent, and one link cannot write to another's log", async (t) => {
  const study = await startStudy(t, content("de", 2), { participants: 2, flags: PLAIN });
  const other = (path) => study.loopback(study.people[1].path + path);
  assert.equal((await post(other("/session"), { session: "abc", take_over: true })).status, 403);

  const page = await study.begin(0);
  const batch = (await page.waitForRequest("**/events")).postDataJSON();
  assert.equal((await post(other("/events"), batch)).status, 410);
  assert.equal(
    (await post(other("/events"), { ...batch, padding: "x".repeat(2 ** 20) })).status,
    413,
  );
});

test("sources, MT, translations and answers stay text on every page", async (t) => {
  const markup = '<img src=x onerror="document.title=1"';
  const rows = content("de", 2, { alpha: markup }).map((it) => ({
    ...it,
    source: markup,
    document: markup + it.document,
  }));
  const file = `after = []\n[texts]\nconsent = '${markup}'\n[[before]]\nid = 'note'\nquestion = '${markup}'`;
  const study = await startStudy(t, rows, { file, flags: ["--warmup", "0"] });
  const page = await study.computer();
  const staysText = async (it) => {
    await it.locator("body", { hasText: "<img src=x" }).waitFor();
    assert.equal(await it.locator("img").count(), 0);
  };
  await page.goto(study.url(study.people[0].path));
  await staysText(page);
  await press(page, "I agree");
  await press(page, "Continue");
  await page.getByRole("textbox").fill(`${markup}>`);
  await press(page, "Continue");
  for (const _ of [1, 2, 3, 4]) {
    await box(page).fill(`${markup}>`);
    await staysText(page);
    await confirm(page);
  }
  await shows(page, "completion code");

  const organiser = await study.logIn();
  for (const path of ["participants/P01", "participants/P01/0/0", "report"]) {
    await organiser.goto(study.url(`/studies/pilot/${path}`));
    await staysText(organiser);
  }
});
