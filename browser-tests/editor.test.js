// What the editor does with each kind of input.

import assert from "node:assert/strict";
import { test } from "node:test";
import { splice } from "../crates/server/assets/diff.js";
import { BROWSER } from "./browsers/index.js";
import {
  beginIn,
  box,
  button,
  confirm,
  content,
  emptied,
  goOn,
  inspect,
  PLAIN,
  press,
  saved,
  shows,
  startStudy,
  translate,
  type,
} from "./harness.js";

test("any change is one splice that splits no character", () => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const text = () =>
    Array.from({ length: random(6) }, () => ["a", "ع", "😀", "😁", "𠮷", "🈀"][random(6)]).join("");
  for (let round = 0; round < 20_000; round++) {
    const [before, after] = [text(), text()];
    const change = splice(before, after, random(after.length + 1));
    const parts = [before.slice(0, change.start), change.text, before.slice(change.end)];
    assert.equal(parts.join(""), after);
    assert.ok(
      parts.every((it) => it.isWellFormed()),
      JSON.stringify([before, after, change]),
    );
  }
  assert.deepEqual(splice("helo", "hello", 3), { start: 2, end: 2, text: "l" });
});

test("keys are classed, and undo, dictation and an extension's change all replay", async (t) => {
  const { page, firstRow } = await beginIn(t, "ht");
  await page.keyboard.type("ab 1.");
  for (const key of [
    "Backspace",
    "Control+z",
    "Home",
    "Shift+End",
    "Control+c",
    "End",
    "Control+v",
    "Enter",
  ]) {
    await page.keyboard.press(key);
  }
  await page.keyboard.insertText("gesprochen 😀");
  await box(page).evaluate((it) => {
    it.value = it.value.replace("😀", "😁");
  });
  const text = await box(page).inputValue();
  const row = await firstRow();
  const keys = ["letter", "white", "digit", "symbol", "erase", "do", "nav", "copy", "paste"].map(
    (it) => row[`k_${it}`],
  );
  // WebKitGTK leaves Ctrl+Z to the application, and its test browser does not bind it.
  assert.deepEqual(keys, [2, 2, 1, 1, 1, BROWSER === "webkit" ? 0 : 1, 3, 1, 1]);
  assert.deepEqual(
    [row.target, row.replay_matches, row.keyless_chars, row.outside_paste_chars],
    [text, 1, 13, 0],
  );
});

test("Pause stops the clock and hides the text, also over a reload", async (t) => {
  const started = Date.now();
  const { page, firstRow } = await beginIn(t, "alpha");
  await page.keyboard.press("Escape");
  await shows(page, "Paused");
  await page.reload();
  await shows(page, "Paused");
  assert.equal(await page.getByText("flag").count(), 0);
  await inspect(page, "paused");
  await page.waitForTimeout(2000);
  await page.keyboard.press("Enter");
  const row = await firstRow();
  assert.ok(row.seconds < (Date.now() - started) / 1000 - 2);
  assert.deepEqual([row.k_total, row.hter], [0, 0]);
});

test("a segment can be revisited, also in the document before", async (t) => {
  const { study, page } = await beginIn(t, "ht");
  for (const text of ["eins", "zwei"]) {
    await type(page, text);
    await confirm(page);
  }
  await press(page, "Previous document");
  await shows(page, "Translate from scratch");
  await page.keyboard.press("Alt+ArrowUp");
  await box(page).fill("");
  await page.keyboard.press("Alt+ArrowDown");
  await shows(page, "The box is empty");
  await type(page, "neu");
  await confirm(page);
  await shows(page, "Edit the machine translation");
  await saved(page);
  assert.deepEqual(
    study.rows().map((it) => [it.target, it.num_annotations]),
    [
      ["neu", 2],
      ["zwei", 2],
    ],
  );
});

test("pointing at a source word reaches the report", async (t) => {
  const { study, page, firstRow } = await beginIn(t, "alpha");
  await page.locator(".active").getByText("flag").hover();
  await page.waitForTimeout(300);
  await firstRow();
  const longest = study
    .analyze()
    .process.hover_maps[0].words.toSorted((a, b) => b.ms[0] - a.ms[0])[0];
  assert.deepEqual([longest.text, longest.part], ["flag", "noun"]);
});

test("the idle timer submits and marks one segment, and then waits", async (t) => {
  const file = 'preset = "blocks"\n[editor]\nidle_seconds = 2';
  const { study, page } = await beginIn(t, "alpha", content("de", 2), { file });
  await shows(page, "No key was pressed");
  await page.waitForTimeout(2500);
  assert.deepEqual(
    study.rows().map((it) => [it.timed_out, Math.round(it.seconds)]),
    [[1, 2]],
  );
});

