//! The scores of learnt metrics: COMET's as it is run here, and those that a table brings.

use indexmap::IndexMap;
use postedit_core::{EngineId, Segment, words};
use postedit_metrics::{Basis, External};

use super::line_up::source;
use super::{LineUp, ScreenError};
use crate::comet::{CometOptions, CometRun, Published, Triple};
use crate::score::ScoreError;

/// The gaps that people confirm, each with its model and the names of that model's columns. No other
/// model shares their scales.
const GAPS: [(f64, Published, [&str; 3]); 2] = [
    (
        0.03,
        Published::COMET_22,
        ["comet", "comet22", "wmt22cometda"],
    ),
    (
        0.02,
        Published::KIWI,
        ["cometkiwi", "cometkiwi22", "wmt22cometkiwida"],
    ),
];

/// Those two models score from 0 to about 1. A column that goes beyond is of another, or in percent.
const SCALE: std::ops::RangeInclusive<f64> = 0.0..=1.05;

/// One metric's means for a line-up's engines, over the rows that have a score for all that have any.
pub(super) struct Learnt {
    pub name: String,
    pub lower_is_better: bool,
    /// The model and its settings, if it was run here.
    pub signature: Option<String>,
    pub means: Vec<Option<f64>>,
    pub segments: usize,
    pub words: usize,
    /// How far behind is clearly behind, if that is known.
    pub gap: Option<f64>,
}

/// For each row, each engine's score.
type Grid = Vec<Vec<Option<f64>>>;

impl Learnt {
    fn new(line_up: &LineUp, score: External, grid: &Grid, gap: Option<f64>) -> Self {
        let engines = 0..line_up.engines.len();
        let has_any = |&engine: &usize| grid.iter().any(|row| row[engine].is_some());
        let scored = Vec::from_iter(engines.clone().filter(has_any));
        let is_shared = |(_, scores): &(&Segment, &Vec<Option<f64>>)| {
            !scored.is_empty() && scored.iter().all(|&engine| scores[engine].is_some())
        };
        let shared = Vec::from_iter(line_up.rows.iter().zip(grid).filter(is_shared));
        let mean = |engine: usize| {
            let total: f64 = (shared.iter().map(|(_, row)| row[engine])).sum::<Option<_>>()?;
            (!shared.is_empty()).then(|| total / shared.len() as f64)
        };
        Self {
            name: score.name,
            lower_is_better: score.lower_is_better,
            signature: None,
            means: engines.map(mean).collect(),
            segments: shared.len(),
            words: shared
                .iter()
                .map(|(row, _)| words::count(source(row)))
                .sum(),
            gap,
        }
    }

