//! Each dialect, and the faults that users of other readers report.

use postedit_core::{Segment, Start, TagKind};

use crate::testing::{check, read, refused, zip};

const TRADOS: &str = r#"xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0""#;
const MEMOQ: &str = r#"xmlns:mq="MQXliff""#;
const PHRASE: &str = r#"xmlns:m="http://www.memsource.com/mxlf/2.0""#;

fn file(namespace: &str, attributes: &str, content: &str) -> String {
    format!(
        r#"<xliff version="1.2" {namespace}><file original="C:\jobs\a.docx" source-language="EN" target-language="de"><body>
        <trans-unit id="u" {attributes}>{content}</trans-unit></body></file></xliff>"#
    )
}

fn only(namespace: &str, attributes: &str, content: &str) -> Segment {
    let [segment] = read("a.xlf", file(namespace, attributes, content))
        .try_into()
        .unwrap();
    segment
}

fn trados(target: &str, definition: &str) -> Segment {
    only(
        TRADOS,
        "",
        &format!(
            r#"<seg-source><mrk mtype="seg" mid="1">Go</mrk></seg-source>
        <target><mrk mtype="seg" mid="1">{target}</mrk></target><sdl:seg-defs>{definition}</sdl:seg-defs>"#
        ),
    )
}

#[test]
fn one_pretranslated_segment_does_not_hide_the_rest_of_its_unit() {
    let unit = r#"<source>A. B.</source>
        <seg-source><g id="1"><mrk mtype="seg" mid="1">A.</mrk> <mrk mtype="seg" mid="2">B.</mrk></g></seg-source>
        <target><mrk mtype="seg" mid="2">Be.</mrk><mrk mtype="seg" mid="1"/></target>"#;
    check("a.sdlxliff", file(TRADOS, "", unit), &["A.", "B. = Be."]);
}

#[test]
fn a_unit_without_marks_is_one_segment_and_keeps_its_spaces() {
    check(
        "a.sdlxliff",
        file(TRADOS, "", "<source>A. B.</source>"),
        &["A. B."],
    );
    let unit = r#"<source>A. B.</source><target><mrk mtype="seg" mid="1">Ah.</mrk> <mrk mtype="seg" mid="2">Be.</mrk></target>"#;
    check("a.xlf", file("", "", unit), &["A. B. = Ah. Be."]);
}

#[test]
fn tags_leave_the_text_and_keep_their_places() {
    let segment = only(
        "",
        "",
        r#"<source>😀 <bpt id="1">&lt;b></bpt>so<ept id="1">&lt;/b></ept><x id="2"/></source>"#,
    );
    assert_eq!(segment.source.as_deref(), Some("😀 so"));
    let tags: Vec<_> = segment
        .tags
        .source
        .iter()
        .map(|it| (it.at, it.kind, &*it.code))
        .collect();
    assert_eq!(
        tags,
        [
            (5, TagKind::Open, "<b>"),
            (7, TagKind::Close, "</b>"),
            (7, TagKind::Placeholder, "")
        ]
    );
}

#[test]
fn trados_remembers_that_an_edited_segment_was_mt_but_not_its_text() {
    let edited = r#"<sdl:seg id="1" conf="Translated" origin="interactive"><sdl:prev-origin origin="nmt" origin-system="LW"/></sdl:seg>"#;
    let segment = trados("Geh", edited);
    assert_eq!(
        (segment.provenance.start, segment.mt),
        (Some(Start::Mt), None)
    );
    assert_eq!(
        (segment.engine, segment.document),
        (Some("LW".into()), Some("a.docx".into()))
    );

    let tracked = trados(
        r#"<mrk mtype="x-sdl-deleted">Lauf</mrk><mrk mtype="x-sdl-added">Geh</mrk>!"#,
        edited,
    );
    assert_eq!(
        (tracked.mt.as_deref(), tracked.target.as_deref()),
        (Some("Lauf!"), Some("Geh!"))
    );
}

