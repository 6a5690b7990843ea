//! The monolingual corpora of a crawl, and their figures.

use std::path::Path;

use postedit_core::{Lang, group_in_order};
use postedit_corpus::describe::{Description, describe};
use postedit_corpus::site::Row;
use postedit_files::{FileError, output};
use rayon::prelude::*;
use serde::Serialize;

use crate::PairReport;

/// The figures of one language of one site.
#[derive(Debug, Serialize)]
pub struct SiteDescription {
    /// The site, or `None` for all together.
    pub site: Option<String>,
    /// The language.
    pub lang: Lang,
    /// The figures.
    #[serde(flatten)]
    pub figures: Description,
}

/// Writes a file for each site and language, and one for each language of all sites together.
///
/// A line is a row's number in the whole crawl, a tab, and its text.
pub(crate) fn export(
    rows: &[Row],
    pairs: &[PairReport],
    langs: &[Lang; 2],
    folder: &Path,
) -> Result<Vec<SiteDescription>, FileError> {
    let site_of = |row: &Row| &pairs[row.pair].site;
    let by_site = group_in_order((1..).zip(rows), |it| site_of(it.1)).into_iter();
    let mut parts: Vec<(_, Vec<(usize, &Row)>)> = by_site
        .map(|rows| (Some(site_of(rows[0].1)), rows))
        .collect();
    parts.push((None, (1..).zip(rows).collect()));
    let export = |index: usize| {
        let ((site, rows), side) = (&parts[index / 2], index % 2);
        let is_unsafe = |it: char| !it.is_alphanumeric() && !"-.".contains(it);
        let name = site.map_or("all".into(), |it| {
            format!("site-{}", it.replace(is_unsafe, "_"))
        });
        output::replace(&folder.join(format!("{name}.{}.txt", langs[side])), |out| {
            rows.iter()
                .try_for_each(|(number, row)| writeln!(out, "{number}\t{}", row.texts[side]))
        })?;
        let passages = rows.iter().map(|(_, row)| {
            (
                row.texts[side].as_str(),
                row.sentences[side],
                (row.pair, row.blocks[side]),
            )
        });
        Ok(SiteDescription {
            site: site.cloned(),
            lang: langs[side].clone(),
            figures: describe(passages),
        })
    };
    (0..2 * parts.len()).into_par_iter().map(export).collect()
}