test("a box that the idle timer finds empty is a marked row, and its owner can finish", async (t) => {
  const file = 'preset = "blocks"\n[editor]\nidle_seconds = 2';
  const study = await startStudy(t, content("de", 2), { file, flags: PLAIN });
  const page = await study.begin();
  let hasTimedOut = false;
  for (const _ of [1, 2, 3, 4]) {
    await goOn(page);
    if (hasTimedOut || (await box(page).inputValue())) await translate(page, "Text");
    else hasTimedOut = await shows(page, "No key was pressed").then(() => true);
  }
  await shows(page, "completion code");
  const marks = study.rows().map((row) => `${row.timed_out} ${row.unfinished}`);
  assert.deepEqual(marks.sort(), ["0 0", "0 0", "0 0", "1 1"]);
  assert.doesNotMatch(JSON.stringify(study.analyze().caveats), /Not everyone/);
});

test("a double click on Confirm confirms one segment", async (t) => {
  const file = 'preset = "blocks"';
  const { study, page } = await beginIn(t, "alpha", content("de", 2), { file });
  await button(page, "Confirm").dblclick();
  await shows(page, "1 of 4 done");
  await page.keyboard.type("!");
  assert.match(await box(page).inputValue(), /!/);
  await saved(page);
  assert.equal(study.rows().length, 1);
});

test("a finished segment that is emptied keeps its text until that is confirmed", async (t) => {
  const { study, page } = await beginIn(t, "ht");
  await translate(page, "eins");
  await page.keyboard.press("Alt+ArrowUp");
  for (const key of ["Control+a", "Backspace", "Escape"]) await page.keyboard.press(key);
  await saved(page);
  const first = () => study.rows().map((row) => [row.target, row.unfinished])[0];
  assert.deepEqual(first(), ["eins", 0]);

  await page.reload();
  await goOn(page);
  await page.keyboard.press("Alt+ArrowDown");
  await shows(page, "The box is empty");
  await page.keyboard.press("Alt+ArrowDown");
  await saved(page);
  assert.equal(first()[1], 1);
});

test("the guidelines can be read again, with the clock stopped", async (t) => {
  const { study, page } = await beginIn(t, "ht");
  assert.equal(await box(page).getAttribute("writingsuggestions"), "false");
  await press(page, "Guidelines");
  await shows(page, "Do not use any other machine translation");
  await inspect(page, "guidelines-again");
  await saved(page);
  assert.equal(study.events().at(-1).event.reason, "pause");
});

test("going back from the last questions leads through the real work, and keeps the answers", async (t) => {
  const study = await startStudy(t, content("de", 3), { flags: ["--warmup", "1"] });
  const page = await study.begin();
  await translate(page, "w1", "w2", "a", "b", "c", "d");
  const tick = page.locator('input[type="radio"][value="5"]').first();
  await tick.click();
  const goBack = () => page.getByRole("link", { name: "go back over them" }).click();
  await goBack();
  for (const text of ["a", "b", "c", "d"]) {
    assert.equal(await box(page).inputValue(), text);
    await translate(page, text.toUpperCase());
  }
  await shows(page, "How did it go?");
  await goBack();
  await box(page).waitFor();
  await inspect(page, "going-back");
  await press(page, "Back to the questions");
  await page.locator('input[value="5"]:checked').waitFor();
  await press(page, "Continue");
  await shows(page, "completion code");
  assert.equal(
    study
      .rows()
      .map((row) => row.target)
      .join(""),
    "ABCD",
  );
  assert.ok(Object.values(study.rows("--answers")[0]).includes(5));
  await emptied(page);
});

test("a study of times alone stores no key, and still survives a reload", async (t) => {
  const { study, page, firstRow } = await beginIn(t, "ht", content("de", 2), {
    flags: [...PLAIN, "--time-only"],
  });
  await page.keyboard.type("nur Zeit");
  await page.reload();
  const row = await firstRow();
  assert.deepEqual([row.target, row.k_total, row.seconds > 0], ["nur Zeit", undefined, true]);
  assert.ok(study.events().every((it) => /^(hello|beat|open|close|bye)$/.test(it.event.type)));
});

test("long pastes from outside and copies of the hidden MT reach the dashboard", async (t) => {
  const mt = "Die alte Flagge des Kaisers erschien nur sehr selten auf hoher See";
  const { study, page } = await beginIn(t, "ht", content("de", 2, { alpha: mt }));
  const elsewhere = await page.context().newPage();
  await elsewhere.setContent(`<textarea>${mt}</textarea>`);
  await elsewhere.locator("textarea").press("Control+a");
  await elsewhere.keyboard.press("Control+c");
  for (const _ of [1, 2]) {
    await box(page).press("Control+v");
    await confirm(page);
  }
  await shows(page, "Edit the machine translation");
  await saved(page);
  const organiser = await study.logIn();
  await organiser.goto(study.url("/studies/pilot"));
  await shows(organiser, "Long pastes from outside the page (2 segments)");
  await shows(organiser, "very like the hidden MT (2 segments)");
  await inspect(organiser, "warnings");
});