    /// The scores in columns such as `comet:NAME`.
    pub(super) fn imported(
        line_up: &LineUp,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Self>, ScreenError> {
        let mut grids = IndexMap::<String, (External, Grid)>::new();
        let (rows, engines) = (&line_up.rows, &line_up.engines);
        for (at, row) in rows.iter().enumerate() {
            for (header, cell) in &row.other {
                let Some((score, engine)) = column(header, line_up) else {
                    continue;
                };
                let value = External::read_cell(cell).map_err(|cause| ScoreError::NotAScore {
                    origin: row.origin.clone(),
                    name: score.name.clone(),
                    cause,
                })?;
                let empty = || vec![vec![None; engines.len()]; rows.len()];
                let entry = grids.entry(score.name.to_lowercase());
                entry.or_insert_with(|| (score, empty())).1[at][engine] = value;
            }
        }
        let learnt = |(mut name, (score, mut grid)): (String, (External, Grid))| {
            name.retain(char::is_alphanumeric);
            let known = GAPS.iter().find(|(.., names)| names.contains(&&*name));
            let stray = grid
                .iter()
                .flatten()
                .flatten()
                .find(|it| !SCALE.contains(it));
            let gap = known.filter(|_| stray.is_none()).map(|(gap, ..)| *gap);
            let title = &score.name;
            notes.extend(known.and(stray).map(|value| {
                format!("{title} has the value {value}, so it is not on the scale of 0 to 1 on which its gap is known.")
            }));
            if let empty @ 1.. = score_empty_outputs(line_up, &mut grid, &score, gap.is_some()) {
                notes.push(format!(
                    "Empty translations that have no {title} count as the worst: {empty}."
                ));
            }
            let learnt = Self::new(line_up, score, &grid, gap);
            if gap.is_some() && learnt.means.contains(&None) {
                notes.push(format!(
                    "{} rules no engine out, since not all of them have it.",
                    learnt.name
                ));
            }
            learnt
        };
        Ok(grids.into_iter().map(learnt).collect())
    }

    /// COMET's scores for each line-up. Without a reference, the usual model is one that needs none.
    pub(super) fn comet(
        line_ups: &[LineUp],
        options: &CometOptions,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Self>, ScreenError> {
        let rows = || line_ups.iter().flat_map(|line_up| line_up.rows.iter());
        let has_references = rows().any(|row| row.reference.is_some());
        let mut options = options.clone();
        (options.model).get_or_insert(super::usual_comet(has_references).name.into());
        let run = CometRun::open(&options, has_references)?;
        notes.extend(run.notes());
        let all = Vec::from_iter(rows().flat_map(|row| triples(&run, row)).flatten());
        let mut scores = run.score(&all)?.into_iter();
        let known = GAPS
            .iter()
            .find(|(_, model, _)| Some(*model) == run.published());
        let gap = known.filter(|_| !run.is_rough()).map(|(gap, ..)| *gap);
        let learnt = |line_up: &LineUp| {
            let of_row =
                |row| Vec::from_iter(triples(&run, row).map(|it| it.and_then(|_| scores.next())));
            let grid = line_up.rows.iter().map(of_row).collect();
            Self {
                signature: Some(run.signature()),
                ..Self::new(line_up, External::named("COMET"), &grid, gap)
            }
        };
        Ok(line_ups.iter().map(learnt).collect())
    }
}

/// Gives the worst score to each empty output that has none, and counts them. Left out, they would
/// hide an engine's failures.
fn score_empty_outputs(
    line_up: &LineUp,
    grid: &mut Grid,
    score: &External,
    is_on_scale: bool,
) -> usize {
    let all = grid.iter().flatten().flatten().copied();
    let worst = match score.lower_is_better {
        _ if is_on_scale => Some(*SCALE.start()),
        true => all.reduce(f64::max),
        false => all.reduce(f64::min),
    };
    let mut count = 0;
    for engine in 0..line_up.engines.len() {
        if grid.iter().all(|scores| scores[engine].is_none()) {
            continue;
        }
        for (row, scores) in line_up.rows.iter().zip(&mut *grid) {
            if scores[engine].is_none() && row.outputs[engine].1.trim().is_empty() {
                scores[engine] = worst;
                count += 1;
            }
        }
    }
    count
}

/// What the model reads of each engine's output.
fn triples<'a>(run: &CometRun, row: &'a Segment) -> impl Iterator<Item = Option<Triple<'a>>> {
    (row.outputs.iter())
        .map(|(_, mt)| run.triple(row.source.as_deref(), mt, row.reference.as_deref()))
}

/// The score and the engine that a header names. Scores that postedit gives itself, and those of
/// people's edits, are not taken.
fn column(header: &str, line_up: &LineUp) -> Option<(External, usize)> {
    let engines = &line_up.engines;
    let of_engine = header.rsplit_once(':').and_then(|(name, engine)| {
        let is_meant = |it: &EngineId| it.as_str().eq_ignore_ascii_case(engine.trim());
        Some((name, engines.iter().position(is_meant)?))
    });
    let (name, engine) = of_engine.or((engines.len() == 1).then_some((header, 0)))?;
    let score = External::recognised(name)?;
    let is_ours = ["bleu", "chrf", "ter"].contains(&&*score.name.to_lowercase());
    (!is_ours && score.basis != Basis::PostEdit).then_some((score, engine))
}
