//! Feeds our own parsers damaged input, and their results to what comes next. Nothing may panic.
//!
//! `POSTEDIT_FUZZ_CASES` sets the number of cases of each kind, for a longer search. What one
//! finds is kept among the first inputs of its kind, which are also tried as they are.

use std::panic::{AssertUnwindSafe, catch_unwind};

use postedit_checks::profile::Layer;
use postedit_checks::{Checker, Profile};
use postedit_core::Segment;
use postedit_formats::{ReadOptions, table};
use postedit_study::log::SessionLog;
use postedit_study::{Preset, Settings};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::PET_LOG;

#[rustfmt::skip]
const ODD: [&str; 44] = [
    "", "0", "-1", "-0", "1e308", "-1e308", "1e-320", "1e19", "NaN", "inf", "nan", "0.5", "2", "7", "4294967296",
    "9223372036854775807", "18446744073709551615", "99999999999999999999999", "é", "😀", "\u{301}", "\u{202e}", "İ", "٣",
    "\0", "\n", "\r", "\t", " ", "\"", "'", "`", "\\", "(", ")", "[", "]", "{", "<", "&", ":", ",", "^", "|",
];

/// Words and numbers whole, and every other character by itself.
fn pieces(text: &str) -> Vec<&str> {
    let mut starts = Vec::from_iter(
        text.match_indices(|it: char| !it.is_alphanumeric())
            .flat_map(|(at, it)| [at, at + it.len()]),
    );
    starts.extend([0, text.len()]);
    starts.sort();
    starts.dedup();
    starts.windows(2).map(|it| &text[it[0]..it[1]]).collect()
}

