//! Writing segments and reading them back loses nothing, in any format.

use postedit_core::{Measure, Origin, Provenance, Segment, Start, Tag, TagKind, Tags, Value};
use postedit_formats::{ReadOptions, TableFormat, table, write_table};
use proptest::collection::vec;
use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::segment_rows;

/// Text with all that a format might take for its own syntax.
fn text() -> impl Strategy<Value = String> {
    let traps = [
        "=", "+", "-", "@", "'", "\"", ",", ";", "\t", "\r", "\n", " ", "<", "&amp;", "]]>",
        "\u{1}", "\u{FFFF}", "_x0041_", "{1}", "\\", "7",
    ];
    let traps = || vec(select(traps.to_vec()), 0..3).prop_map(|it| it.concat());
    (
        traps(),
        select(vec!["a", "e\u{301}", "ع", "中", "😀"]),
        traps(),
    )
        .prop_map(|(a, b, c)| a + b + &c)
}

fn name<T: for<'a> From<&'a str> + std::fmt::Debug>() -> impl Strategy<Value = Option<T>> {
    maybe("[=a-c<\"é][ &a-c]?[a-c]".prop_map(|it| it.as_str().into()))
}

fn tagged_text() -> impl Strategy<Value = (String, Vec<Tag>)> {
    let kinds = select(vec![TagKind::Open, TagKind::Close, TagKind::Placeholder]);
    (text(), vec((any::<Index>(), kinds, "[12]", "(<b>)?"), 0..3)).prop_map(|(text, tags)| {
        let tag = |(place, kind, id, code): (Index, _, _, _)| Tag {
            at: text.floor_char_boundary(place.index(text.len() + 1)),
            kind,
            id,
            code,
        };
        let mut tags: Vec<_> = tags.into_iter().map(tag).collect();
        tags.sort_by_key(|it| it.at);
        (text, tags)
    })
}

prop_compose! {
    fn segment()(
        (document, segment, participant, engine) in (name(), name(), name(), name()),
        langs in [maybe(select(vec!["en", "pt-BR"])), maybe(select(vec!["en", "ar"]))],
        (source, target) in (tagged_text(), maybe(tagged_text())),
        [mt, reference, output, note, before_changes] in [(); 5].map(|()| maybe(text())),
        (seconds, keys) in (maybe(3.0..9.0), maybe(0..99_u8)),
        start in maybe(select(vec![Start::Mt, Start::Memory, Start::Typed])),
        [confirmed, locked] in any::<[Option<bool>; 2]>(),
    ) -> Segment {
        let [source_lang, target_lang] = langs.map(|it| it?.parse().ok());
        let (target, target_tags) = target.unzip();
        let mut row = Segment {
            document, segment, participant, engine, source_lang, target_lang, target, mt, reference, seconds,
            source: Some(source.0),
            tags: Tags::new(source.1, target_tags.unwrap_or_default()),
            outputs: output.map(|it| ("big model".into(), it)).into_iter().collect(),
            other: note.map(|it| ("my note".into(), Value::Text(it))).into_iter().collect(),
            provenance: Provenance { confirmed, locked, before_changes, ..Provenance::default() },
            ..Segment::default()
        };
        row.effort[Measure::AllKeys] = keys.map(f64::from);
        if let Some(start) = start {
            row.start_from(start);
        }
        row
    }
}

fn written_and_read(segments: &[Segment], extension: &str) -> Vec<Segment> {
    let records =
        Vec::from_iter(segment_rows::records(segments, |_| true).map(|(record, _)| record));
    let (format, mut bytes) = (TableFormat::named(extension).unwrap(), Vec::new());
    write_table(&segment_rows::LEADING, &records, format, &mut bytes).unwrap();
    let options = ReadOptions {
        table: &table::Options {
            keep_other_columns: true,
            ..table::Options::default()
        },
        encoding: None,
        langs: &None,
        takes_documents: false,
    };
    let mut read = Vec::new();
    // What was worked out for writing comes back too, which is no loss.
    let mut add = |mut row: Segment| {
        row.other.retain(|(name, _)| &**name == "my note");
        read.push(Segment {
            origin: Origin::default(),
            layout: None,
            stated_words: None,
            stated_chars: None,
            ..row
        });
    };
    postedit_formats::read(
        &bytes[..],
        &format!("a.{extension}").into(),
        options,
        &mut add,
    )
    .unwrap();
    read
}

proptest! {
    #![proptest_config(postedit_testkit::seeded(1, 128))]

    #[test]
    fn nothing_is_lost(segments in vec(segment(), 1..4)) {
        for extension in ["csv", "tsv", "jsonl", "tmx", "xliff", "xlsx"] {
            prop_assert_eq!(&written_and_read(&segments, extension), &segments, "{}", extension);
        }
    }
}
