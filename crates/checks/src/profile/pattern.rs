//! A user's regular expression, which cannot hang a run or fill the memory.
//!
//! A plain expression runs in linear time. One with look-around or back-references backtracks,
//! and gives up after a fixed number of steps.
//!
//! A fast matcher of `\b\w+` takes 400 kB, and a checklist may have thousands. But most patterns
//! name a word, and are run only on the few texts that have it. Those get a small, slow matcher.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, HirKind};
use serde::Deserialize;

const MAX_BACKTRACKS: usize = 200_000;
const MAX_COMPILED_BYTES: usize = 4_000_000;

/// What an automaton takes for a character, or for a range of them in a class.
const BYTES_PER_RANGE: usize = 24;

/// A fast matcher has automata for both directions, and with groups or `\b` a table of up to 1 MB.
const FAST_BASE_BYTES: usize = 20_000;
const FAST_TABLE_BYTES: usize = 1_000_000;

/// A shorter word is in too many texts to save any time.
const SHORTEST_WORD: usize = 2;

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Arc<Inner>);

struct Inner {
    text: String,
    /// Every match holds one of these, but for case. With none, nothing is known.
    words: Vec<String>,
    /// The pattern as the small matcher reads it, if it gets that one.
    plain: Option<String>,
    bytes: usize,
    matcher: OnceLock<Result<Matcher, String>>,
}

enum Matcher {
    Small(PikeVM),
    Fast(Box<Regex>),
}

/// The pattern took too many steps.
pub(crate) struct GaveUp;

/// A text that many patterns search.
pub(crate) struct Haystack<'a> {
    pub text: &'a str,
    folded: OnceCell<String>,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        let folded = OnceCell::new();
        Self { text, folded }
    }
}

impl Pattern {
    /// About how much memory it takes once it is compiled.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Compiles it, and says why that failed if it did.
    pub fn flaw(&self) -> Option<&str> {
        self.matcher().as_ref().err().map(String::as_str)
    }

    /// The first matches.
    pub fn spans(&self, haystack: &Haystack, most: usize) -> Result<Vec<Range<usize>>, GaveUp> {
        let (text, words) = (haystack.text, &self.0.words);
        let folded = || haystack.folded.get_or_init(|| fold(text));
        if !words.is_empty() && !words.iter().any(|it| folded().contains(it)) {
            return Ok(Vec::new());
        }
        match self.matcher().as_ref().or(Err(GaveUp))? {
            Matcher::Small(matcher) => {
                let mut cache = matcher.create_cache();
                let matches = matcher.find_iter(&mut cache, text).take(most);
                Ok(matches.map(|it| it.range()).collect())
            }
            Matcher::Fast(matcher) => (matcher.find_iter(text).take(most))
                .map(|it| it.map(|it| it.range()).or(Err(GaveUp)))
                .collect(),
        }
    }

