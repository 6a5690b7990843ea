//! Collects the pages of sites, from the web or from folders.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use itertools::Itertools;
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Message, group_in_order};
use postedit_corpus::site::{Languages, Page, site_of};
use postedit_formats::Format;
use postedit_net::Url;
use rayon::prelude::*;
use serde::Serialize;

use crate::fetcher::{Answer, Fetcher, MOST_REDIRECTS, Setback};
use crate::{Progress, TestSetError, saved_pages};

/// How many sites are crawled at once. Each gets one request at a time.
const SITES_AT_ONCE: usize = 8;

/// Files that are not asked for, since they are no pages.
const OTHER_FILES: &str = "7z avi bmp bz2 css csv deb dmg doc docx eot epub exe gif gz ico ics iso jpeg jpg js \
    json mov mp3 mp4 odt ogg pdf png ppt pptx rar rpm rss svg tar tgz tif tiff ttf txt wav webm webp woff \
    woff2 xls xlsx xml xz zip";

/// Where a crawl starts.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Start {
    /// A page on the web.
    Web(Url),
    /// A folder of saved pages.
    Folder(PathBuf),
}

/// How far and how fast to crawl.
#[derive(Debug, Clone)]
pub struct CrawlOptions {
    /// How many links away from the start a page may be. Redirects and language links are free.
    pub depth: usize,
    /// The least time between two requests to a site.
    pub delay: Duration,
    /// The most addresses to ask a site for.
    pub max_pages: usize,
    /// The folder for the fetched pages, the corpora and the review page.
    pub work: PathBuf,
}

impl CrawlOptions {
    /// The usual depth.
    pub const DEPTH: usize = 3;
    /// The usual limit of addresses.
    pub const MAX_PAGES: usize = 2000;

    /// The usual choices.
    pub fn new(work: PathBuf) -> Self {
        Self {
            depth: Self::DEPTH,
            delay: Duration::from_secs(1),
            max_pages: Self::MAX_PAGES,
            work,
        }
    }
}

/// How the crawl of a site went.
#[derive(Debug, Default, Serialize)]
pub struct SiteReport {
    /// The site's host, or the folder's name.
    pub site: String,
    /// The pages that were read.
    pub pages: usize,
    /// The answers that an earlier run had kept.
    pub resumed: usize,
    /// The addresses that robots.txt forbids, and the pages that ask not to be kept.
    pub forbidden: usize,
    /// The addresses that lie deeper than the crawl goes.
    pub too_deep: usize,
    /// What went wrong with single pages.
    pub failures: Vec<String>,
    /// The other sites that redirects and language links lead to.
    pub elsewhere: Vec<String>,
    /// Why the crawl ended early.
    #[serde(serialize_with = "crate::as_text")]
    pub stopped: Option<Message>,
}

impl SiteReport {
    fn fail(&mut self, url: &Url, problem: &str) {
        self.failures.push(format!("{url} {problem}"));
    }
}

impl Start {
    fn url(&self) -> Option<&Url> {
        match self {
            Self::Web(url) => Some(url),
            Self::Folder(_) => None,
        }
    }
}

impl FromStr for Start {
    type Err = TestSetError;

    fn from_str(text: &str) -> Result<Self, TestSetError> {
        match Path::new(text).is_dir() {
            true => Ok(Self::Folder(text.into())),
            false => web_address(text)
                .map(Self::Web)
                .ok_or_else(|| TestSetError::NotASite(text.into())),
        }
    }
}

/// An address, which is taken for `https` if it starts with a host's name.
pub fn web_address(text: &str) -> Option<Url> {
    let text = text.trim();
    let host = text.split('/').next().unwrap_or_default();
    let is_bare_host = host.contains('.')
        && host.starts_with(char::is_alphanumeric)
        && Format::of_name(host).is_none();
    let scheme = if is_bare_host { "https://" } else { "" };
    let url = Url::parse(&format!("{scheme}{text}")).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.username().is_empty()).then(|| tidy(url))
}

/// An address without the parts that only track the reader.
fn tidy(mut url: Url) -> Url {
    let is_kept = |pair: &&str| {
        let name = pair.split('=').next().unwrap_or_default().to_lowercase();
        !name.starts_with("utm_")
            && !["", "fbclid", "gclid", "phpsessid", "jsessionid"].contains(&&*name)
    };
    let query = url
        .query()
        .map(|it| it.split('&').filter(is_kept).join("&"));
    url.set_query(query.as_deref().filter(|it| !it.is_empty()));
    url.set_fragment(None);
    url
}

