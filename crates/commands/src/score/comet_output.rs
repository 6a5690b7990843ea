//! What COMET's `comet-score` prints: a line for each segment of each file, and then each file's mean.

use std::path::Path;

use indexmap::IndexMap;

use super::ScoreError;

/// Each scored file's name and its scores, as they were printed.
pub(super) struct CometOutput<'a>(IndexMap<&'a str, Vec<&'a str>>);

impl<'a> CometOutput<'a> {
    /// `None` if the text has no such line. Any others are means and messages.
    pub(super) fn parse(text: &'a str, file: &str) -> Result<Option<Self>, ScoreError> {
        let mut systems = IndexMap::<_, Vec<_>>::new();
        for (line, text) in (1..).zip(text.lines()) {
            let Some((name, segment, score)) = segment_score(text) else {
                continue;
            };
            let scores = systems.entry(name).or_default();
            if segment != scores.len() {
                return Err(ScoreError::CometOrder {
                    file: file.into(),
                    line,
                });
            }
            scores.push(score);
        }
        Ok((!systems.is_empty()).then_some(Self(systems)))
    }

    /// One system's scores, one on each line.
    ///
    /// The file may have been renamed since, so an output about one file alone is taken as it is,
    /// unless that file is another of the `systems`.
    pub(super) fn lines_for(&self, system: &Path, systems: &[&Path]) -> Option<String> {
        let named = |wanted: &Path| {
            let name = |path: &'a str| path.rsplit(['/', '\\']).next();
            let is_alone = systems
                .iter()
                .filter(|it| it.file_name() == wanted.file_name())
                .count()
                == 1;
            let by_path = self
                .0
                .iter()
                .filter(|it| wanted.ends_with(it.0.trim_start_matches("./")));
            let by_name = self.0.iter().filter(|it| {
                is_alone && name(it.0) == wanted.file_name().and_then(|it| it.to_str())
            });
            by_path.chain(by_name).next()
        };
        let only = || {
            let is_anothers = systems.iter().any(|it| named(it).is_some());
            self.0.first().filter(|_| self.0.len() == 1 && !is_anothers)
        };
        named(system)
            .or_else(only)
            .map(|(_, scores)| scores.join("\n"))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.keys().copied().collect()
    }
}

/// The parts of `FILE<tab>Segment 0<tab>score: 0.8000`.
fn segment_score(line: &str) -> Option<(&str, usize, &str)> {
    let mut cells = line.split('\t');
    let (name, segment) = (cells.next()?, cells.next()?.strip_prefix("Segment ")?);
    Some((
        name,
        segment.parse().ok()?,
        cells.next()?.strip_prefix("score: ")?,
    ))
}
