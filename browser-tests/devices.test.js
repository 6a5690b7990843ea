// One participant's work across devices, clocks, links and databases.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BROWSER } from "./browsers/index.js";
import { until } from "./browsers/processes.js";
import {
  box,
  button,
  content,
  emptied,
  inspect,
  PLAIN,
  press,
  saved,
  shows,
  startStudy,
  translate,
  type,
} from "./harness.js";

async function begin(t) {
  const study = await startStudy(t, content("de", 2), { flags: PLAIN });
  return { study, page: await study.begin(), link: study.url(study.people[0].path) };
}

async function takeOver(study, link) {
  const page = await study.computer();
  await page.goto(link);
  await press(page, "Continue here");
  await box(page).waitFor();
  return page;
}

/** Confirms a text that the server does not hear of, and leaves the page. */
async function confirmOffline(study, page, text) {
  await study.kill();
  await translate(page, text);
  await page.goto("about:blank");
  await page.waitForTimeout(300);
  await study.serve();
}

/** Firefox may drop what a closing page writes last, its goodbye. The next page then asks, as after a crash. */
async function comeBack(page, link, progress) {
  await page.goto(link);
  await page.getByText(progress).or(button(page, "Continue here")).waitFor();
  if (await button(page, "Continue here").isVisible()) await press(page, "Continue here");
  await shows(page, progress);
}

const targets = (study) => study.rows().map((row) => row.target);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const countedSeconds = (study) => total(study.rows("--all").map((row) => row.seconds));

/** How long each stay of some sessions lasted by its page's own clock, together. */
function loggedSeconds(study, ...sessions) {
  const events = study.events().filter(({ session }) => sessions.includes(session));
  const stays = events.flatMap(({ event }, index) => {
    const close = events.slice(index).find((later) => later.event.type === "close");
    return event.type === "open" ? [close.event.t - event.t] : [];
  });
  return total(stays) / 1000;
}

async function pause(page) {
  await page.keyboard.press("Escape");
  await saved(page);
}

/** Checks that a browser keeps nothing, from a page of the server that has no script. */
async function keepsNothing(page, study) {
  await page.goto(study.url("/login"));
  const kept = await page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open("postedit").onsuccess = ({ target }) => {
          const all = target.result.transaction("outbox").objectStore("outbox").getAll();
          all.onsuccess = () => resolve([...all.result, ...Object.values(localStorage)]);
        };
      }),
  );
  assert.deepEqual(kept, []);
}

test("a look from a phone takes no time from work that goes on offline", async (t) => {
  const { study, page, link } = await begin(t);
  await page.context().setOffline(true);
  await translate(page, "eins");
  const phone = await takeOver(study, link);
  // A closing page's last events may be dropped, so the look lasts until the server has heard of it.
  const isHeard = ({ session, event }) => session === 2 && event.type === "beat";
  await until(() => study.events().some(isHeard));
  await phone.goto("about:blank");
  await page.waitForTimeout(1500);
  await translate(page, "zwei");
  await page.context().setOffline(false);
  await shows(page, "Your work here is kept");
  await saved(page);
  assert.deepEqual(targets(study), ["eins", "zwei"]);
  assert.ok(Math.abs(countedSeconds(study) - loggedSeconds(study, 1)) < 0.01);
  assert.ok(study.rows()[0].overlap_seconds > 0);
});

test("setting the computer's clock before a reload changes nothing", async (t) => {
  const { study, page } = await begin(t);
  await page.evaluate(() => {
    const now = Date.now;
    Date.now = () => now() + 1500;
  });
  await translate(page, "eins");
  await type(page, "zwei");
  await page.reload();
  await box(page).waitFor();
  await page.waitForTimeout(2000);
  await pause(page);
  assert.ok(Math.abs(countedSeconds(study) - loggedSeconds(study, 1, 2)) < 0.01);
});

test("work that one browser kept is sent, though the study was finished in another", async (t) => {
  const { study, page, link } = await begin(t);
  await confirmOffline(study, page, "zuerst");
  const other = await takeOver(study, link);
  await translate(other, "a", "b", "c", "d");
  await shows(other, "completion code");
  await page.goto(link);
  await emptied(page);
  await shows(page, "all your work is saved");
  assert.ok(study.events().some(({ event }) => event.text === "zuerst"));
  assert.deepEqual([targets(study)[0], study.rows()[0].conflicting_edits], ["a", 1]);
});