pub(crate) fn collect(
    starts: &[Start],
    languages: &Languages,
    options: &CrawlOptions,
    progress: Progress,
) -> Result<(Vec<Page>, Vec<SiteReport>), TestSetError> {
    let sites = group_in_order(starts, |start| match start {
        Start::Web(url) => site_of(url),
        Start::Folder(path) => path.display().to_string(),
    });
    let on_the_web: HashSet<_> = starts.iter().filter_map(Start::url).map(site_of).collect();
    let visit = |starts: &Vec<&Start>| match starts[0] {
        Start::Folder(path) => Ok(saved_pages::read(path)),
        Start::Web(url) => Crawl::new(url, languages, options).run(starts, &on_the_web, progress),
    };
    // These threads mostly wait, so there may be more of them than there are cores.
    let pool = postedit_work::threads(SITES_AT_ONCE, postedit_work::Handle::current());
    postedit_work::stage("Crawling", None);
    let visits: Result<Vec<_>, _> =
        pool.install(|| sites.par_iter().with_max_len(1).map(visit).collect());
    let (pages, mut reports): (Vec<Vec<Page>>, Vec<SiteReport>) = visits?.into_iter().unzip();
    let given: HashSet<_> = reports.iter().map(|it| it.site.clone()).collect();
    reports
        .iter_mut()
        .for_each(|it| it.elsewhere.retain(|it| !given.contains(it)));
    Ok((pages.into_iter().flatten().collect(), reports))
}

/// An address that waits for its turn.
struct Visit {
    url: Url,
    depth: usize,
    redirects: usize,
}

struct Crawl<'a> {
    languages: &'a Languages,
    options: &'a CrawlOptions,
    queue: VecDeque<Visit>,
    /// The least depth at which each address has been met.
    depths: HashMap<Url, usize>,
    /// The addresses under which a folder is named for one of the two languages, with that name.
    language_roots: HashMap<String, String>,
    /// The addresses that were made up, so that their failure is no news.
    guesses: HashSet<Url>,
    redirects: HashMap<Url, Url>,
    pages: Vec<Page>,
    report: SiteReport,
}

impl<'a> Crawl<'a> {
    fn new(start: &Url, languages: &'a Languages, options: &'a CrawlOptions) -> Self {
        Self {
            languages,
            options,
            queue: VecDeque::new(),
            depths: HashMap::new(),
            language_roots: HashMap::new(),
            guesses: HashSet::new(),
            redirects: HashMap::new(),
            pages: Vec::new(),
            report: SiteReport {
                site: site_of(start),
                ..SiteReport::default()
            },
        }
    }

    fn run(
        mut self,
        starts: &[&Start],
        given: &HashSet<String>,
        progress: Progress,
    ) -> Result<(Vec<Page>, SiteReport), TestSetError> {
        let urls = starts.iter().filter_map(|it| it.url());
        // The other language may not be linked at all.
        let guesses = urls
            .clone()
            .filter_map(|url| self.languages.counterpart(url));
        let guesses = Vec::from_iter(guesses.map(|url| (url, true)));
        for (url, is_guess) in urls.map(|url| (url.clone(), false)).chain(guesses) {
            if site_of(&url) == self.report.site && self.depths.insert(url.clone(), 0).is_none() {
                self.note_languages(&url);
                self.guesses.extend(is_guess.then(|| url.clone()));
                self.queue.push_back(Visit {
                    url,
                    depth: 0,
                    redirects: 0,
                });
            }
        }
        let mut fetcher = Fetcher::new(&self.options.work.join("pages"), self.options.delay, given);
        let mut asked = 0;
        while let Some(visit) = self.queue.pop_front() {
            if visit.depth > self.depths[&visit.url]
                || visit.depth > 1 && self.is_in_another_language(&visit.url)
            {
                continue;
            }
            if asked == self.options.max_pages {
                let limit = Message::new(format!("{asked} addresses are the limit"));
                self.report.stopped = Some(limit.with(Setting::MaxPages.fix(Change::Raise)));
                break;
            }
            asked += 1;
            if asked % 25 == 0 {
                let (site, pages, left) = (&self.report.site, self.pages.len(), self.queue.len());
                progress(&format!("{site}: {pages} pages, {left} to go so far"));
            }
            let is_guess = self.guesses.contains(&visit.url);
            match fetcher.fetch(&visit.url) {
                Ok(Answer::Page(html)) => self.read(&visit, &html, &[]),
                Ok(Answer::PageWithRules(html, rules)) => self.read(&visit, &html, &rules),
                Ok(Answer::Redirect(location)) => {
                    self.redirect(&visit, visit.url.join(&location).ok())
                }
                Ok(Answer::Missing) if !is_guess => self.report.fail(&visit.url, "does not exist"),
                Ok(Answer::NotHtml) if visit.depth == 0 && !is_guess => {
                    self.report.fail(&visit.url, "is not HTML")
                }
                Ok(_) => {}
                Err(Setback::Forbidden) => self.report.forbidden += 1,
                Err(Setback::Failed(reason)) => self.report.failures.push(reason),
                Err(Setback::Fatal(error)) => return Err(error),
                Err(Setback::Stop(reason)) => {
                    self.report.stopped = Some(reason);
                    break;
                }
            }
        }
        self.report.resumed = fetcher.resumed;
        Ok(self.finish())
    }

