// Raters' ways through each protocol, and a study's way to its verdict on quality.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BROWSER } from "./browsers/index.js";
import {
  box,
  confirm,
  content,
  goOn,
  inspect,
  PLAIN,
  press,
  shows,
  startStudy,
  testInChromium,
} from "./harness.js";

/** A server with a review `r` of `rows`, and the page of its first rater. */
async function startReview(t, rows, ...flags) {
  const study = await startStudy(t, content("de", 2), { flags: PLAIN });
  writeFileSync(join(study.folder, "texts.jsonl"), rows.map((it) => JSON.stringify(it)).join("\n"));
  const json = (...words) => JSON.parse(study.run("review", ...words, "--json"));
  const { raters } = json("new", "r", "--content", "texts.jsonl", ...flags);
  const open = async (rater) => {
    const page = await study.computer();
    await page.goto(study.url(raters[rater].path));
    return page;
  };
  const judgements = () => json("export", "r").segments;
  return { study, json, open, judgements, page: await open(0) };
}

const row = (lang, mt) => ({ source_lang: "en", target_lang: lang, source: "The old flag", mt });
const source = (page) => page.getByRole("textbox", { name: "Source" });
const isAtATask = (page) => page.locator("#task").isVisible();

async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

/** Presses keys, the last of which saves, and waits for the next page. */
async function answer(page, ...names) {
  await Promise.all([page.waitForEvent("load"), keys(page, ...names)]);
}

async function changeLastAnswer(page) {
  const link = page.getByRole("link", { name: "Change the last answer" });
  await Promise.all([page.waitForEvent("load"), link.click()]);
}

for (const { lang, mt, select, marked } of [
  {
    lang: "ar",
    mt: "Windows 11 العَلَم القديم",
    // WebKit extends a selection by words in the order of the text, and the others as it is drawn.
    select: ["End", `Control+Shift+${BROWSER === "webkit" ? "ArrowLeft" : "ArrowRight"}`],
    marked: "Windows 11 العَلَم <v>القديم</v>",
  },
  {
    lang: "zh",
    mt: "𠮷的旧旗帜",
    select: ["ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"],
    marked: "𠮷的<v>旧旗</v>帜",
  },
  {
    lang: "de",
    mt: "🙂👩‍👩‍👧 <b>alt</b>",
    select: ["ArrowRight", "Shift+ArrowRight"],
    marked: "🙂<v>👩‍👩‍👧</v> <b>alt</b>",
  },
]) {
  test(`an MQM span in ${lang} is marked from the keyboard and survives a reload`, async (t) => {
    const { page, judgements } = await startReview(t, [row(lang, mt)], "--protocol", "mqm");
    await keys(page, "x", "Backspace", ...select, "2", "Control+Enter");
    assert.equal(await box(page).inputValue(), mt);
    await keys(page, "ArrowDown", "Enter");
    await page.reload();
    const words = marked.match(/<v>(.*)<\/v>/)[1];
    assert.equal(await page.locator(".mirror mark").textContent(), words);
    await source(page).dblclick({ position: { x: 22, y: 22 } });
    await page.getByRole("button", { name: "Minor" }).click();
    await page.getByLabel("Category").last().selectOption("Accuracy/Omission");
    await inspect(page, `review-mqm-${lang}`);
    await answer(page, "Control+Enter");
    await shows(page, "that is all");
    assert.deepEqual(
      judgements().map((it) => [it.source, it.target, it.category, it.points]),
      [
        ["The old flag", marked, "Accuracy/Mistranslation", 5],
        ["<v>The</v> old flag", mt, "Accuracy/Omission", 1],
      ],
    );
    await changeLastAnswer(page);
    assert.equal(await page.locator("#errors mark").first().textContent(), words);
  });
}

test("ESA takes spans and then a score, and waits for a server that is away", async (t) => {
  const { study, page, judgements } = await startReview(t, [row("de", "Die alte Flagge")]);
  await keys(page, "Control+Shift+ArrowRight", "1", "Enter", "1", "0", "1", "Enter");
  assert.ok(await page.getByLabel("Score, from").evaluate((it) => it.validity.rangeOverflow));
  await keys(page, "Control+a", "8", "5");
  await inspect(page, "review-esa");
  await study.kill();
  await keys(page, "Enter");
  await shows(page, "cannot be reached");
  await study.serve();
  await shows(page, "that is all");
  const found = judgements().map((it) => [it.error_text, it.severity, it.score]);
  assert.deepEqual(found, [["Die", "Minor", 85]]);
});

