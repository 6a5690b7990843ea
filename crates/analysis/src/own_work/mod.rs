//! Everyday work, as a translation tool recorded it. Nobody planned it as a study.
//!
//! Its segments are sorted first. Only those that were post-edited or typed from scratch are then
//! compared, in the same way as a study's. Unless MT was withheld at random, that gives no price.

mod breaks;
mod distances;
mod sorting;

use postedit_core::remedy::{Change, Command, Setting};
use postedit_core::{Message, Segment};
use serde::Serialize;

use crate::{
    AnalysisError, Caveat, ConditionKind, Design, Exclusion, Findings, Options, Reason, RowCounts,
    Scope, Withheld,
};

pub use breaks::Breaks;
pub(crate) use distances::Likeness;
pub use distances::{Band, Distance, Distances, ShownEdit};
pub use sorting::{Kind, Portion};

/// With fewer words than this in the baseline, a sentence or two decide the price.
const THIN_BASELINE_WORDS: f64 = 500.0;

/// From over a minute for each word, to under a second to read it in both languages.
const USUAL_WORDS_PER_HOUR: std::ops::Range<f64> = 50.0..5000.0;

/// Each tool, or each client's server, knows a freelancer by another name.
pub(crate) const MOST_NAMES_OF_ONE_PERSON: usize = 4;

/// What only everyday work has to say.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OwnWork {
    /// Whether any post-editing or translating was timed.
    pub has_times: bool,
    /// Whether MT was withheld at random.
    #[serde(skip)]
    pub is_randomised: bool,
    /// What post-editing is compared with, if anything.
    pub baseline: Option<Baseline>,
    /// The speed with MT, as measured.
    pub words_per_hour: Option<f64>,
    /// With no baseline: the pay for an hour of post-editing at the offer.
    pub hourly_earnings_at_offer: Option<f64>,
    /// With no baseline: the speed without MT above which the offer lowers hourly earnings.
    pub break_even_speed: Option<f64>,
    /// What was left out as breaks, if anything.
    pub breaks: Option<Breaks>,
    /// How much there is of each kind of segment.
    pub portions: Vec<Portion>,
    /// How much the MT was changed, if any was post-edited.
    pub edit_distance: Option<Distances>,
}

/// Where the speed without MT comes from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "source", rename_all = "kebab-case")]
pub enum Baseline {
    /// Segments in the same files that had neither MT nor a match.
    OwnSegments {
        /// How many were timed.
        segments: usize,
        /// Their words.
        source_words: f64,
    },
    /// The user's word.
    Stated {
        /// The speed.
        words_per_hour: f64,
    },
}

/// Whether these rows are a translation tool's record, or have too little in them to be a study.
pub(crate) fn applies(segments: &[Segment], options: &Options) -> bool {
    let is_mere_editing = (segments.iter().all(|it| it.seconds.is_none())
        || segments.iter().all(|it| it.condition.is_none()))
        && segments
            .iter()
            .any(|it| it.draft().is_some() && it.target.is_some());
    options.baseline.is_some()
        || options.hold_out.is_some()
        || is_mere_editing
        || options.is_everyday_work
            && segments.iter().any(|row| row.condition.is_some())
            && !sorting::shares_texts(segments)
        || sorting::is_a_tools_record(segments)
}

