// What the editor does with each kind of input.

import assert from "node:assert/strict";
import { test } from "node:test";
import { splice } from "../crates/server/assets/diff.js";
import {
  box,
  confirm,
  content,
  inspect,
  PLAIN,
  press,
  saved,
  shows,
  startStudy,
  type,
} from "./harness.js";

/** A study, and the page of someone whose first document is in `condition`. */
async function begin(t, condition, rows = content("de", 2), options = {}) {
  const study = await startStudy(t, rows, { participants: 2, flags: PLAIN, ...options });
  const page = await study.begin(
    study.people.findIndex((it) => it.assignments[0].condition === condition),
  );
  const firstRow = async () => {
    await confirm(page);
    await saved(page);
    return study.rows()[0];
  };
  return { study, page, firstRow };
}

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
  const { page, firstRow } = await begin(t, "ht");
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
  assert.deepEqual(keys, [2, 2, 1, 1, 1, 1, 3, 1, 1]);
  assert.deepEqual(
    [row.target, row.replay_matches, row.keyless_chars, row.outside_paste_chars],
    [text, 1, 13, 0],
  );
});

test("Pause stops the clock and hides the text, also over a reload", async (t) => {
  const started = Date.now();
  const { page, firstRow } = await begin(t, "alpha");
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
  const { study, page } = await begin(t, "ht");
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

test("tags are placeholders, checked on confirming and counted apart", async (t) => {
  const rows = content("de", 2).map((it) => ({
    ...it,
    source: "Press <b>Stop</b> now.",
    "mt:alpha": "<b>Halt</b>",
  }));
  const { page, firstRow } = await begin(t, "ht", rows);
  await page.keyboard.press("F8");
  await page.keyboard.type("Stopp");
  await page.keyboard.press("Control+Enter");
  await shows(page, "These tags are missing: ⟦2⟧");
  await inspect(page, "tags");
  await page.keyboard.press("F8");
  const row = await firstRow();
  assert.deepEqual([row.source, row.target], ["Press Stop now.", "Stopp"]);
  const tags = typeof row.tags === "string" ? JSON.parse(row.tags) : row.tags;
  assert.deepEqual(
    tags.target.map((it) => [it.at, it.code]),
    [
      [0, "<b>"],
      [5, "</b>"],
    ],
  );
  assert.deepEqual([row.k_total, row.tags_inserted], [5, 2]);
});

test("pointing at a source word reaches the report", async (t) => {
  const { study, page, firstRow } = await begin(t, "alpha");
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
  const { study, page } = await begin(t, "alpha", content("de", 2), { file });
  await shows(page, "No key was pressed");
  await page.waitForTimeout(2500);
  assert.deepEqual(
    study.rows().map((it) => [it.timed_out, Math.round(it.seconds)]),
    [[1, 2]],
  );
});

test("a study of times alone stores no key, and still survives a reload", async (t) => {
  const { study, page, firstRow } = await begin(t, "ht", content("de", 2), {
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
  const { study, page } = await begin(t, "ht", content("de", 2, { alpha: mt }));
  const elsewhere = await page.context().newPage();
  await elsewhere.setContent(`<textarea>${mt}</textarea>`);
  await elsewhere.locator("textarea").press("Control+a");
  await elsewhere.keyboard.press("Control+c");
  for (const _ of [1, 2]) {
    await box(page).press("Control+v");
    await confirm(page);
  }
  await shows(page, "Edit the machine translation");
  const organiser = await study.logIn();
  await organiser.goto(study.url("/studies/pilot"));
  await shows(organiser, "Long pastes from outside the page (2 segments)");
  await shows(organiser, "very like the hidden MT (2 segments)");
  await inspect(organiser, "warnings");
});
