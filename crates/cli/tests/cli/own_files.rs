//! A freelancer's own files. Each expected figure is worked out by hand beside it.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_near};

const OFFER: [&str; 4] = ["--offer", "35%", "--rate", "0.10"];

fn xliff(namespace: &str, units: &str) -> String {
    format!(
        r#"<xliff version="1.2" {namespace}><file original="Acme merger.docx" source-language="en" target-language="de"><body>{units}</body></file></xliff>"#
    )
}

/// Ten words in each segment. From scratch they take 100 s on average, and with MT 80 s.
fn phrase_job(has_typed_text: bool) -> String {
    let unit = |number: usize| {
        let wobble = [-4, 4][number / 4 % 2];
        let (origin, locked, proposal, seconds) = match number % 4 {
            0 if has_typed_text => ("null", false, "", 100 + wobble),
            1 => ("mt", false, "machine-trans", 80 - wobble),
            2 => ("mt", true, "machine-trans", 2),
            _ => ("tm", false, "memsource-tm", 5),
        };
        format!(
            r#"<trans-unit id="Acme:{number}" m:trans-origin="{origin}" m:locked="{locked}" m:confirmed="1" m:modified-by="Zelda">
            <source>Acme will buy the other firm in secret week {number}</source><target>Acme kauft die Firma geheim {number}</target>
            <alt-trans origin="{proposal}"><target>Acme kauft die Firma heimlich {number}</target></alt-trans>
            <m:editing-stats><m:editing-time>{seconds}000</m:editing-time></m:editing-stats></trans-unit>"#
        )
    };
    xliff(
        r#"xmlns:m="http://www.memsource.com/mxlf/2.0""#,
        &(0..240).map(unit).collect::<String>(),
    )
}