pub(crate) fn analyze(segments: &[Segment], options: &Options) -> Result<Findings, AnalysisError> {
    let segments = &*sorting::before_review(segments);
    let kinds = sorting::kinds(segments, options);
    let completed = sorting::completed(segments, &kinds);
    let (work, apart) = sorting::separate(segments, &kinds, &completed);
    let has_times = work.iter().any(|it| it.seconds > Some(0.0));
    let mut findings = match has_times {
        // A tool's engine is whichever the client chose for that job, so the offer is for them all.
        true => {
            let pool_engines = options.pool_engines
                || !options
                    .hold_out
                    .as_ref()
                    .is_some_and(|split| split.compares_engines);
            crate::analyze_study(
                &work,
                &apart,
                &Options {
                    pool_engines,
                    ..options.clone()
                },
            )?
        }
        false => untimed(&work, segments, options),
    };
    if !is_randomised(options) {
        (findings.comparisons.iter_mut())
            .for_each(|comparison| comparison.withhold(Withheld::NotRandomised));
        for duel in &mut findings.engine_comparisons {
            duel.withheld.get_or_insert(Withheld::NotRandomised);
            duel.faster = None;
        }
    }
    if let Some(hold_out) = &options.hold_out {
        hold_out.record(&mut findings);
    }
    findings.excluded.extend(
        apart
            .iter()
            .map(|&(segment, reason)| Exclusion::of(segment, reason)),
    );
    findings.excluded.sort_by(Exclusion::order);
    findings.rows.read = segments.iter().map(Segment::rows).sum();
    findings.data_hash = crate::fingerprint::hash(segments);

    let of_kind = |kind| {
        findings
            .conditions
            .iter()
            .find(|it| it.condition.kind == kind)
            .map(|it| &it.effort)
    };
    let speed = of_kind(ConditionKind::PostEdit).and_then(|it| it.words_per_hour);
    let own_segments = of_kind(ConditionKind::FromScratch).map(|it| Baseline::OwnSegments {
        segments: it.segments,
        source_words: it.source_words.unwrap_or(0.0),
    });
    let stated = options
        .baseline
        .map(|words_per_hour| Baseline::Stated { words_per_hour });
    let baseline = stated
        .or(own_segments)
        .filter(|_| !findings.comparisons.is_empty());
    let post_edits = segments
        .iter()
        .zip(&kinds)
        .filter(|(_, kind)| **kind == Kind::PostEdited);
    let speed_alone = speed.filter(|_| baseline.is_none());
    let own = OwnWork {
        has_times,
        is_randomised: is_randomised(options),
        baseline,
        words_per_hour: speed,
        hourly_earnings_at_offer: speed_alone
            .and_then(|it| options.terms.hourly_earnings_at_offer(it)),
        break_even_speed: speed_alone.and_then(|it| options.terms.break_even_speed(it)),
        breaks: Breaks::of(&findings, options),
        portions: sorting::portions(segments, &kinds),
        edit_distance: Distances::of(post_edits.map(|(segment, _)| segment).collect()),
    };
    // These give advice on running a study, and the caveats below take their place.
    findings.caveats.retain(|it| match it.id {
        Caveat::NO_BASELINE | "unmatched" | "one-participant" => false,
        "different-participants" | "one-sided-language" => stated.is_none(),
        "nothing-to-compare" => speed.is_some(),
        _ => true,
    });
    let caveats = caveats(&own, &findings, options);
    findings.caveats.splice(0..0, caveats);
    findings.own_work = Some(own);
    Ok(findings)
}

/// A stated speed is no random half of anything.
fn is_randomised(options: &Options) -> bool {
    (options.is_randomised || options.hold_out.is_some()) && options.baseline.is_none()
}

/// The findings of work that has no times.
fn untimed(work: &[&Segment], all: &[Segment], options: &Options) -> Findings {
    let all = Vec::from_iter(all);
    Findings {
        design: Design::NoBaseline,
        rows: RowCounts {
            read: 0,
            used: work.len(),
        },
        scope: Scope::of_untimed(if work.is_empty() { &all } else { work }),
        terms: options.terms.clone(),
        caveats: crate::production::unused_options(options),
        signature: crate::findings::SIGNATURE,
        ..Findings::default()
    }
}

/// Whether nothing shows that an agency is asking.
fn is_one_persons(findings: &Findings, options: &Options) -> bool {
    findings.scope.target_langs.len() <= 2 && options.by.is_empty() && options.hold_out.is_none()
}

