//! From a simulated Phrase job, through its split and its translation, to a price.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_near, rows};

const SEGMENTS: usize = 60;

fn source(job: usize, id: usize) -> String {
    let more = " very".repeat((job + id * 7) % 9);
    format!(
        "Open the{more} old valve of pump {job}-{id} before you start the engine in the morning."
    )
}

fn unit(job: usize, id: usize, attributes: &str, target: &str, rest: &str) -> String {
    let source = source(job, id);
    format!(
        r#"<trans-unit id="j{job}:{id}" {attributes}><source>{source}</source><target>{target}</target>{rest}</trans-unit>"#
    )
}

fn draft(job: usize, id: usize) -> String {
    format!("Roh {job}-{id}")
}

/// A unit on each line. The first is locked and the second a match. The others have raw MT, or nothing.
fn job(number: usize, has_mt: bool) -> String {
    let line = |id| match id {
        0 => unit(number, id, r#"m:locked="true" m:confirmed="1""#, "Fest", ""),
        1 => unit(
            number,
            id,
            r#"m:trans-origin="tm" m:score="0.9" m:confirmed="0""#,
            "Alt",
            "",
        ),
        _ if has_mt => {
            let proposal = format!(
                r#"<alt-trans origin="machine-trans"><target>{}</target></alt-trans>"#,
                draft(number, id)
            );
            unit(
                number,
                id,
                r#"m:trans-origin="mt" m:confirmed="0""#,
                &draft(number, id),
                &proposal,
            )
        }
        _ => unit(
            number,
            id,
            r#"m:trans-origin="null" m:confirmed="0""#,
            "",
            "",
        ),
    };
    format!(
        "<xliff xmlns:m=\"http://www.memsource.com/mxlf/2.0\" m:level=\"1\">\
         <file original=\"job{number}.txt\" source-language=\"en\" target-language=\"de\"><body>\n{}\n</body></file></xliff>",
        Vec::from_iter((0..SEGMENTS).map(line)).join("\n")
    )
}

fn with_jobs(count: usize, has_mt: bool) -> Sandbox {
    (0..count).fold(Sandbox::new(), |sandbox, number| {
        sandbox.with(&format!("in/job{number}.mxliff"), job(number, has_mt))
    })
}

/// The job as it comes back. A word takes about 6 s from scratch, and 30% less with a draft.
fn translated(sent: &str, job: usize) -> String {
    let line = |(index, line): (usize, &str)| {
        if !(3..=SEGMENTS).contains(&index) {
            return line.to_owned();
        }
        let (id, has_draft) = (index - 1, line.contains(r#"origin="mt""#));
        let noise = 0.9 + ((job * 31 + id * 17) % 21) as f64 / 100.0;
        let words = source(job, id).split(' ').count() as f64;
        let ms = (words * noise * if has_draft { 4200.0 } else { 6000.0 }).round();
        let origin = if has_draft { "mt" } else { "null" };
        let attributes = format!(
            r#"m:trans-origin="{origin}" m:confirmed="1" m:modified-by="7" m:modified-at="1800000000000""#
        );
        let time =
            format!("<m:editing-stats><m:editing-time>{ms}</m:editing-time></m:editing-stats>");
        unit(job, id, &attributes, &format!("Fertig {job}-{id}"), &time)
    };
    Vec::from_iter(sent.lines().enumerate().map(line)).join("\n")
}

/// The condition of each segment of one person's copies.
fn conditions<'m>(manifest: &'m Value, person: &Value) -> BTreeMap<&'m str, &'m str> {
    let passages = manifest["passages"].as_array().unwrap().iter();
    let own = passages.filter(|passage| passage["participant"] == *person);
    let pairs = own.flat_map(|passage| {
        let ids = passage["segments"].as_array().unwrap().iter();
        ids.map(|id| (id.as_str().unwrap(), passage["condition"].as_str().unwrap()))
    });
    pairs.collect()
}

#[test]
fn a_split_job_comes_back_with_a_price_even_under_other_names() {
    let mut sandbox = with_jobs(6, true);
    let manifest = sandbox.json(&["split", "in", "--out", "sent"]);
    let saved: Value = serde_json::from_str(&sandbox.read("sent/postedit-split.json")).unwrap();
    assert_eq!(saved, manifest);
    let assigned = conditions(&manifest, &Value::Null);
    assert_eq!(assigned.len(), 6 * (SEGMENTS - 2));
    for number in 0..6 {
        let (sent, mut withheld) = (sandbox.read(&format!("sent/job{number}.mxliff")), 0);
        for (index, (old, new)) in job(number, true).lines().zip(sent.lines()).enumerate() {
            let id = format!("j{number}:{}", index.wrapping_sub(1));
            let is_withheld = assigned.get(&*id) == Some(&"ht");
            assert_eq!(old != new, is_withheld, "{new}");
            assert!(!is_withheld || !new.contains("Roh"), "{new}");
            withheld += usize::from(is_withheld);
        }
        assert!((8..=16).contains(&withheld), "{withheld}");
        sandbox = sandbox.with(
            &format!("back/{number}_final.mxliff"),
            translated(&sent, number),
        );
    }
    let found = sandbox.json(&["analyze", "back", "--split", "sent", "--over-time", "date"]);
    assert_near(
        &found["comparisons"][0]["time_saved"]["estimate"],
        0.3,
        0.02,
    );
    assert_near(&found["advice"][0]["discount"], 0.27, 0.04);
    assert_eq!(found["hold_out"]["segments_returned"], 6 * (SEGMENTS - 2));
    assert_eq!(found["groups"][0]["period"], "2027-01");
    // More of one person's jobs are still about that person.
    let found = sandbox.json(&["analyze", "back", "--split", "sent", "--unfinished"]);
    assert_eq!(found["comparisons"][0]["verdict"], "saves-time");
}

#[test]
fn a_second_run_changes_nothing_and_never_replaces_work() {
    let sandbox = with_jobs(2, true);
    let split = ["split", "in", "--out", "sent"];
    assert_eq!(sandbox.json(&split), sandbox.json(&split));
    let refusal = sandbox.refusal(&[&split[..], &["--seed", "2"]].concat());
    assert!(refusal.contains("from another split"), "{refusal}");
    let sandbox = sandbox.with("sent/job0.mxliff", "Her work");
    assert!(sandbox.refusal(&split).contains("may hold someone's work"));
    sandbox.refusal(&["split", "in", "--out", "in"]);
    assert_eq!(sandbox.read("sent/job0.mxliff"), "Her work");
    assert_eq!(sandbox.read("in/job0.mxliff"), job(0, true));
}

#[test]
fn each_person_gets_each_passage_in_another_condition_and_is_known_by_their_folder() {
    let row = |(job, id)| format!("{},A {job}-{id},B {job}-{id}\n", source(job, id));
    let all = (0..3).flat_map(|job| (0..SEGMENTS).map(move |id| (job, id)));
    let table = "source,mt:alpha,mt:beta\n".to_owned() + &String::from_iter(all.map(row));
    let mut sandbox = with_jobs(3, false).with("mt.csv", table);
    assert!(
        sandbox
            .refusal(&["split", "in", "--out", "sent"])
            .contains("pass --mt")
    );
    let manifest = sandbox.json(&[
        "split",
        "in",
        "--out",
        "sent",
        "--mt",
        "mt.csv",
        "--participants",
        "ann,bo,cy",
    ]);
    let people = ["ann", "bo", "cy"].map(|name| (name, conditions(&manifest, &json!(name))));
    for id in people[0].1.keys() {
        let between_them = BTreeSet::from_iter(people.iter().map(|(_, own)| own[id]));
        assert_eq!(between_them, ["alpha", "beta", "ht"].into());
    }
    for ((name, own), number) in people
        .iter()
        .flat_map(|person| (0..3).map(move |number| (person, number)))
    {
        let sent = sandbox.read(&format!("sent/{name}/job{number}.mxliff"));
        for id in 2..SEGMENTS {
            let has = |engine| sent.contains(&format!(">{engine} {number}-{id}<"));
            let condition = own[&*format!("j{number}:{id}")];
            assert_eq!(
                (has("A"), has("B")),
                (condition == "alpha", condition == "beta")
            );
        }
        sandbox = sandbox.with(
            &format!("back/{name}/job{number}.mxliff"),
            translated(&sent, number),
        );
    }
    let found = sandbox.json(&["analyze", "back", "--split", "sent"]);
    assert_eq!(found["scope"]["participants"], 3);
    for (comparison, engine) in found["comparisons"]
        .as_array()
        .unwrap()
        .iter()
        .zip(["alpha", "beta"])
    {
        assert_eq!(comparison["condition"], engine);
        assert_near(&comparison["time_saved"]["estimate"], 0.3, 0.02);
    }
}

#[test]
fn an_engine_gets_only_its_own_passages_and_a_dry_run_writes_nothing() {
    let sandbox = with_jobs(1, false);
    let split = [
        "split",
        "in",
        "--out",
        "sent",
        "--engine",
        "loud=command,run=tr a-z A-Z",
    ];
    let planned = sandbox.json(&[&split[..], &["--dry-run"]].concat());
    assert!(!sandbox.path("sent").exists());
    let manifest = sandbox.json(&split);
    assert_eq!(planned["passages"], manifest["passages"]);
    let assigned = conditions(&manifest, &Value::Null);
    let filled = assigned
        .values()
        .filter(|condition| **condition == "loud")
        .count();
    assert_eq!(planned["engines"][0]["segments"], filled);
    let sent = sandbox.read("sent/job0.mxliff");
    for id in 2..SEGMENTS {
        assert_eq!(
            sent.contains(&source(0, id).to_uppercase()),
            assigned[&*format!("j0:{id}")] == "loud"
        );
    }
}

#[test]
fn typed_hours_for_whole_files_give_a_price() {
    let sandbox = with_jobs(8, true);
    sandbox.stdout(&["split", "in", "--out", "sent", "--whole-files"]);
    let table = sandbox.read("sent/hours.csv");
    let mut filled = table.lines().next().unwrap().to_owned();
    for (number, (line, row)) in table.lines().skip(1).zip(rows(&table, b',')).enumerate() {
        let has_mt = sandbox
            .read(&format!("sent/{}", row["document"]))
            .contains("Roh");
        assert_eq!(has_mt, row["condition"] != "ht");
        let speed = if has_mt { 500.0 } else { 350.0 } + number as f64;
        filled += &format!(
            "\n{line}{:.3}",
            row["source_words"].parse::<f64>().unwrap() / speed
        );
    }
    assert_eq!(filled.matches(",ht,").count(), 4);
    let sandbox = sandbox
        .with(
            "March.csv",
            format!(
                "My hours\n\n{}",
                filled.replace(',', ";").replace("hours", "Hours")
            ),
        )
        .with("sent/hours.csv", filled);
    let found = sandbox.json(&["analyze", "sent/hours.csv"]);
    assert_near(
        &found["comparisons"][0]["time_saved"]["estimate"],
        0.3,
        0.01,
    );
    assert_eq!(found["comparisons"][0]["verdict"], "saves-time");
    for name in ["sent/hours.csv", "March.csv"] {
        let answer = sandbox.stdout(&["analyze", name, "--randomised", "--offer", "45%"]);
        assert!(
            answer.contains("you would earn") && answer.contains("Counter-offer"),
            "{answer}"
        );
    }
    let for_the_client = sandbox.read("postedit-report/shareable.html");
    assert!(for_the_client.contains("the translator would earn"));
    // It explains no figure that it lacks.
    assert!(!for_the_client.contains("Likeness") && !for_the_client.contains("<dt>45 minutes"));
}

#[test]
fn a_job_with_a_broken_file_is_not_split_in_part() {
    let sandbox = with_jobs(2, true).with("in/job1.mxliff", &job(1, true)[..900]);
    assert!(
        sandbox
            .refusal(&["split", "in", "--out", "sent"])
            .contains("job1.mxliff")
    );
    assert!(!sandbox.path("sent").exists());
}