#[test]
fn trados_tells_typed_text_from_matches() {
    let start =
        |attributes| trados("Geh", &format!(r#"<sdl:seg id="1" {attributes}/>"#)).provenance;
    assert_eq!(start(r#"origin="interactive""#).start, Some(Start::Typed));
    assert_eq!(
        start(r#"origin="auto-propagated""#).start,
        Some(Start::Propagated)
    );
    let fuzzy = start(r#"origin="tm" percent="88" locked="true""#);
    assert_eq!(
        (fuzzy.start, fuzzy.match_percent, fuzzy.locked),
        (Some(Start::Memory), Some(88.0), Some(true))
    );
}

#[test]
fn memoq_history_gives_the_mt_and_nothing_else() {
    let unit = r#"<source>Go</source><target>Geh<mrk mtype="x-mq-tc" mq:tctype="del">t</mrk></target>
        <mq:minorversions><mq:historical-unit mq:status="MachineTranslated"><source>Go</source><target>Lauf</target>
        <mq:commitinfos><commitinfo role="1000" username="ann" editingtime="99000"/></mq:commitinfos></mq:historical-unit></mq:minorversions>
        <mq:commitinfos><commitinfo role="2000" username="bob" editingtime="7000"/><commitinfo role="1000" username="ann" editingtime="4500"/></mq:commitinfos>"#;
    let segment = only(MEMOQ, r#"mq:status="ManuallyConfirmed""#, unit);
    assert_eq!(
        (segment.mt.as_deref(), segment.target.as_deref()),
        (Some("Lauf"), Some("Geh"))
    );
    assert_eq!(
        (segment.participant, segment.seconds),
        (Some("ann".into()), Some(4.5))
    );
}

#[test]
fn memoq_names_the_engine_of_an_inserted_match() {
    let unit = r#"<source>Go</source><target>Geh</target>
        <mq:insertedmatch matchtype="1" source="MT / DeepL"><source>Go</source><target>Lauf</target></mq:insertedmatch>"#;
    let packed = zip(&[
        ("skeleton.xml", "<a/>"),
        ("document.mqxliff", &file(MEMOQ, "", unit)),
    ]);
    let segment = read("job.mqxlz", packed).remove(0);
    assert_eq!(
        (segment.mt.as_deref(), segment.engine),
        (Some("Lauf"), Some("DeepL".into()))
    );
}

#[test]
fn phrase_writes_its_tags_in_braces() {
    let unit = "<source>{1&gt;Go&lt;1} {b&gt;now&lt;b}{2} if a &lt; {b}</source>";
    check("a.mxliff", file(PHRASE, "", unit), &["Go now if a < {b}"]);
}

#[test]
fn typing_over_mt_in_phrase_is_not_from_scratch() {
    let start = |mt: &str| {
        let unit = format!(
            r#"<source>Go</source><target>Geh</target><alt-trans origin="machine-trans"><target>{mt}</target></alt-trans>"#
        );
        only(PHRASE, r#"m:trans-origin="null""#, &unit)
            .provenance
            .start
    };
    assert_eq!(
        [start("Lauf"), start("")],
        [Some(Start::Mt), Some(Start::Typed)]
    );
}

#[test]
fn version_2_ties_a_match_to_its_segment() {
    let text = r##"<xliff version="2.1" srcLang="en" trgLang="de"><file id="f"><unit id="u">
        <mtc:matches><mtc:match ref="#m" type="mt"><source>B</source><target>Bee</target></mtc:match></mtc:matches>
        <segment><source>A<cp hex="0001"/></source></segment><ignorable><source> </source></ignorable>
        <segment><source><mrk id="m">B</mrk></source><target>Be</target></segment></unit></file></xliff>"##;
    check("a.xlf", text, &["A\u{1}", "B = Be"]);
    let drafts: Vec<_> = read("a.xlf", text).into_iter().map(|it| it.mt).collect();
    assert_eq!(drafts, [None, Some("Bee".into())]);
}

#[test]
fn a_file_with_nothing_in_it_is_no_success() {
    refused(
        "a.xlf",
        file("", "", r#"<source><x id="1"/></source>"#),
        "holds no segments",
    );
    refused("a.xlf", "<html/>", "starts with <html>");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let text = file("", "", "<source>ü &amp; ö</source>");
    for end in 0..text.len() {
        refused("a.xlf", &text.as_bytes()[..end], "; ");
    }
}

#[test]
fn oversized_segments_are_refused() {
    let with_source = |bytes| file("", "", &format!("<source>{}</source>", "a".repeat(bytes)));
    refused(
        "a.xlf",
        with_source(1_000_001),
        "a segment holds more than 1 MB",
    );
    refused(
        "a.xlf",
        with_source(17_000_000),
        "one element holds more than 16 MB",
    );
}