fn fuzz(inputs: &[&str], usual_cases: usize, run: impl Fn(&str)) {
    let cases = std::env::var("POSTEDIT_FUZZ_CASES").map_or(usual_cases, |it| it.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(11);
    let all = Vec::from_iter(inputs.iter().map(|it| pieces(it)));
    let mut damaged = || {
        let mut text = all.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(1..5) {
            let other = all.choose(&mut random).unwrap();
            let numbers = Vec::from_iter(
                (0..text.len()).filter(|&it| text[it].starts_with(|it: char| it.is_ascii_digit())),
            );
            let (at, from) = (
                random.random_range(0..=text.len()),
                random.random_range(0..other.len()),
            );
            let length = random.random_range(1..40);
            match (random.random_range(0..8), numbers.choose(&mut random)) {
                (0..4, Some(&number)) => text[number] = ODD[..18].choose(&mut random).unwrap(),
                (4, _) => _ = text.drain(at..text.len().min(at + length % 4)),
                (5, _) => _ = text.splice(at..at, other[from..].iter().take(length).copied()),
                _ => text.insert(at, ODD.choose(&mut random).unwrap()),
            }
        }
        text.concat()
    };
    let texts = inputs
        .iter()
        .map(|it| it.to_string())
        .chain((0..cases).map(|_| damaged()));
    let failed = texts.filter(|text| catch_unwind(AssertUnwindSafe(|| run(text))).is_err());
    let mut failed = Vec::from_iter(failed.take(20));
    failed.sort_by_key(String::len);
    assert!(
        failed.is_empty(),
        "{} failed; the shortest:\n{:?}",
        failed.len(),
        failed[0]
    );
}

fn analyse(mut segments: Vec<Segment>) {
    for segment in &mut segments {
        let visits = segment.visits.clone();
        postedit_study::apply_visits(segment, &visits);
    }
    if let Ok(findings) = postedit_analysis::analyze(&segments, &Default::default()) {
        postedit_report::write_html(&findings, &Default::default(), &mut std::io::sink()).unwrap();
    }
}

fn read(name: &str, text: &str) {
    let options = ReadOptions {
        table: &table::Options::default(),
        encoding: None,
        langs: &None,
        takes_documents: true,
    };
    let mut segments = Vec::new();
    if postedit_formats::read(text.as_bytes(), &name.into(), options, &mut segments).is_ok() {
        analyse(segments);
    }
}

#[test]
fn formulas() {
    let formulas = [
        "log(y) ~ a * b + I(x^2) - 1 + (1 + a | g) + (0 + x || h)",
        "cbind(y, 9 - y) ~ (a + b)^2 + offset(log1p(x / 2.5e1)) + (1 | g/h)",
        "`a b` ~ scale(x):factor(a) + poly(x, 2) + a %in% b + (1 | g:h)",
    ];
    fuzz(&formulas, 5000, |it| {
        _ = postedit_stats::Formula::parse(it).map_err(|it| it.to_string())
    });
}

#[test]
fn durations_and_other_figures() {
    let table = |header: &str, times: [&str; 4]| {
        let row = |(at, time): (usize, &str)| {
            format!(
                "p{};{};{};{};{time}\n",
                at / 2,
                at % 2,
                ["ht", "pe", "pe", "ht"][at],
                10 + at
            )
        };
        format!(
            "participant;segment;condition;words;{header}\n{}",
            String::from_iter(times.into_iter().enumerate().map(row))
        )
    };
    let tables = [
        table("seconds", ["0:01:23.4", "1:05", "12,5", "1 034"]),
        table("time (ms)", ["61.000", "1e5", "45000", "NA"]),
        table("time", ["1m 5s", "PT1M5S", "2 min", "0 days 00:01:05"]),
        table("minutes", ["1:30", "0:45:00", "2", "1,5"]),
        table("log_time", ["4.1", "3.9", "5", "4"]),
    ];
    fuzz(&tables.each_ref().map(String::as_str), 1000, |it| {
        read("a.csv", it)
    });
    fuzz(&["1,250.5", "350wph", "35 %", "€0,125"], 2000, |it| {
        use postedit_core::typed;
        _ = (
            typed::rate(it),
            typed::speed(it),
            typed::below_all(it),
            typed::whole_number(0, 9)(it),
        );
    });
}

#[test]
fn logs() {
    let translog = r#"<LogFile><Project><Languages source="en" target="da" task="post-editing"/></Project><Events>
        <System Time="0" Value="START"/><Key Time="900" Cursor="2" Type="insert" Value="j"/><Key Time="1900" Type="delete" Value="[Back]"/>
        <System Time="4000" Value="STOP"/></Events><SourceTextUTF8>Hi 2 you</SourceTextUTF8><TargetTextUTF8>He</TargetTextUTF8><FinalText>Hej</FinalText></LogFile>"#;
    let phrase = r#"<xliff version="1.2" xmlns:m="http://www.memsource.com/mxlf/2.0"><file original="a" source-language="en" target-language="de"><body>
        <trans-unit id="1" m:trans-origin="mt" m:score="0.9" m:confirmed="1"><source>Take {1&gt;2&lt;1} <g id="1">pills</g>&#233;</source><target>Nimm {1&gt;2&lt;1}<x id="2"/></target>
        <alt-trans origin="machine-trans"><target>Nimm 2</target></alt-trans><m:editing-stats><m:editing-time>9000</m:editing-time></m:editing-stats></trans-unit></body></file></xliff>"#;
    fuzz(&[PET_LOG, translog, phrase], 2000, |it| {
        read("P01_P1.xml", it)
    });
    let matecat = "Source;Target;Job ID;Segment ID;Suggestion Source;Words;Match percentage;Time-to-edit;Segment;Suggestion;Translation\n\
        en-US;it-IT;7;1;Machine Translation;2;85%;4200;Go &amp; see;Va;Vai\n";
    let tpr = "Id\tStudy\tSession\tSL\tTL\tTask\tText\tPart\tSTseg\tDur\tTokS\n1\tAB12\tP01_T3\ten\tes\tT\t3\tP01\t2+3\t61500\t20\n";
    let grote = "time,login_code,text_id,event_type,text,filename\n2024-05-17 09:30:12.345,a,1,enter,Ciao,f\n\
        2024-05-17 09:30:15.000,a,1,change,Ciao!,f\n2024-05-17 09:30:22.345,a,1,exit,Ciao!,f\n";
    fuzz(&[matecat, tpr, grote], 1000, |it| read("a.csv", it));
    fuzz(
        &[
            "msgctxt \"a\"\nmsgid \"1 \\\"x\\\"\\n\\303\\x41\"\nmsgid_plural \"2\"\nmsgstr[0] \"b\"\n\"c\"\nmsgstr[1] \"d\"\n",
        ],
        1000,
        |it| read("a.po", it),
    );
    let actions = "start 0 133|mouseover 5 id:src-tok-2 x:1|keydown 10 id:id_txt k:222|keypress 10 id:id_txt k:228|blur 50|focus 70|end 900\n";
    fuzz(&[actions], 1000, |it| {
        let visits = postedit_formats::action_log::visits(it).unwrap_or_default();
        postedit_study::apply_visits(&mut Segment::default(), &visits);
    });
}

#[test]
fn profiles() {
    let own = include_str!("../../../checks/profiles/template.toml");
    let checkmate = "#v1\nleadingWS.b=false\npatternCount.i=2\nsourcePattern0=[\\(\\uFF08]\ntargetPattern0=<same>\n\
        fromSourcePattern1.b=false\nsourcePattern1=\\Q+\\E\\p{Upper}{1,3}\ntargetPattern1=(?<!\\w)gratis\nmaxCharLengthBreak.i=20\n";
    let xbench = r#"<xbench-checklist><checklist><check name="A"><term type="source" searchmode="regexp" powersearch="yes">"&lt;(X[:letter:]+)=1&gt;"</term>
        <term type="target" searchmode="regexp" powersearch="yes">-@1</term></check><check name="B"><term type="target" searchmode="msword">&lt;[!x]{1,2}ß&gt;</term></check></checklist></xbench-checklist>"#;
    fuzz(
        &[
            own,
            include_str!("../../../checks/profiles/default.toml"),
            checkmate,
            xbench,
        ],
        100,
        |text| {
            let imported = postedit_checks::import::import(text).and_then(Result::ok);
            let layer = Layer::parse("a.toml", imported.as_ref().map_or(text, |it| &it.text));
            if let Ok(profile) = layer.and_then(|it| Profile::default().with(it)) {
                let [en, de] = ["en", "de"].map(|it| it.parse().ok());
                let findings = Checker::new(&profile, en.as_ref(), de.as_ref()).check(
                    "Take (Xab) 15 mg +AB, please.",
                    "Nimm nimm 50 mg gratis, muß ",
                );
                profile.triage(&findings, 6);
            }
        },
    );
    fuzz(&[postedit_review::Profile::TEMPLATE], 300, |it| {
        _ = postedit_review::Profile::parse(it)
    });
    fuzz(&[&Preset::Blocks.template()], 100, |it| {
        _ = Settings::parse(it, Preset::Rotation)
    });
}

#[test]
fn checked_texts() {
    let checkers = [("en", "de"), ("zh", "fr"), ("ru", "ar")].map(|(from, to)| {
        Checker::new(
            &Profile::default(),
            from.parse().ok().as_ref(),
            to.parse().ok().as_ref(),
        )
    });
    let pairs = [
        "Take <b>1,500.5</b> mg at 3:30 pm (see http://a.test/1?x=%s) {0} %1$d.¦Nimm <b>1.500,5</b> mg um 15:30 „nicht“ {0} %1$d!",
        "共3万5千人，二〇一九年12月。¦35 000 personnes : nous nous « voyons » 12/2019 ١٢٣",
    ];
    fuzz(&pairs, 1000, |text| {
        let (source, target) = text.split_once('¦').unwrap_or((text, text));
        checkers.iter().for_each(|it| _ = it.check(source, target));
    });
}

#[test]
fn uploaded_events() {
    let log = r#"{"t":0,"type":"hello","wall":1000}
{"t":5,"type":"open","task":[0,0],"text":"Hé 😀 du","wall":1005}
{"t":90,"type":"hover","word":1}
{"t":900,"type":"key","key":"editing"}
{"t":901,"type":"input","start":3,"end":5,"text":"ä","kind":"insert"}
{"t":1500,"type":"focus","on":false}
{"t":2000,"type":"beat","wall":3000}
{"t":2500,"type":"input","start":0,"end":1,"text":"","kind":"erase"}
{"t":9000,"type":"close","task":[0,0],"text":"é ä du","reason":"confirm"}
{"t":9001,"type":"open","task":[1,0],"text":"","wall":10001}
{"t":9500,"type":"input","start":0,"end":0,"text":"Neu","kind":"composition"}
{"t":19000,"type":"close","task":[1,0],"text":"Neu","reason":"idle"}
{"t":19001,"type":"bye"}"#;
    let row = |document: &str| Segment {
        document: Some(document.into()),
        source: Some("Hi to you".into()),
        mt: Some("Hé 😀 du".into()),
        ..Segment::default()
    };
    let settings = Preset::Rotation.settings();
    let track = postedit_study::tracks(
        &[row("a"), row("b")],
        &settings,
        &Default::default(),
        Some(0),
    )
    .unwrap()
    .remove(0);
    let design = settings.factorial(&track.conditions).unwrap();
    let schedule = postedit_study::schedule(&track, &design, settings.design.order, 1, 0);
    fuzz(&[log], 2000, |text| {
        let session = |epoch, started_ms, text: &str| SessionLog {
            epoch,
            started_ms,
            seen_ms: 60_000.0,
            arrivals: Vec::new(),
            events: text
                .lines()
                .filter_map(|it| serde_json::from_str(it).ok())
                .collect(),
        };
        let sessions = [
            session(1, 1000.0, text),
            session(2, 4000.0, log),
            session(3, 30_000.0, text),
        ];
        let first = &track.documents[0].texts[0];
        let work = postedit_study::work(&sessions, |_, typed| first.is_sound(typed));
        let worker = postedit_study::Worker {
            participant: "P01",
            group: None,
            track: &track,
            design: &design,
            schedule: &schedule,
            logging: settings.editor.logging,
        };
        let rows = postedit_study::work_rows(worker, work);
        postedit_study::patterns(&rows);
        analyse(rows.into_iter().map(|it| it.segment).collect());
    });
}
