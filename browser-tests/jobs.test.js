// Real jobs on the pages: splitting them, the card from what comes back, hours, grids and delivery.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { download, drop, file, form, openApplication } from "./application.js";
import { button, inspect, PLAIN, press, saved, shows, startStudy, translate } from "./harness.js";

const source = (job, id) =>
  `Open the${" very".repeat((job + id * 7) % 9)} old valve of pump ${job}-${id} in the morning.`;

const unit = (job, id, attributes, target, rest = "") =>
  `<trans-unit id="j${job}:${id}" ${attributes}><source>${source(job, id)}</source><target>${target}</target>${rest}</trans-unit>`;

/** A simulated Phrase job with raw MT, a unit on each line. */
function job(number) {
  const units = Array.from({ length: 80 }, (_, id) =>
    unit(number, id, 'm:trans-origin="mt" m:confirmed="0"', `Roh ${id}`),
  );
  const root = '<xliff xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="1">';
  const head = `${root}<file original="job${number}" source-language="en" target-language="de"><body>`;
  return file(`job${number}.mxliff`, [head, ...units, "</body></file></xliff>"].join("\n"));
}

/** The job as it comes back. There are two in each month, and MT saves 30% until March and nothing then. */
function translated(sent, number) {
  const month = Math.floor(number / 2);
  const lines = sent.split("\n").map((line, index) => {
    if (!line.startsWith("<trans-unit")) return line;
    const [id, hasDraft] = [index - 1, line.includes("Roh")];
    const pace =
      (hasDraft && month < 2 ? 4200 : 6000) * (0.9 + ((number * 31 + id * 17) % 21) / 100);
    const time = `<m:editing-time>${Math.round(source(number, id).split(" ").length * pace)}</m:editing-time>`;
    const stamp = `m:modified-by="7" m:modified-at="${Date.UTC(2027, month, 15)}"`;
    const state = `m:trans-origin="${hasDraft ? "mt" : "null"}" m:confirmed="1" ${stamp}`;
    return unit(number, id, state, `Fertig ${id}`, `<m:editing-stats>${time}</m:editing-stats>`);
  });
  return file(`job${number}.mxliff`, lines.join("\n"));
}

const numbers = (count) => [...Array(count).keys()];
const link = (page, name) => page.getByRole("link", { name, exact: true });

async function send(page, name) {
  await Promise.all([page.waitForEvent("load"), press(page, name)]);
  await page.locator("main:not(:has(#progress))").waitFor();
}

/** Downloads a zip file, and gives a way to read its files. */
async function unzip({ page, folder }, name) {
  const path = join(folder, "download.zip");
  writeFileSync(path, await download(page, link(page, name)));
  return (member) => execFileSync("unzip", ["-p", path, member], { encoding: "utf8" });
}

test("an agency splits its jobs, drops in each month, and sees the card and the change", async (t) => {
  const app = await openApplication(t);
  const { page } = app;
  const card = form(page, "Track real jobs");
  await drop(card, numbers(8).map(job));
  await card.getByLabel("Name").fill("Acme");
  await send(page, "Split the job");
  await shows(page, /\(20%\) without MT/);
  await drop(page, [job(3)]);
  await send(page, "Split the job");
  await shows(page, "split before, as split 1");
  await inspect(page, "split");
  const sent = await unzip(app, "Download split 1");
  const returned = numbers(8).map((number) => translated(sent(`job${number}.mxliff`), number));

  await link(page, "Rate card and months").click();
  await drop(page, returned.slice(0, 4));
  await page.getByLabel("Full rate for a word").fill("0.10");
  await send(page, "Get the answer");
  await shows(page, "Nothing changed by more than chance");
  const pay = async () =>
    JSON.parse((await unzip(app, "Download the rate card"))("phrase-de.json")).rates.mt0;
  assert.ok((await pay()) < 80);

  await drop(page, [...returned.slice(2), { ...returned[0], name: "copy.mxliff" }]);
  await send(page, "Get the answer");
  await shows(page, /Changed in 2027-03.*time saved went from 30% to/);
  await shows(page, "Of the 640 segments in the split, 640 came back");
  const words = numbers(640).reduce(
    (sum, index) => sum + source(Math.floor(index / 80), index % 80).split(" ").length,
    0,
  );
  const cardRows = await page
    .getByRole("region", { name: "Table Rate card" })
    .getByRole("row")
    .allInnerTexts();
  const counted = cardRows.slice(1).map((row) => Number(row.split("\t")[1].replace(",", "")));
  await shows(page, `MT was withheld from ${counted[0].toLocaleString("en")} words`);
  await shows(page, "MT kept to 0–49%");
  assert.equal(counted[0] + counted[1], words);
  assert.ok((await pay()) > 95);
  await inspect(page, "rate-card");
});