    fn read(&mut self, visit: &Visit, html: &str, rules: &[String]) {
        let mut page = Page::parse(visit.url.clone(), &self.report.site, html);
        rules.iter().for_each(|it| page.obey(it));
        self.redirect(visit, page.refresh.clone().filter(|it| *it != page.url));
        let is_foreign = self.is_in_another_language(&page.url);
        for link in &mut page.links {
            link.url = tidy(link.url.clone());
        }
        for link in page.links.iter().filter(|_| !page.no_follow) {
            let own = self
                .in_own_language(&link.url)
                .filter(|_| link.side(self.languages).is_none());
            // A third language's home page may lead to pages that the other menus have dropped.
            if let Some(own) = own.filter(|it| is_foreign && !self.depths.contains_key(it)) {
                self.meet(&own, visit.depth + 1, 0, false);
                self.guesses.insert(own);
            }
            match link.side(self.languages) {
                Some(_) => self.meet(&link.url, visit.depth, 0, true),
                None if link.lang.is_some() => {}
                None => self.meet(&link.url, visit.depth + 1, 0, false),
            }
        }
        match page.no_index {
            true => self.report.forbidden += 1,
            false if is_foreign && visit.depth > 0 => {}
            false => self.pages.push(page),
        }
    }

    fn redirect(&mut self, visit: &Visit, to: Option<Url>) {
        if let Some(to) = to.map(tidy).filter(|_| visit.redirects < MOST_REDIRECTS) {
            self.meet(&to, visit.depth, visit.redirects + 1, true);
            self.redirects.insert(visit.url.clone(), to);
        }
    }

    /// `is_same_page` says that the address is the last page again, moved or in another language.
    fn meet(&mut self, url: &Url, depth: usize, redirects: usize, is_same_page: bool) {
        let site = site_of(url);
        if site != self.report.site {
            let elsewhere = &mut self.report.elsewhere;
            if is_same_page && elsewhere.len() < 5 && !elsewhere.contains(&site) {
                elsewhere.push(site);
            }
            return;
        }
        if !url.username().is_empty() || !url.scheme().starts_with("http") {
            return;
        }
        if self.depths.get(url).is_some_and(|it| *it <= depth) {
            return;
        }
        let extension = url.path().rsplit_once('.').unwrap_or_default().1;
        if OTHER_FILES
            .split(' ')
            .any(|other| other.eq_ignore_ascii_case(extension))
        {
            return;
        }
        self.note_languages(url);
        self.depths.insert(url.clone(), depth);
        let visit = Visit {
            url: url.clone(),
            depth,
            redirects,
        };
        match is_same_page {
            true => self.queue.push_front(visit),
            false if depth <= self.options.depth => self.queue.push_back(visit),
            false => {}
        }
    }

    fn note_languages(&mut self, url: &Url) {
        for (root, _) in self.languages.folders(url).filter(|it| it.1) {
            let below = &url.as_str()[root.len() + 1..];
            let name = below.split('/').next().unwrap_or_default();
            self.language_roots
                .entry(root.into())
                .or_insert_with(|| name.into());
        }
    }

    fn is_in_another_language(&self, url: &Url) -> bool {
        self.in_own_language(url).is_some()
    }

    /// For an address in a third language's folder, the same address in one of the two languages.
    fn in_own_language(&self, url: &Url) -> Option<Url> {
        let folders: Vec<_> = self.languages.folders(url).collect();
        let (root, name) = folders
            .iter()
            .find_map(|it| self.language_roots.get_key_value(it.0))?;
        let (_, rest) = url.as_str()[root.len() + 1..].split_once('/')?;
        let own = format!("{root}/{name}/{rest}").parse().ok();
        own.filter(|_| !folders.iter().any(|it| it.1))
    }

    fn finish(mut self) -> (Vec<Page>, SiteReport) {
        self.pages.sort_by(|a, b| a.url.cmp(&b.url));
        for from in self.redirects.keys() {
            let chain = std::iter::successors(Some(from), |it| self.redirects.get(it));
            let end = chain.take(MOST_REDIRECTS + 1).last().unwrap_or(from);
            match self.pages.binary_search_by(|it| it.url.cmp(end)) {
                Ok(index) => self.pages[index].aliases.push(from.clone()),
                Err(_) if self.redirects.contains_key(end) => {
                    self.report.fail(from, "redirects in a circle")
                }
                Err(_) => {}
            }
        }
        let is_too_deep =
            |it: &(&Url, &usize)| *it.1 > self.options.depth && !self.is_in_another_language(it.0);
        self.report.too_deep = self.depths.iter().filter(is_too_deep).count();
        self.report.pages = self.pages.len();
        self.report.failures.sort();
        (self.pages, self.report)
    }
}
