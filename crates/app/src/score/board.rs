//! One language's systems side by side: their scores, which is best, and which cannot be told from it.

use postedit_core::{DocumentId, Lang, SegmentId};
use postedit_metrics::Metric;
use postedit_metrics::significance::{Draws, Interval, Method};
use rayon::prelude::*;

use super::sheet::Sheet;
use super::{Against, ScoreOptions};

/// A system is tied with the best unless their p-value is below this.
const LEVEL: f64 = 0.05;

/// With fewer segments, resampling them says too little about others.
const FEW_SEGMENTS: usize = 30;

/// The scores of some systems on the same language.
pub struct Board {
    /// For each metric, a cell for each system.
    pub cells: Vec<Vec<Cell>>,
    /// The test that gave the p-values, if there was one.
    pub test: Option<Method>,
    pub(super) subject: Subject,
    pub(super) sheet: Sheet,
    pub(super) has_segments: bool,
    resampling: Option<String>,
}

/// What was scored.
#[derive(Default)]
pub(super) struct Subject {
    pub(super) source_lang: Option<Lang>,
    pub(super) target_lang: Option<Lang>,
    pub(super) against: Option<Against>,
    pub(super) references: usize,
    /// Plain text files have none: each line is a text that every system translated.
    pub(super) texts: Vec<TextName>,
}

/// Where a table has a piece of source text, and which systems translated it.
#[derive(Clone)]
pub(super) struct TextName {
    pub(super) line: u64,
    pub(super) document: Option<DocumentId>,
    pub(super) segment: Option<SegmentId>,
    pub(super) systems: Vec<usize>,
}

/// One system under one metric.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// The corpus score.
    pub score: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<Interval>,
    /// Against the first system.
    pub p_value: Option<f64>,
    /// Against the best.
    pub standing: Option<Standing>,
}

/// How a system compares with the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// No system has a better score.
    Best,
    /// The test cannot tell it from the best.
    Tied,
    /// The test finds it worse.
    Worse,
}

impl Board {
    pub(super) fn new(
        sheet: Sheet,
        subject: Subject,
        test: Option<Method>,
        options: &ScoreOptions,
        notes: &mut Vec<String>,
    ) -> Self {
        let wants_intervals = options.confidence || test == Some(Method::Bootstrap);
        let test = test.filter(|_| sheet.systems.len() > 1);
        let plans = [
            wants_intervals.then(|| options.plan(Method::Bootstrap)),
            test.filter(|&it| it != Method::Bootstrap)
                .map(|it| options.plan(it)),
        ];
        let [resamples, trials] =
            plans.map(|it| it.map(|plan| plan.draw(&sheet.rows, sheet.totals.len())));
        let tested = test.and(trials.as_ref().or(resamples.as_ref()));
        let cells = (0..sheet.metrics.len())
            .into_par_iter()
            .map(|it| cells(&sheet, it, resamples.as_ref(), tested));
        let signatures: Vec<_> = plans.iter().flatten().map(|it| it.signature()).collect();
        let board = Self {
            cells: cells.collect(),
            resampling: (!signatures.is_empty()).then(|| signatures.join("|")),
            has_segments: options.segments,
            test,
            subject,
            sheet,
        };
        board.add_notes(notes);
        board
    }

    fn add_notes(&self, notes: &mut Vec<String>) {
        let (segments, systems) = (self.segments(), 0..self.systems().len());
        if self.resampling.is_some() && segments < FEW_SEGMENTS {
            notes.push(format!(
                "with so few segments ({segments}), intervals and tests are rough"
            ));
        }
        if systems.clone().any(|it| self.segments_of(it) < segments) {
            notes.push("the engines did not all translate the same segments, so easier text may flatter one".into());
        }
        for (index, metric) in self.metrics().iter().enumerate() {
            let lacks_some = |system| {
                self.sheet.statistics(&self.sheet.totals, index, system)[1]
                    < self.segments_of(system) as f64
            };
            if matches!(metric, Metric::External(_) | Metric::CharacTer(_))
                && systems.clone().any(lacks_some)
            {
                notes.push(format!(
                    "some segments have no {} score, and are left out of its mean",
                    metric.label()
                ));
            }
        }
    }

    /// The metrics, those from elsewhere last.
    pub fn metrics(&self) -> &[Metric] {
        &self.sheet.metrics
    }

    /// The systems' names.
    pub fn systems(&self) -> &[String] {
        &self.sheet.systems
    }

    /// The number of segments that any system translated.
    pub fn segments(&self) -> usize {
        self.sheet.segments
    }

    /// The source and the target language, where they are known.
    pub fn langs(&self) -> [Option<&Lang>; 2] {
        [
            self.subject.source_lang.as_ref(),
            self.subject.target_lang.as_ref(),
        ]
    }

    /// The column of a table that was compared with.
    pub fn against(&self) -> Option<Against> {
        self.subject.against
    }

    /// Everything that a metric's scores depend on.
    pub fn signature(&self, metric: &Metric, is_segment: bool) -> String {
        let resampling = self.resampling.as_deref().filter(|_| !is_segment);
        metric.signature(self.subject.references, is_segment, resampling)
    }

    /// What else a system's statistics under a metric say, by name.
    pub fn details(&self, metric: usize, system: usize) -> Vec<(&'static str, f64)> {
        self.metrics()[metric].details(self.sheet.statistics(&self.sheet.totals, metric, system))
    }

    pub(super) fn segments_of(&self, system: usize) -> usize {
        let texts = self.subject.texts.iter();
        self.segments() - texts.filter(|it| !it.systems.contains(&system)).count()
    }
}

fn cells(
    sheet: &Sheet,
    index: usize,
    resamples: Option<&Draws>,
    tested: Option<&Draws>,
) -> Vec<Cell> {
    let (metric, systems) = (&sheet.metrics[index], 0..sheet.systems.len());
    let score = |system| metric.score(sheet.statistics(&sheet.totals, index, system));
    let loss = |system| score(system).map(|it| if metric.lower_is_better() { it } else { -it });
    let losses = systems.clone().filter_map(|it| Some((it, loss(it)?)));
    let best = losses
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(system, _)| system);
    let p_value =
        |one, other| tested?.p_value(metric, sheet.column(index, one), sheet.column(index, other));
    let cell = |system| {
        let against_first = (system > 0).then(|| p_value(0, system)).flatten();
        let standing = if sheet.systems.len() == 1 || loss(system).is_none() {
            None
        } else if loss(system) == loss(best) {
            Some(Standing::Best)
        } else {
            let against_best = if best == 0 {
                against_first
            } else {
                p_value(best, system)
            };
            against_best.map(|it| {
                if it < LEVEL {
                    Standing::Worse
                } else {
                    Standing::Tied
                }
            })
        };
        Cell {
            score: score(system),
            interval: resamples.and_then(|it| it.interval(metric, sheet.column(index, system))),
            p_value: against_first,
            standing,
        }
    };
    systems.into_par_iter().map(cell).collect()
}
