//! What a reader must know before acting on the findings.

use postedit_core::remedy::{Change, Remedy, Setting};
use postedit_core::{Message, group_by};
use serde::Serialize;

use crate::comparisons::langs_with_both;
use crate::dataset::{Dataset, Row, distinct};
use crate::design::has_few_documents;
use crate::effort::RowEdits;
use crate::{Comparison, ConditionKind, Design, Exclusion, Findings, Options, Reason};

/// Under this many translators, the interval for new ones rests mostly on what is borrowed.
const FEW_PARTICIPANTS: usize = 6;

/// A difference between rules for breaks that would change a price.
const RULE_SPREAD: f64 = 0.1;

/// The share of rows with next to no time that can move a saving by a point.
const MANY_INSTANT: f64 = 0.01;

/// The share of a condition's rows whose loss could bend the result.
const MANY_EXCLUDED: f64 = 0.1;

/// A limit of the data.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Caveat {
    /// Its stable name.
    pub id: &'static str,
    /// The limit, and what to do about it, in plain words.
    pub message: String,
    /// The same before any front end has worded its remedies.
    #[serde(skip)]
    pub cause: Message,
}

impl Caveat {
    /// The id of the caveat that a condition has lost many of its rows.
    pub const MANY_EXCLUDED: &str = "many-excluded";
    /// The id of the caveat that says how to get a baseline.
    pub const NO_BASELINE: &str = "no-baseline";
    /// The id of the caveat that the data was made up.
    pub const SIMULATED: &str = "simulated";
    /// The id of the caveat that some of the input could not be read.
    pub const UNREAD_FILES: &str = "unread-files";
    /// The id of the caveat that the data is everyday work and no experiment.
    pub const OBSERVATIONAL: &str = "observational";
    /// The id of the caveat that matches from a memory may be MT.
    pub const MT_IN_MEMORY: &str = "mt-in-memory";
    /// The id of the caveat that a stated speed had nothing to be compared with.
    pub const UNUSED_BASELINE: &str = "unused-baseline";
    /// The id of the caveat that more work is still to come.
    pub const IN_PROGRESS: &str = "in-progress";
    /// The id of the caveat that an option was not used, for lack of times.
    pub const NEEDS_TIMES: &str = "needs-times";
    /// The id of the caveat that the reviser's time lowered a discount.
    pub const REVISION: &str = "revision";
    /// The id of the caveat that a fall in the saving lowered a discount.
    pub const SAVING_FELL: &str = "saving-fell";
    /// The id of the caveat that options about a price were not used, since the design gives none.
    pub const NO_PRICE: &str = "no-price";
    /// The id of the caveat that much of the work is in no period.
    pub const UNDATED: &str = "undated";
    /// The id of the caveat that only some engines have a price.
    pub const UNPRICED: &str = "unpriced-engine";
    /// The id of the caveat that whole jobs were left out for lack of a time.
    pub const UNTIMED_JOBS: &str = "untimed-jobs";
    /// The id of the caveat that nobody works at a speed that was measured.
    pub const UNUSUAL_SPEED: &str = "unusual-speed";
    /// The id of the caveat that a few names may all be one person's.
    pub const SEVERAL_NAMES: &str = "several-names";
    /// The id of the caveat that a speed rests on a few sentences.
    pub const LITTLE_WORK: &str = "little-work";
    pub(crate) const GRID_BANDS: &str = "grid-bands";
    pub(crate) const MT_IN_HOLD_OUT: &str = "mt-in-hold-out";
    pub(crate) const STRAY_PARTICIPANTS: &str = "stray-participants";

    /// A caveat whose remedies are still to be worded.
    pub fn new(id: &'static str, cause: impl Into<Message>) -> Self {
        let cause = cause.into();
        Self {
            id,
            message: cause.to_string(),
            cause,
        }
    }

