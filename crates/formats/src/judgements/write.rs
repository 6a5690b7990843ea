//! Judgements as rows that read back the same.

use postedit_review::{Judgement, MarkedError, Place, Vote};

use crate::Record;

fn start(rater: Option<&str>, place: &Place) -> Record {
    let mut record = Record::default();
    record
        .text("rater", rater.filter(|it| !it.is_empty()))
        .text("target_lang", place.target_lang.as_ref())
        .text("document", place.document.as_ref())
        .text("segment", place.segment.as_ref())
        .text("sample", place.sample.as_ref());
    record
}

/// A row for each judgement, or for each of its errors. Spans are marked as in WMT's tables.
pub fn judgement_rows(judgements: &[Judgement]) -> Vec<Record> {
    let rows = |it: &Judgement| match it.errors.as_deref() {
        None | Some([]) => vec![row(it, None)],
        Some(errors) => errors.iter().map(|error| row(it, Some(error))).collect(),
    };
    judgements.iter().flat_map(rows).collect()
}

fn row(judgement: &Judgement, error: Option<&MarkedError>) -> Record {
    let (text, span) = (&judgement.text, error.and_then(|it| it.span));
    let marked = |in_source: bool| match (text.side(in_source), span) {
        ("", _) => None,
        (side, Some(span)) if span.in_source == in_source => {
            let (before, after) = (side.get(..span.start)?, side.get(span.end..)?);
            Some(format!("{before}<v>{}</v>{after}", text.quote(span)?))
        }
        (side, _) => Some(side.to_owned()),
    };
    let mut record = start(Some(&judgement.rater), &text.place);
    let system = |is_raw| (text.author.is_raw == is_raw).then_some(&text.author.system);
    record
        .text("subject", text.subject.as_ref())
        .text("engine", system(true))
        .text("condition", system(false))
        .text("participant", text.author.translator.as_ref())
        .text("source", marked(true))
        .text("target", marked(false));
    for &(measure, score) in &judgement.scores {
        record.number(measure.column(), Some(score));
    }
    let severity = error.map_or("No-error", |it| &it.severity);
    record
        .text("error_text", span.and_then(|it| text.quote(it)))
        .text("category", error.and_then(|it| it.category.as_ref()))
        .text("severity", judgement.errors.as_ref().map(|_| severity))
        .number("points", error.map(|it| it.points));
    record
}

/// A row for each single vote, controls included.
pub fn vote_rows(votes: &[Vote]) -> Vec<Record> {
    let row = |vote: &Vote| {
        let mut record = start(vote.rater.as_deref(), &vote.place);
        // Counts cannot be taken for the name of a system, as a winner `a` could.
        record
            .text("a", Some(&vote.pair[0].system))
            .text("a_participant", vote.pair[0].translator.as_ref())
            .text("b", Some(&vote.pair[1].system))
            .text("b_participant", vote.pair[1].translator.as_ref())
            .number("a_wins", Some(vote.wins[0].into()))
            .number("ties", Some(vote.ties.into()))
            .number("b_wins", Some(vote.wins[1].into()));
        record
    };
    votes.iter().map(row).collect()
}