test("with no clock, a translator splits by whole files and types her hours", async (t) => {
  const { page } = await openApplication(t);
  const unknown = (number) =>
    file(
      `${number}.xlf`,
      job(number)
        .buffer.toString()
        .replaceAll(/ (xmlns:m|m:[a-z-]+)="[^"]*"/g, ""),
    );
  await drop(form(page, "Track real jobs"), numbers(6).map(unknown));
  await send(page, "Split the job");
  await shows(page, "tick “Drafts of unknown origin are raw MT”");
  await page.getByLabel("Drafts of unknown origin").check();
  await page.getByLabel("The tool has no clock").check();
  await send(page, "Split the job");
  await link(page, "Type the hours").click();
  await button(page, "Get the answer").waitFor();
  const rows = await page.locator("tbody tr").all();
  for (const [index, row] of rows.entries()) {
    const hasMt = (await row.innerText()).includes("With MT");
    await row.getByRole("textbox").fill(hasMt ? `2:0${index}` : `3,${index % 2}`);
  }
  await send(page, "Get the answer");
  await shows(page, /3[2-5]% less time/);
  assert.equal(await page.locator("tbody tr:has(input)").count(), 6);
  await inspect(page, "hours");
  const shared = () =>
    link(page, "read it first").evaluate(async ({ href }) => (await fetch(href)).text());
  assert.doesNotMatch(await shared(), /Words an hour/);
  await page.getByLabel("Show my speeds").check();
  await send(page, "Get the answer");
  await shows(page, "As you asked, it shows your speeds");
  assert.match(await shared(), /Words an hour/);
  await page.getByLabel("Show my speeds").uncheck();
  assert.equal(await link(page, "Download the page to share").isVisible(), false);
  await shows(page, "to make a page to share without your speeds");
  await page.locator("tbody input").first().fill("");
  await send(page, "Get the answer");
  await shows(page, "Files with no hours yet are left out: 1.");
  assert.doesNotMatch(await shared(), /Words an hour/);

  // A table of other work has none of the split's segments.
  await link(page, "Rate card and months").click();
  const work = numbers(24).map(
    (row) =>
      `me,other${row % 6},${row},Open valve ${row} now.,Roh,Gut,${row % 2 ? "mt" : "typed"},${20 + row}`,
  );
  const header = "participant,document,segment,source,mt,target,origin,seconds";
  await drop(page, file("other.csv", [header, ...work].join("\n")));
  await send(page, "Get the answer");
  await shows(page, "None of these files is from a job that was split.");
  await shows(page, "go under “Type the hours”");
});

test("a freelancer gets the arithmetic with no files, and checks a grid with them", async (t) => {
  const { page } = await openApplication(t);
  const card = form(page, "Is this offer fair?");
  await card.getByLabel("Discount offered").fill("35");
  await card.getByText("No files?").click();
  await card.getByLabel("Your speed without MT").fill("450");
  await send(page, "Get the answer");
  await shows(page, "35% off 450 words an hour needs 692 to break even.");
  await inspect(page, "break-even");

  // A word takes 8 s from scratch, 6 s with MT and 4 s as a match: 10 s for one of each.
  const rows = numbers(60).map(
    (row) => `me,job${row % 6},${row},${row % 2 ? "mt,,10,60" : "tm,90,10,40"}`,
  );
  await drop(
    page,
    file(
      "jobs.csv",
      ["participant,document,segment,origin,match_percent,words,seconds", ...rows].join("\n"),
    ),
  );
  await page.getByLabel("Discount offered").fill("");
  await page.getByText("Check a grid").click();
  await page.getByLabel("85–94%").fill("40");
  await page.getByLabel("MT", { exact: true }).fill("60");
  await send(page, "Get the answer");
  await shows(page, "Under this grid, you would earn 20% less an hour");
  await inspect(page, "grid");
});

test("work from the editor is delivered in the original file", async (t) => {
  const sentences = ["Close the lid.", "Wait."];
  const rows = sentences.map((text, id) => ({
    document: id,
    segment: id,
    target_lang: "de",
    source: text,
    mt: `Roh ${id}`,
  }));
  const units = sentences.map(
    (text, id) => `<trans-unit id="${id}"><source>${text}</source></trans-unit>`,
  );
  const original = file(
    "Mein Auftrag ü.xlf",
    `<xliff version="1.2"><file original="a" target-language="de"><body>${units.join("")}</body></file></xliff>`,
  );
  const study = await startStudy(t, rows, { flags: PLAIN });
  const editor = await study.begin();
  await translate(editor, "Erstens.");
  await saved(editor);

  const page = await study.logIn();
  await page.goto(study.url("/studies/pilot"));
  await page.getByText("Deliver the translations").click();
  const choose = () => page.getByLabel("The bilingual file").setInputFiles(original);
  await choose();
  await press(page, "Download the file to deliver");
  await shows(page, "With no work, and left as they were: 1");
  await inspect(page, "deliver");
  await translate(editor, "Zweitens.");
  await shows(editor, "completion code");
  await choose();
  const control = button(page, "Download the file to deliver");
  const [{ name }, bytes] = await Promise.all([
    page.waitForEvent("download").then((saved) => ({ name: saved.suggestedFilename() })),
    download(page, control),
  ]);
  assert.equal(name, original.name);
  assert.equal(bytes.toString().match(/state="translated">(Erst|Zweit)ens\./g).length, 2);
  assert.ok(await control.isEnabled());
});