test("a holistic forecast takes the whole first, and then the serious errors", async (t) => {
  const flags = ["--use", "publish", "--kind", "contiguous", "--raters", "1"];
  const { study, page, json } = await startReview(t, content("de", 1), ...flags);
  await shows(page, "Rate this passage as a whole");
  await shows(page, "The wording of the levels is postedit’s own");
  const credit = page.getByRole("link", { name: "Leonid Glazychev, Logrus IT" });
  assert.equal(await credit.getAttribute("href"), "https://logrusit.com");
  await keys(page, "7");
  await page.reload();
  assert.ok(await page.getByLabel("Only a nuance").isChecked());
  await inspect(page, "review-sample");
  await answer(page, "8", "6", "Enter");
  await keys(page, "7", "7", "Control+Shift+ArrowRight", "4");
  await inspect(page, "review-limited");
  await answer(page, "Control+Enter");
  await answer(page, "9", "9", "Control+Enter");
  const [forecast] = json("results", "r").forecasts;
  const { critical_errors, publishable, adequacy } = forecast.limited_review;
  assert.deepEqual(
    [forecast.adequacy.estimate, forecast.band, adequacy.estimate, critical_errors, publishable],
    [8, "fit", 8, 1, false],
  );
  const dashboard = await study.logIn();
  await dashboard.getByRole("link", { name: "r", exact: true }).click();
  await shows(dashboard, "rules out publishing");
  await inspect(dashboard, "review-dashboard-holistic");
});

test("an answer on the plain scales can be changed, and all can be withdrawn", async (t) => {
  const rows = [row("de", "Die alte Flagge")];
  const { page, json, judgements } = await startReview(t, rows, "--protocol", "scales");
  await inspect(page, "review-scales");
  await answer(page, "9", "4", "2", "Enter");
  await changeLastAnswer(page);
  await answer(page, "5", "Control+Enter");
  assert.deepEqual(
    judgements().map((it) => [it.adequacy, it.fluency]),
    [[5, 2]],
  );
  await page.getByRole("link", { name: "Withdraw" }).click();
  await press(page, "Withdraw and erase my answers");
  await shows(page, "have been erased");
  assert.deepEqual(json("results", "r").systems, []);
});

test("a careless rater is stopped, and a careful one's votes decide", async (t) => {
  const engines = {
    secretalpha: "Die alte Flagge war nur selten zu sehen",
    secretbeta: "Das alt Flagge",
  };
  const { page, open, json } = await startReview(
    t,
    content("de", 2, engines),
    "--protocol",
    "ranking",
  );
  await inspect(page, "review-ranking");
  while (await isAtATask(page)) await answer(page, "1");
  await shows(page, "This review has ended for you");

  const careful = await open(1);
  const merit = async (side) => {
    const text = await careful.locator(side).textContent();
    return [engines.secretbeta, engines.secretalpha].findIndex((it) =>
      new RegExp(`^${it} \\d$`).test(text),
    );
  };
  while (await isAtATask(careful)) {
    assert.doesNotMatch(await careful.content(), /secret/);
    await answer(careful, (await merit("#first")) > (await merit("#second")) ? "1" : "2");
  }
  await shows(careful, "that is all");
  const { set_aside, ranks } = json("results", "r");
  assert.deepEqual(set_aside, ["R01"]);
  assert.deepEqual(ranks[0], { name: "secretalpha", rank: 1, wins: 4, ties: 0, losses: 0 });
});

testInChromium(
  "one button turns a study into its review, where nobody meets their own work",
  async (t) => {
    const study = await startStudy(t, content("de", 2), { participants: 2, flags: PLAIN });
    for (const [person, name] of ["Ann", "Bob"].entries()) {
      const page = await study.begin(person);
      for (let segment = 0; segment < 4; segment++) {
        await goOn(page);
        await box(page).fill(`${name} ${segment}`);
        await page.waitForTimeout(750);
        await confirm(page);
      }
      await shows(page, "completion code");
    }
    const dashboard = await study.logIn();
    await dashboard.getByRole("link", { name: "pilot" }).click();
    await dashboard.getByLabel("The translators judge each other").check();
    await inspect(dashboard, "review-from-study");
    await press(dashboard, "Make the blind review");

    const page = await study.computer();
    await page.goto(
      study.url(await dashboard.getByLabel("Copy link of P01").getAttribute("data-copy")),
    );
    while (await isAtATask(page)) {
      assert.match(await box(page).inputValue(), /^Bob/);
      await answer(page, "Enter", "9", "0", "Enter");
    }

    const sheet = study.run("review", "sheet", "pilot-review", "P02", "--to", "csv");
    assert.doesNotMatch(sheet, /Bob/);
    for (const [score, outcome] of [
      [700, "line 2: score is 700"],
      [70, "ESA score, 0 to 100"],
    ]) {
      const chooser = dashboard.waitForEvent("filechooser");
      await dashboard.getByLabel("Upload the sheet of P02").click();
      const buffer = Buffer.from(sheet.replaceAll(/(Ann \d),/g, `$1,${score}`));
      await (await chooser).setFiles({ name: "sheet.csv", mimeType: "text/csv", buffer });
      await shows(dashboard, outcome);
    }
    await inspect(dashboard, "review-dashboard");
    const [check] = study.analyze().quality.checks;
    assert.deepEqual([check.verdict, check.measures[0].translations], ["undecided", 8]);
  },
);