    /// The caveats among those that are given with whether they hold.
    pub fn those_that_hold(
        candidates: impl IntoIterator<Item = (&'static str, bool, impl Into<Message>)>,
    ) -> Vec<Self> {
        let holding = candidates.into_iter().filter(|(_, holds, _)| *holds);
        holding.map(|(id, _, cause)| Self::new(id, cause)).collect()
    }

    pub(crate) fn add_remedy(&mut self, remedy: Remedy) {
        self.cause = std::mem::take(&mut self.cause).with(remedy);
    }
}

pub(crate) fn find(
    data: &Dataset,
    rows: &[Row],
    design: Design,
    comparisons: &[Comparison],
    edits: &[RowEdits],
    excluded: &[Exclusion],
    is_unfinished: bool,
) -> Vec<Caveat> {
    let has = |kind| !data.conditions_in(rows, kind).is_empty();
    let any = |test: &dyn Fn(&Comparison) -> bool| comparisons.iter().any(test);
    let decided = |test: &dyn Fn(&Comparison) -> bool| any(&|it| it.withheld.is_none() && test(it));
    let instant = count(&data.instant);
    let left_early = data.drop_outs.len();
    let too_long = edits.iter().flatten().filter(|it| it.is_err()).count();
    let with_both = langs_with_both(data, rows);
    let one_sided: Vec<_> = (&distinct(rows, |row| row.lang) - &with_both)
        .iter()
        .map(|&it| data.langs[it].name())
        .collect();
    let (thinned, strays) = (
        thinned_conditions(rows, excluded),
        stray_participants(data, rows),
    );
    let candidates = [
        (
            Caveat::MANY_EXCLUDED,
            !thinned.is_empty(),
            format!(
                "Many rows could not be used: {}. If they were faster or slower than the rest, the \
                 result is wrong.",
                thinned.join(", ")
            ),
        ),
        (
            Caveat::IN_PROGRESS,
            is_unfinished,
            "The study is not finished. The ranges are wider to allow for that, so you may look \
             as often as you like, and stop when it has decided."
                .into(),
        ),
        (
            "drop-outs",
            left_early > 0,
            format!(
                "{left_early} of the translators did only part of the text, which widens their language’s \
                 ranges. Whoever tried every condition counts as much as those who finished."
            ),
        ),
        (
            "instant-rows",
            instant as f64 > MANY_INSTANT * count(rows) as f64,
            format!(
                "Rows with a time of zero, or one too short to believe, are left out ({instant}), and \
                 the ranges also cover the result with them."
            ),
        ),
        (
            "one-sided-language",
            !with_both.is_empty() && !one_sided.is_empty(),
            format!("The savings say nothing about {}, where nobody’s work can be compared with and without MT.", one_sided.join(", ")),
        ),
        (
            Caveat::STRAY_PARTICIPANTS,
            !strays.is_empty(),
            format!("These names have only a row or two, and may be typing errors: {}.", strays.join(", ")),
        ),
        (
            Caveat::NO_BASELINE,
            design == Design::NoBaseline,
            "Nothing was translated from scratch, so no saving can be measured. To get a baseline, \
             have the same translators do part of the next job without MT, and swap the parts \
             between them."
                .into(),
        ),
        (
            "nothing-to-compare",
            design != Design::NoBaseline && comparisons.is_empty(),
            match design {
                Design::NoPostEditing => "To measure a saving, add work in which MT was post-edited.",
                _ => "No language has work both with and without MT, so no saving can be measured.",
            }
            .into(),
        ),
        (
            "unmatched",
            any(&|it| !it.adjusted_for.for_text()),
            "Where different texts were done with and without MT, text and condition cannot be \
             told apart: easier text looks like a saving. Have each text done both ways, by \
             different translators."
                .into(),
        ),
        (
            "different-participants",
            any(&|it| !it.adjusted_for.for_participants()),
            "Where different people worked with and without MT, faster people look like a saving. \
             Have each translator work both ways."
                .into(),
        ),
        (
            "one-participant",
            decided(&|_| !is_unfinished) && distinct(rows, |row| row.participant).len() == 1,
            "One translator did the work, so the verdict is about that person only.".into(),
        ),
        (
            "few-participants",
            decided(&|it| it.langs.is_all() && (2..FEW_PARTICIPANTS).contains(&it.participants)),
            "So small a team cannot show whether translators here differ more than usual. If they \
             do, the range for any translator is too narrow."
                .into(),
        ),
        (
            "few-documents",
            decided(&|_| true) && has_few_documents(rows),
            "With so few documents, the ranges hold for more text like theirs, and not for other \
             documents."
                .into(),
        ),
        (
            "rule-matters",
            decided(&|it| {
                let mut others = it.sensitivity.iter().filter_map(|it| it.estimate);
                others.any(|other| (other - it.time_saved_alone.estimate).abs() > RULE_SPREAD)
            }),
            "Another rule for breaks would move one of the savings by more than 10 points. Look at the \
             table of rules before agreeing a rate."
                .into(),
        ),
        (
            "reference-condition",
            has(ConditionKind::Reference),
            "The reference condition is taken to be the editing of a human translation. It is a \
             control, and has no part in the engines’ results."
                .into(),
        ),
        (
            "no-word-counts",
            rows.iter().any(|row| row.words.is_none()),
            "Some rows have no word count. Their length is guessed where it is needed, and they \
             are not in the words per hour."
                .into(),
        ),
        (
            "too-long-for-hter",
            too_long > 0,
            format!("{too_long} segments are too long to align, and are not in the HTER."),
        ),
    ];
    let mut caveats = Caveat::those_that_hold(candidates);
    if let Some(caveat) = caveats
        .iter_mut()
        .find(|caveat| caveat.id == Caveat::NO_BASELINE)
    {
        caveat.add_remedy(
            Setting::Scratch
                .fix(Change::Give)
                .when("if one of the conditions was from scratch"),
        );
    }
    caveats
}

/// One forgotten job among a few moves the result, where one segment does not.
pub(crate) fn untimed_jobs(findings: &Findings) -> Vec<Caveat> {
    let is_an_untimed_job = |row: &&Exclusion| {
        row.seconds.is_none()
            && row.segment.is_none()
            && row.condition.is_some()
            && row.source_words >= Some(crate::repeats::WORDS_OF_A_DOCUMENT)
    };
    let untimed = findings.excluded.iter().filter(is_an_untimed_job).count();
    let text = format!(
        "Jobs with no time are left out: {untimed}. Fill in the time of every job that is done."
    );
    Caveat::those_that_hold([(
        Caveat::UNTIMED_JOBS,
        untimed > 0 && findings.scope.seconds > 0.0,
        text,
    )])
}

/// Takes out what is about savings, and names the options that a design without a price cannot use.
pub(crate) fn fit_to_differences(caveats: &mut Vec<Caveat>, options: &Options) {
    let of_savings = [
        Caveat::NO_BASELINE,
        Caveat::IN_PROGRESS,
        "drop-outs",
        "instant-rows",
    ];
    caveats.retain(|caveat| !of_savings.contains(&caveat.id));
    let terms = &options.terms;
    let given = [
        ("the offer", terms.offer.is_some()),
        ("the rate", terms.rate.is_some()),
        ("the currency", terms.currency.is_some()),
        ("the overhead", terms.overhead.is_some()),
        ("the buyer’s share", terms.buyer_share.is_some()),
        ("the engines’ prices", !options.engine_prices.is_empty()),
        ("the stated speed", options.baseline.is_some()),
        ("the from-scratch condition", options.scratch.is_some()),
        ("the grid", options.grid.is_some()),
        ("the columns to group by", !options.by.is_empty()),
        ("the column of dates", options.over_time.is_some()),
    ];
    let unused = Vec::from_iter(given.iter().filter(|given| given.1).map(|given| given.0));
    let message = format!(
        "This design gives no price, so these were not used: {}.",
        unused.join(", ")
    );
    caveats.extend(Caveat::those_that_hold([(
        Caveat::NO_PRICE,
        !unused.is_empty(),
        message,
    )]));
}

/// `12 of 90 in pe` for each condition, as the rows name it, that has lost many of them.
fn thinned_conditions(used: &[Row], excluded: &[Exclusion]) -> Vec<String> {
    let lost = excluded
        .iter()
        .filter(|row| !matches!(row.reason, Reason::Duplicate | Reason::NotAssigned));
    let lost = lost.map(|row| (&row.condition, row.rows, row.rows));
    let all = used
        .iter()
        .map(|row| (&row.segment.condition, row.segment.rows(), 0))
        .chain(lost);
    let describe = |(condition, rows): (&Option<_>, Vec<(_, usize, usize)>)| {
        let (all, lost) = rows
            .iter()
            .fold((0, 0), |sum, row| (sum.0 + row.1, sum.1 + row.2));
        let is_many = lost > 2 && lost as f64 > MANY_EXCLUDED * all as f64;
        condition
            .as_ref()
            .filter(|_| is_many)
            .map(|condition| format!("{lost} of {all} in {condition}"))
    };
    group_by(all, |row| row.0)
        .into_iter()
        .filter_map(describe)
        .collect()
}

fn stray_participants(data: &Dataset, used: &[Row]) -> Vec<String> {
    let people = group_by(used, |row| row.participant);
    let most_do_many = count(used) >= 10 * people.len();
    let strays = people
        .iter()
        .filter(|(_, rows)| most_do_many && count(rows.iter().copied()) <= 2);
    strays
        .take(10)
        .map(|(&person, _)| data.participants[person].to_string())
        .collect()
}

/// The rows of the input that these stand for.
fn count<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> usize {
    rows.into_iter().map(|row| row.segment.rows()).sum()
}