fn trados_job(is_delivered: bool) -> String {
    let unit = |(number, (mt, target)): (usize, (&str, &str))| {
        let (text, state) = match (is_delivered, mt == target) {
            (false, _) => (mt, r#"conf="Draft" origin="mt">"#),
            (true, true) => (target, r#"conf="Translated" origin="mt">"#),
            (true, false) => (
                target,
                r#"conf="Translated" origin="interactive"><sdl:prev-origin origin="mt"/>"#,
            ),
        };
        format!(
            r#"<trans-unit id="u{number}"><seg-source><mrk mtype="seg" mid="1">Sentence {number}</mrk></seg-source>
            <target><mrk mtype="seg" mid="1">{text}</mrk></target><sdl:seg-defs><sdl:seg id="1" {state}</sdl:seg></sdl:seg-defs></trans-unit>"#
        )
    };
    let texts = [
        ("Guten Tag", "Guten Tag"),
        ("Das Haus ist gross", "Das Haus ist gross!"),
        ("kitten", "sitting"),
    ];
    xliff(
        r#"xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0""#,
        &texts.into_iter().enumerate().map(unit).collect::<String>(),
    )
}

#[test]
fn her_own_segments_give_speeds_earnings_and_a_counter_offer() {
    let sandbox = Sandbox::new().with("in/job.mxliff", phrase_job(true));
    let findings = sandbox.json(&[&["analyze", "in"], &OFFER[..]].concat());
    let result = &findings["comparisons"][0];
    assert_near(&result["words_per_hour_from_scratch"], 360.0, 1e-6);
    assert_near(&result["words_per_hour"], 450.0, 1e-6);
    assert_near(
        &result["hourly_earnings"]["from_scratch"],
        360.0 * 0.10,
        1e-6,
    );
    assert_near(
        &result["hourly_earnings"]["at_offer"]["estimate"],
        450.0 * 0.065,
        1e-6,
    );
    assert_near(&result["counter_offer"]["discount"], 0.2, 1e-9);
    assert_eq!(findings["rows"], json!({"read": 240, "used": 120}));
    assert_eq!(findings["own_work"]["baseline"]["source"], "own-segments");
    insta::assert_snapshot!(sandbox.stdout(&[&["analyze", "in"], &OFFER[..]].concat()));
}

#[test]
fn a_stated_speed_stands_in_for_a_baseline() {
    let sandbox = Sandbox::new().with("job.mxliff", phrase_job(false));
    let findings = sandbox.json(
        &[
            &["analyze", "job.mxliff", "--baseline", "405wph"],
            &OFFER[..],
        ]
        .concat(),
    );
    assert_near(
        &findings["comparisons"][0]["time_saved"]["estimate"],
        1.0 - 405.0 / 450.0,
        1e-9,
    );
    assert_eq!(findings["comparisons"][0]["offer_verdict"], "earns-less");
    assert_eq!(findings["own_work"]["baseline"]["source"], "stated");
}

#[test]
fn with_no_baseline_she_is_told_how_to_get_one() {
    let sandbox = Sandbox::new().with("job.mxliff", phrase_job(false));
    let arguments = [&["analyze", "job.mxliff"], &OFFER[..]].concat();
    let findings = sandbox.json(&arguments);
    assert_eq!(
        (&findings["design"], &findings["comparisons"]),
        (&json!("no-baseline"), &json!([]))
    );
    assert_near(
        &findings["own_work"]["break_even_speed"],
        450.0 * 0.65,
        1e-6,
    );
    let page = sandbox.stdout(&arguments).replace('\n', " ");
    assert!(page.contains("split your next job"));
}

#[test]
fn a_repeated_sentence_counts_once() {
    let table = "origin,source,target,seconds\nmt,Press the key,Taste,3\nmt,Press the key,Taste,30\ntyped,Close the lid,Deckel,60\n";
    let findings = Sandbox::new()
        .with("a.csv", table)
        .json(&["analyze", "a.csv"]);
    assert_eq!(findings["excluded"][0]["reason"], "repetition");
    assert_near(
        &findings["comparisons"][0]["time_saved"]["estimate"],
        0.5,
        1e-6,
    );
}

#[test]
fn the_pretranslated_file_gives_back_the_mt_that_trados_overwrote() {
    let sandbox = Sandbox::new()
        .with("in/sent/a.sdlxliff", trados_job(true))
        .with("in/came/a.sdlxliff", trados_job(false));
    let alone = sandbox.json(&["analyze", "in/sent"]);
    assert_eq!(alone["own_work"]["edit_distance"]["without_mt"], 2);
    assert!(alone["own_work"]["edit_distance"]["hter"].is_null());

    let paired = sandbox.json(&["analyze", "in"]);
    let segments = paired["own_work"]["edit_distance"]["segments"]
        .as_array()
        .unwrap();
    let found: Vec<_> = segments
        .iter()
        .map(|it| json!([it["character_edits"], it["band"]]))
        .collect();
    // 18 of 19 characters are the same, and then 4 of 7.
    assert_eq!(
        found,
        [
            json!([0, "100%"]),
            json!([1, "85–94%"]),
            json!([3, "50–74%"])
        ]
    );
    assert_eq!(paired["comparisons"], json!([]));
    assert_eq!(
        sandbox.json(&["analyze", "in", "--pretranslated", "in/came"]),
        paired
    );
    assert!(
        sandbox
            .stdout(&["analyze", "in", "--offer", "35%"])
            .contains("cannot set a price")
    );
}

#[test]
fn the_shareable_report_has_no_text_and_no_names() {
    let sandbox = Sandbox::new()
        .with("Acme/Acme.mxliff", phrase_job(true))
        .with("Acme/Acme broken.xlf", "<xliff>");
    let outcome = sandbox.run(&["analyze", "Acme", "--title", "Acme", "--out", "out"]);
    assert!(outcome.status == 2 && outcome.stderr.contains("Acme broken.xlf"));
    let (full, shareable) = (
        sandbox.read("out/report.html"),
        sandbox.read("out/shareable.html"),
    );
    for secret in ["Acme", "secret", "geheim", "Zelda"] {
        assert!(
            full.contains(secret) && !shareable.contains(secret),
            "{secret}"
        );
    }
    assert!(shareable.contains("less time") && shareable.contains("Incomplete"));
}

#[test]
fn a_file_that_breaks_halfway_adds_no_rows() {
    let job = phrase_job(true);
    let sandbox = Sandbox::new()
        .with("in/a.mxliff", &job[..job.len() / 2])
        .with("in/b.csv", "source,target\nYes,Ja\n");
    let outcome = sandbox.run(&["convert", "in", "--to", "csv"]);
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (2, 2));
    assert!(!outcome.stdout.contains("origin") && outcome.stderr.contains("a.mxliff"));
}

#[test]
fn parallel_files_must_have_the_same_number_of_lines() {
    let sandbox = Sandbox::new()
        .with("news.en", "Yes\nNo\n")
        .with("news.de", "Ja\nNein\n")
        .with("mt.txt", "Jo\n");
    let row = &sandbox.json(&["convert", "news.en", "news.de"])["segments"][1];
    assert_eq!(
        [&row["source"], &row["target"], &row["target_lang"]],
        ["No", "Nein", "de"]
    );
    let message = sandbox.refusal(&[
        "convert",
        "news.en",
        "mt.txt",
        "--parallel",
        "source,mt",
        "--to",
        "csv",
    ]);
    assert!(message.contains("mt.txt: the file has 1 lines but the first has 2"));
}

#[test]
fn a_study_gives_the_same_findings_in_every_format_that_we_write() {
    let sandbox = Sandbox::new().with("study.csv", crate::sandbox::example());
    // Only a table has columns to record.
    let findings = |file| {
        let mut found = sandbox.json(&["analyze", file]);
        found["input"]["tables"].take();
        found
    };
    let expected = findings("study.csv");
    for file in ["study.xlsx", "study.tmx", "study.xliff"] {
        sandbox.stdout(&["convert", "study.csv", "--out", file]);
        assert_eq!(findings(file), expected, "{file}");
    }
}

/// Two sentences of three words: one with MT in 30 s, and one of this origin in 60 s.
fn two_rows(origin: &str) -> Sandbox {
    let table = format!(
        "origin,source,target,seconds\nmt,Press the key,Taste,30\n{origin},Close the lid,Deckel,60\n"
    );
    Sandbox::new().with("a.csv", table)
}

#[test]
fn overhead_lowers_pay_with_no_baseline() {
    let arguments = [&["analyze", "a.csv", "--overhead", "20%"], &OFFER[..]].concat();
    let pay = &two_rows("tm").json(&arguments)["own_work"]["hourly_earnings_at_offer"];
    assert_near(pay, 360.0 * 0.065 * 0.8, 1e-6);
}

#[test]
fn an_origin_is_understood_or_refused() {
    for origin in ["ht", "Human", "from_scratch"] {
        let findings = two_rows(origin).json(&["analyze", "a.csv"]);
        assert_eq!(findings["own_work"]["baseline"]["segments"], 1, "{origin}");
    }
    let sandbox = two_rows("mine");
    let message = sandbox.refusal(&["analyze", "a.csv"]);
    assert!(message.contains("a.csv, line 3") && message.contains("mt, tm, typed"));
    let converted = sandbox.stdout(&["convert", "a.csv", "--to", "csv"]);
    assert!(converted.contains("mine"));
}

#[test]
fn a_table_without_conditions_is_told_of_origin() {
    let sandbox = Sandbox::new().with("a.csv", "source,target,seconds\nYes,Ja,3\n");
    assert!(
        sandbox
            .refusal(&["analyze", "a.csv"])
            .contains("an origin column")
    );
}

#[test]
fn a_days_words_are_no_baseline() {
    let sandbox = two_rows("tm");
    for speed in ["2500", "2,500", "2500wpd", "2500 words a day"] {
        let message = sandbox.refusal(&["analyze", "a.csv", "--baseline", speed]);
        assert!(message.contains("divide"), "{message}");
    }
    for speed in ["350", "1200wph"] {
        sandbox.stdout(&["analyze", "a.csv", "--baseline", speed]);
    }
}

#[test]
fn work_that_is_kept_apart_counts_once_though_its_file_is_given_twice() {
    let table = "document,segment,origin,locked,source,mt,target\n\
        d,1,mt,,Press it,Taste,Taste\nd,2,tm,,Close the lid,,Deckel\n\
        d,3,mt,yes,Wait a while,Warten,Warten\nd,4,mt,,12 34,12 34,12 34\n";
    let sandbox = Sandbox::new()
        .with("jobs/a.csv", table)
        .with("b.csv", table);
    let portions = |inputs: &[&str]| {
        let found = sandbox.json(&[&["analyze"], inputs].concat());
        let all = found["own_work"]["portions"].as_array().unwrap().iter();
        let counted = all.filter(|portion| portion["kind"] != "duplicate");
        Vec::from_iter(counted.map(|it| [&it["kind"], &it["source_words"]].map(Clone::clone)))
    };
    assert_eq!(portions(&["jobs"]).len(), 4);
    assert_eq!(portions(&["jobs", "b.csv"]), portions(&["jobs"]));
}

#[test]
fn a_file_that_is_named_twice_changes_only_the_count_of_duplicates() {
    let jobs = "document,origin,words,minutes\n\
        a,typed,1200,205\nb,mt,1500,195\nc,mt,900,126\nd,typed,1100,176\n";
    let sandbox = Sandbox::new()
        .with("hours/jobs.csv", jobs)
        .with("timed/job.mxliff", phrase_job(true))
        .with(
            "untimed/a.csv",
            "origin,source,mt,target\nmt,Press it,Taste,Die Taste\ntm,Go,,Los\n",
        );
    for folder in ["hours", "timed", "untimed"] {
        let once = sandbox.json(&["analyze", folder, "--offer", "35%"]);
        for again in [folder, &format!("./{folder}")] {
            let twice = sandbox.json(&["analyze", folder, again, "--offer", "35%"]);
            for field in ["scope", "comparisons", "own_work", "data_hash"] {
                assert_eq!(twice[field], once[field], "{again}: {field}");
            }
            assert_eq!(
                twice["rows"]["read"],
                2 * once["rows"]["read"].as_u64().unwrap()
            );
        }
    }
}

#[test]
fn untimed_work_says_what_is_missing_and_what_was_measured() {
    let table = "origin,source,mt,target\nmt,Press it,Taste,Taste\ntm,Close the lid,,Deckel\n";
    let sandbox = Sandbox::new().with("a.csv", table);
    let page = sandbox.stdout(&["analyze", "a.csv", "--baseline", "350wph"]);
    let page = page.replace('\n', " ");
    for words in [
        "stated speed was not used",
        "A price needs times",
        "2 of the 5 source words",
    ] {
        assert!(page.contains(words), "{page}");
    }
    assert!(!page.contains("participants 1."));
    let shareable = sandbox.read("postedit-report/shareable.html");
    for words in ["--baseline", "--content", ".csv"] {
        assert!(!shareable.contains(words), "{words}");
    }
}

#[test]
fn a_loss_is_not_worded_as_a_saving() {
    let slow = phrase_job(true)
        .replace("time>76000", "time>176000")
        .replace("time>84000", "time>184000");
    let sandbox = Sandbox::new().with("job.mxliff", slow);
    let page = sandbox.stdout(&[&["analyze", "job.mxliff"], &OFFER[..]].concat());
    assert!(page.contains("With MT, at the full rate"), "{page}");
    assert!(page.contains("post-editing takes 80% more time"), "{page}");
}

#[test]
fn the_shareable_report_of_a_study_numbers_its_engines() {
    let study = crate::sandbox::example().replace("alpha", "Acme");
    let sandbox = Sandbox::new().with("study.csv", study);
    sandbox.stdout(&["analyze", "study.csv", "--out", "out"]);
    assert!(sandbox.read("out/report.html").contains("Acme"));
    let page = sandbox.read("out/shareable.html");
    assert!(!page.to_lowercase().contains("acme"));
    assert!(page.contains("Engine 2") && page.contains("are withheld"));
}

#[test]
fn a_study_of_a_pretranslated_job_has_only_its_unlocked_mt() {
    let study_of = |job: String| {
        let sandbox = Sandbox::new().with("job.mxliff", job);
        let command = "study new a --content job.mxliff --participants 1 --seed 1";
        let made = sandbox.json(&command.split(' ').collect::<Vec<_>>());
        made["participants"][0]["assignments"].clone()
    };
    let job = phrase_job(true);
    let is_wanted = |it: &&str| it.contains(r#"m:trans-origin="mt" m:locked="false""#);
    let units = job.match_indices("<trans-unit").map(|(start, _)| {
        job[start..]
            .split_inclusive("</trans-unit>")
            .next()
            .unwrap()
    });
    let only_mt = xliff(
        r#"xmlns:m="http://www.memsource.com/mxlf/2.0""#,
        &units.filter(is_wanted).collect::<String>(),
    );
    let assignments = study_of(only_mt);
    assert!(!assignments.as_array().unwrap().is_empty());
    assert_eq!(study_of(job), assignments);
}
