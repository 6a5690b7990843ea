//! Reads a site from a folder of saved pages.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use postedit_corpus::site::{Page, decode};
use postedit_net::{Problem, Url};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::SiteReport;
use crate::fetcher::MAX_PAGE_BYTES;

const PAGE_EXTENSIONS: [&str; 4] = [".htm", ".xhtml", ".php", ".asp"];

/// The pages in and below a folder, whose name stands for the site.
pub(crate) fn read(folder: &Path) -> (Vec<Page>, SiteReport) {
    let root = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let site = root.file_name().unwrap_or_default().to_string_lossy();
    let read = |path: &PathBuf| {
        let failed = |cause: &dyn Display| format!("{}: {cause}", path.display());
        if path.metadata().is_ok_and(|it| it.len() > MAX_PAGE_BYTES) {
            return Err(failed(&Problem::TooLarge(MAX_PAGE_BYTES)));
        }
        let bytes = std::fs::read(path).map_err(|it| failed(&it))?;
        let url =
            Url::from_file_path(path).map_err(|()| failed(&"no address can name this file"))?;
        Ok(Page::parse(url, &site, &decode(&bytes, None)))
    };
    let files = WalkDir::new(&root).sort_by_file_name().into_iter();
    let paths = files.flatten().map(|file| file.into_path());
    let paths = Vec::from_iter(paths.filter(|path| is_page(path)));
    let results: Vec<_> = paths.par_iter().map(read).collect();
    let (pages, failures): (Vec<_>, _) = results.into_iter().partition_result();
    let report = SiteReport {
        site: site.into(),
        pages: pages.len(),
        failures,
        ..SiteReport::default()
    };
    (pages, report)
}

fn is_page(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    path.is_file() && PAGE_EXTENSIONS.iter().any(|it| name.contains(it)) && !name.ends_with(".gz")
}