test("after a conflict, the editor and her own data have the text of the export", async (t) => {
  const { study, page, link } = await begin(t);
  await page.context().setOffline(true);
  const other = await takeOver(study, link);
  await translate(other, "vorher");
  await pause(other);
  await translate(page, "nachher");
  await page.context().setOffline(false);
  await shows(page, "Your work here is kept");
  await saved(page);
  const get = async (path) => (await fetch(study.loopback(study.people[0].path + path))).json();
  const [{ translations }, { segments }] = [await get("/data"), await get("/documents/0")];
  assert.deepEqual(
    [targets(study)[0], translations[0].translation, segments[0].text],
    Array(3).fill("nachher"),
  );
});

test("work that was kept under an old link is sent under the new one", async (t) => {
  const { study, page, link } = await begin(t);
  await confirmOffline(study, page, "eins");
  const renewed = study.run("study", "relink", "pilot", "P01").match(/\/s\/\w+/)[0];
  await page.goto(link);
  await shows(page, "This link does not work");
  await comeBack(page, study.url(renewed), "1 of 4 done");
  assert.deepEqual(targets(study), ["eins"]);
});

test("an open page fills in what a restore took away", async (t) => {
  const { study, page } = await begin(t);
  await type(page, "ei");
  await saved(page);
  study.run("study", "backup", "pilot", "--out", "backup.gz");
  await translate(page, "eins");
  await saved(page);
  await study.serveAnotherDatabase(() => study.run("study", "restore", "backup.gz"));
  await translate(page, "zwei");
  await shows(page, "2 of 4 done");
  await box(page).waitFor();
  await pause(page);
  assert.deepEqual(targets(study), ["eins", "zwei"]);
  assert.ok(Math.abs(countedSeconds(study) - loggedSeconds(study, 1)) < 0.01);
});

test("what a closed page kept is filed rightly after a restore, and the gap is marked", async (t) => {
  const { study, page, link } = await begin(t);
  await type(page, "ei");
  await saved(page);
  study.run("study", "backup", "pilot", "--out", "backup.gz");
  await translate(page, "eins");
  await saved(page);
  await confirmOffline(study, page, "zwei");
  await study.serveAnotherDatabase(() => study.run("study", "restore", "backup.gz"));
  await comeBack(page, link, "1 of 4 done");
  assert.deepEqual(
    study.rows("--all").map((row) => [row.target, row.unfinished, row.log_gap, row.seconds]),
    [
      ["ei", 1, 1, null],
      ["zwei", 0, 1, null],
    ],
  );
});

test("a server that starts on the wrong database costs nothing", async (t) => {
  const { study, page } = await begin(t);
  study.run("study", "backup", "pilot", "--out", "backup.gz");
  await page.reload();
  await translate(page, "eins");
  await saved(page);
  await study.serveAnotherDatabase();
  await page.keyboard.type("z");
  await shows(page, "Your work is kept in this browser until");
  await inspect(page, "stopped");
  await study.serveAnotherDatabase(() => study.run("study", "restore", "backup.gz"));
  await press(page, "Reload this page");
  assert.match(await box(page).inputValue(), /z/);
  const [row] = study.rows();
  assert.deepEqual([row.target, row.k_letter, row.replay_matches], ["eins", 4, 1]);
});

test("withdrawing in a second tab, by a double click, leaves nothing in the browser", async (t) => {
  const { study, page, link } = await begin(t);
  await type(page, "geheim");
  const second = await page.context().newPage();
  await second.goto(`${link}/withdraw`);
  const withdraw = button(second, "Withdraw and erase my data");
  const clickTwice = (element) => {
    for (const detail of [1, 2]) element.dispatchEvent(new MouseEvent("click", { detail }));
  };
  // WebKit's driver hangs if the page is left between two actions of the mouse.
  await (BROWSER === "webkit" ? withdraw.evaluate(clickTwice) : withdraw.dblclick());
  await shows(page, "This link does not work");
  await keepsNothing(page, study);
});

test("withdrawing in one browser empties the others, whether open or closed", async (t) => {
  const { study, page: closed, link } = await begin(t);
  await confirmOffline(study, closed, "geheim");
  const open = await takeOver(study, link);
  await fetch(study.loopback(`${study.people[0].path}/withdraw`), { method: "POST" });
  await open.keyboard.type("geheim");
  await shows(open, "This link does not work");
  await keepsNothing(open, study);

  await closed.goto(link);
  await emptied(closed);
  await keepsNothing(closed, study);
});