    fn matcher(&self) -> &Result<Matcher, String> {
        self.0.matcher.get_or_init(|| match &self.0.plain {
            Some(plain) => {
                let config = thompson::Config::new()
                    .nfa_size_limit(Some(MAX_COMPILED_BYTES))
                    .which_captures(WhichCaptures::Implicit);
                let matcher = PikeVM::builder().thompson(config).build(plain);
                matcher.map(Matcher::Small).map_err(refusal)
            }
            None => RegexBuilder::new(&self.0.text)
                .backtrack_limit(MAX_BACKTRACKS)
                .delegate_size_limit(MAX_COMPILED_BYTES)
                .build()
                .map(|it| Matcher::Fast(it.into()))
                .map_err(refusal),
        })
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    /// Reads the pattern, and leaves compiling it until all patterns are known to fit.
    fn try_from(text: String) -> Result<Self, String> {
        let tree = Expr::parse_tree(&text).map_err(refusal)?.expr;
        let ends_early = |it: &Expr| matches!(it, Expr::BacktrackingControlVerb(_));
        let words = words(&tree).filter(|_| !tree.has_descendant_or_self(ends_early));
        let plain =
            (words.is_some() && !tree.has_descendant_or_self(needs_backtracking)).then(|| {
                let mut plain = String::new();
                tree.to_str(&mut plain, 0);
                plain
            });
        let automaton = ranges(&tree)
            .saturating_mul(BYTES_PER_RANGE)
            .min(MAX_COMPILED_BYTES);
        let needs_table = tree.has_descendant_or_self(|it| {
            matches!(
                it,
                Expr::Group(_) | Expr::Assertion(Assertion::WordBoundary)
            )
        });
        let table = FAST_TABLE_BYTES.min(20 * automaton) * usize::from(needs_table);
        let bytes = match plain {
            Some(_) => automaton,
            None => FAST_BASE_BYTES + 3 * automaton + table,
        };
        Ok(Self(Arc::new(Inner {
            text,
            words: words.unwrap_or_default(),
            plain,
            bytes,
            matcher: OnceLock::new(),
        })))
    }
}

fn refusal(error: impl std::fmt::Display) -> String {
    format!(
        "this is not a regular expression ({error}); put \\ before a bracket or other sign that is meant as itself"
    )
}

/// One character for all that `(?i)` takes as the same.
fn fold(text: &str) -> String {
    let lower = |it: char| it.to_lowercase().next().unwrap_or(it);
    let one = |it: char| match it.to_uppercase() {
        mut upper if upper.len() == 1 => lower(upper.next().unwrap_or(it)),
        _ => it,
    };
    text.chars().map(one).collect()
}

fn needs_backtracking(node: &Expr) -> bool {
    use Assertion::*;
    match node {
        Expr::Assertion(it) => matches!(
            it,
            EndTextIgnoreTrailingNewlines { .. } | StartLineOniguruma { .. }
        ),
        Expr::Empty | Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => false,
        Expr::Concat(_) | Expr::Alt(_) | Expr::Group(_) | Expr::Repeat { .. } => false,
        _ => true,
    }
}

/// Folded words of which every match has one, and as long as can be found.
fn words(node: &Expr) -> Option<Vec<String>> {
    let literal = |it: &Expr| match it {
        Expr::Literal { val, .. } => Some(fold(val)),
        _ => None,
    };
    let word = |run: &[Expr]| {
        let word: String = run.iter().map(literal).collect::<Option<_>>()?;
        (word.len() >= SHORTEST_WORD).then(|| vec![word])
    };
    match node {
        Expr::Literal { .. } => word(std::slice::from_ref(node)),
        Expr::Group(child) => words(child),
        Expr::Repeat { child, lo: 1.., .. } => words(child),
        Expr::Alt(branches) => {
            let all: Option<Vec<_>> = branches.iter().map(words).collect();
            Some(all?.concat())
        }
        Expr::Concat(parts) => {
            let is_literal = |it: &Expr| matches!(it, Expr::Literal { .. });
            (parts.chunk_by(|a, b| is_literal(a) && is_literal(b)))
                .filter_map(|run| word(run).or_else(|| words(&run[0])))
                .max_by_key(|words| words.iter().map(String::len).min())
        }
        _ => None,
    }
}

/// How many characters and ranges of characters the pattern has, with its repeats written out.
fn ranges(node: &Expr) -> usize {
    let inside = node
        .children_iter()
        .map(ranges)
        .fold(1, usize::saturating_add);
    match node {
        Expr::Repeat {
            lo, hi: usize::MAX, ..
        } => inside.saturating_mul(*lo.max(&1)),
        Expr::Repeat { hi, .. } => inside.saturating_mul(*hi),
        Expr::Any { .. } => 10,
        Expr::Delegate { inner, .. } => match regex_syntax::parse(inner).map(|it| it.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(class))) => class.ranges().len(),
            _ => 1,
        },
        _ => inside,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_small_matcher_finds_what_the_fast_one_does() {
        let text = "ΟΔΟΣ οδος Straße STRAẞE ſet, colour color; un-done undone 5kg 7 kg\nkg";
        for written in [
            "(?i)οδοσ",
            r"(?i)\bstraße\b",
            "(?i)SET",
            r"\bcolou?r\w*",
            r"un-?(done|did)",
            r"(\d ?|(?m:^))kg",
            r"(?:kg)?color|set",
        ] {
            let pattern = Pattern::try_from(written.to_owned()).unwrap();
            assert!(
                matches!(pattern.matcher(), Ok(Matcher::Small(_))),
                "{written}"
            );
            let fast = Regex::new(written).unwrap();
            let expected = Vec::from_iter(fast.find_iter(text).map(|it| it.unwrap().range()));
            assert!(!expected.is_empty());
            assert_eq!(
                pattern.spans(&Haystack::new(text), 9).ok(),
                Some(expected),
                "{written}"
            );
        }
    }

    #[test]
    fn the_estimate_is_near_the_memory_that_is_taken() {
        for written in [r"\b\w+ing\b", r"\p{L}{2,9}ab", r"(?i)\bword\w*"] {
            let pattern = Pattern::try_from(written.to_owned()).unwrap();
            let Ok(Matcher::Small(matcher)) = pattern.matcher() else {
                panic!("{written} names a word");
            };
            let ratio = matcher.get_nfa().memory_usage() as f64 / pattern.bytes() as f64;
            assert!((0.5..1.5).contains(&ratio), "{written}: {ratio}");
        }
    }
}
