use postedit_review::{Results, assess};

use super::*;
use crate::{TableFormat, write_table};

fn read(table: &[u8], profile: &Profile) -> Result<Evidence, SheetError> {
    let headers = Vec::from_iter(Column::headers());
    let table = PlainTable::read(table, "a.csv", &headers, None, None).unwrap();
    let mut reader = Reader::new(profile);
    reader.add(&JudgementSheet::new(&table, "a.csv", &[])?)?;
    Ok(reader.finish())
}

fn results(table: &str) -> Results {
    let profile = Profile::default();
    assess(&read(table.as_bytes(), &profile).unwrap(), &profile).unwrap()
}

#[test]
fn each_mistake_is_named_with_its_row() {
    for (table, message) in [
        (
            "segment,adequacy,intelligibility\n1,9,9\n2,10,9\n",
            "line 3: adequacy is 10, which is off its scale",
        ),
        ("segment,fluency\n1,0\n", "line 2: fluency is 0"),
        (
            "segment,score\n1,good\n",
            "line 2: score is \"good\", which is not a number",
        ),
        (
            "segment,severity\n1,Minor\n2,Huge\n",
            "line 3: \"Huge\" is not a severity; choose one of: Minor, Major",
        ),
        (
            "segment,category,severity\n1,Style,\n",
            "line 2: there is no severity",
        ),
        (
            "rater,segment,score\nann,1,50\nann,1,50\n",
            "line 3: this rater has judged this already, in a.csv, line 2",
        ),
        (
            "segment,score,severity\n1,50,Minor\n1,60,Major\n",
            "line 3: this rater has judged this already",
        ),
        (
            "rater,segment,a,b,winner\nann,1,x,y,a\nann,1,y,x,a\n",
            "line 3: this rater has judged this already",
        ),
        (
            "a,b,a_wins,ties,b_wins\nx,y,1,0,2\nx,y,1,0,2\n",
            "line 3: this rater has judged this already",
        ),
        (
            "a,b,a_wins,ties,b_wins\nx,y,-1,0,2\n",
            "line 2: a_wins is \"-1\"",
        ),
        (
            "a,b,a_wins,ties,b_wins\nx,y,1,0,2\ny,x,1,0,2\n",
            "line 3: this pair has other counts the other way round",
        ),
        (
            "segment,score,esa\n1,50,60\n",
            "\"score\" and \"esa\" could each be the score",
        ),
        (
            "a,b,a_wins,b_wins\nx,y,n/a,2\n",
            "line 2: a_wins is \"n/a\"",
        ),
        ("a,b,winner\nx,y,z\n", "line 2: winner is \"z\""),
        (
            "a,b,winner\nx,x,a\n",
            "line 2: \"x\" is compared with itself",
        ),
        (
            "source,target\nx,y\n",
            "no column holds a judgement (found: source, target)",
        ),
    ] {
        let found = read(table.as_bytes(), &Profile::default())
            .unwrap_err()
            .to_string();
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn a_row_of_counts_and_its_mirror_image_are_one() {
    let votes = |table: &str| read(table.as_bytes(), &Profile::default()).unwrap().votes;
    let table = "a,b,a_wins,ties,b_wins\nx,y,5,1,2\nx,z,3,0,3\n";
    assert_eq!(
        votes(&format!("{table}z,x,3,0,3\ny,x,2,1,5\n")),
        votes(table)
    );
}

#[test]
fn a_repeated_span_counts_and_is_pointed_out() {
    let found = results("seg_id,target,severity\n1,a <v>b</v>,Major\n1,a <v>b</v>,Major\n");
    assert_eq!(found.systems[0].errors.as_ref().unwrap().points, 10.0);
    assert!(found.notes[0].contains("line 3 (first on line 2)"));
}

/// 1,500 words with 12 points are 8 per 1,000: 99.2 raw, and 92 where 10 per 1,000 are 90.
#[test]
fn the_two_scoring_models_follow_their_definitions() {
    let table =
        "segment,words,severity\n1,500,Major\n1,500,Major\n2,500,minor\n2,500,minor\n3,500,\n";
    let scores = |table: &str| results(table).systems.remove(0).errors.unwrap();
    let found = scores(table);
    assert!((found.raw_score.unwrap().estimate - 99.2).abs() < 1e-9);
    assert!((found.calibrated_score.unwrap().estimate - 92.0).abs() < 1e-9);
    assert_eq!(found.passes, Some(true));
    assert_eq!(scores(&format!("{table}3,500,Major\n")).passes, Some(false));
    assert_eq!(
        scores("segment,words,severity\n1,9000,Critical\n").passes,
        Some(false)
    );
}

#[test]
fn a_name_typed_in_several_ways_is_one_system() {
    let found =
        results("segment,system,score\n1,Café,10\n2,cafe\u{301},20\n3,Ｃafé.,30\n4,Café+,40\n");
    let systems = found
        .systems
        .iter()
        .map(|it| (it.name.as_str(), it.segments));
    assert_eq!(Vec::from_iter(systems), [("Café+", 1), ("Café", 3)]);
}

#[test]
fn raters_of_one_segment_are_averaged_before_segments_are() {
    let found = results("rater,segment,severity\nann,1,Major\nbob,1,Minor\nann,2,No-error\n");
    assert_eq!(
        found.systems[0]
            .errors
            .as_ref()
            .unwrap()
            .penalty_per_segment,
        1.5
    );
}

#[test]
fn what_is_written_reads_back_the_same() {
    let profile = Profile::default();
    for table in [
        "rater,segment,system,source,target,score,severity\nann,1,x,=a b,🙂 <v>旗</v>,70,Major\n\
         ann,1,x,<v>=a</v> b,🙂 旗,70,Minor\nann,2,x,c,d,99,No-error\n",
        "rater,segment,a,a_participant,b,b_participant,winner\nann,1,ht,P1,pe,P2,pe\nann,2,b,,a,,tie\n",
    ] {
        let first = read(table.as_bytes(), &profile).unwrap();
        let rows = [judgement_rows(&first.judgements), vote_rows(&first.votes)].concat();
        for format in [TableFormat::Csv, TableFormat::Xlsx] {
            let mut bytes = Vec::new();
            write_table(&[], &rows, format, &mut bytes).unwrap();
            assert_eq!(read(&bytes, &profile).unwrap(), first);
        }
    }
}