fn caveats(own: &OwnWork, findings: &Findings, options: &Options) -> Vec<Caveat> {
    let lost = own.edit_distance.as_ref().map_or(0, |it| it.without_mt);
    let was_timed = |it: &&Exclusion| it.reason == Reason::Memory && it.seconds > Some(0.0);
    let memory_words: f64 = findings
        .excluded
        .iter()
        .filter(was_timed)
        .filter_map(|it| it.source_words)
        .sum();
    let mut observational = Message::new(
        "This is a record of everyday work, not an experiment. Nobody chose at random which \
         text got MT, so easier or harder text can look like an effect of MT.",
    );
    if let Some(Baseline::OwnSegments { .. }) = own.baseline {
        observational = observational
            .then(" For a price, withhold MT at random from a part of the next jobs.")
            .with(Command::Split.run("to have that done"))
            .or(Setting::Randomised
                .fix(Change::TurnOn)
                .when("if that is how these files were made"));
    }
    let split_job = Command::Split.run("to have postedit toss the coin");
    let no_baseline = match own.words_per_hour {
        Some(_) => Message::new(
            "To measure a baseline, split your next job: let a coin decide which pages get MT, \
             in a tool that records editing time, such as memoQ, Phrase, or Trados with Qualitivity.",
        ).or(split_job).with(Setting::Baseline.set("350wph").when("if you know your speed without MT")),
        None => Message::new(
            "A price needs times. Do your next job in a tool that records editing time, such as \
             memoQ, Phrase, or Trados with Qualitivity, and let a coin decide which pages get MT. \
             With no such tool, split by whole files, and note the hours for each.",
        ).or(split_job),
    };
    let timed = || {
        findings
            .conditions
            .iter()
            .map(|condition| &condition.effort)
    };
    let unusual = timed()
        .filter_map(|effort| effort.words_per_hour)
        .find(|speed| !USUAL_WORDS_PER_HOUR.contains(speed));
    let words: f64 = timed().filter_map(|effort| effort.source_words).sum();
    let candidates = [
        (
            Caveat::UNUSUAL_SPEED,
            unusual.is_some(),
            format!("A speed of {:.0} words an hour is hard to believe. Check the unit of the times, and that the tool timed all the work.", unusual.unwrap_or_default()).into(),
        ),
        (
            Caveat::LITTLE_WORK,
            words > 0.0 && words < THIN_BASELINE_WORDS,
            format!("Only {words:.0} words were timed, which is too few to rely on. Add more jobs.").into(),
        ),
        (Caveat::OBSERVATIONAL, !own.is_randomised, observational),
        (
            "thin-baseline",
            matches!(own.baseline, Some(Baseline::OwnSegments { source_words, .. }) if source_words < THIN_BASELINE_WORDS),
            Message::new("The baseline is under 500 words, so a few sentences decide it.")
                .with(Setting::Baseline.fix(Change::Give).when("if you know your usual speed")),
        ),
        (
            "stated-baseline",
            matches!(own.baseline, Some(Baseline::Stated { .. })),
            "A tool counts only the time spent inside segments. If the stated speed also covers \
             research, e-mail and final checks, MT looks better here than it is. The ranges take \
             the stated speed as exact.".into(),
        ),
        (
            Caveat::NO_BASELINE,
            own.baseline.is_none() && (own.edit_distance.is_some() || own.words_per_hour.is_some()),
            no_baseline,
        ),
        (
            Caveat::UNUSED_BASELINE,
            options.baseline.is_some() && own.baseline.is_none(),
            "The stated speed was not used: these files give no speed with MT to compare it with.".into(),
        ),
        (
            "mt-overwritten",
            lost > 0,
            Message::new(format!(
                "The MT of {lost} of the post-edited segments is no longer in the files, so their edits \
                 cannot be measured. Add the files as you received them."
            )).or(Setting::Pretranslated.fix(Change::Give).when("to name those")),
        ),
        (
            Caveat::MT_IN_MEMORY,
            own.edit_distance.is_none() && own.words_per_hour.is_none() && memory_words > 0.0,
            Message::new("No segment came from MT, but some came from a translation memory.")
                .with(Setting::MemoryIsMt.fix(Change::TurnOn).when("if the MT was delivered through that memory")),
        ),
        (
            Caveat::SEVERAL_NAMES,
            (2..=MOST_NAMES_OF_ONE_PERSON).contains(&findings.scope.participants) && is_one_persons(findings, options),
            Message::new(format!("The files name {} translators.", findings.scope.participants))
                .with(Setting::Participant.fix(Change::Give).when("if they are all you")),
        ),
    ];
    Caveat::those_that_hold(candidates)
}
