//! Times TER, from raw lines to counts, on real sentences and paragraphs and on repetitive text.

use divan::Bencher;
use divan::counter::ItemsCount;
use postedit_metrics::ter::{self, Counts, Ter};
use postedit_testkit::{read_text, reference_data};

fn main() {
    divan::main();
}

/// Machine translations against their post-edits, from lightly to heavily edited.
#[divan::bench(args = ["en-de", "ru-en", "ro-en", "en-zh", "et-en", "si-en", "ne-en"])]
fn sentences(bencher: Bencher, pair: &str) {
    let file = |extension| format!("mlqe-pe/{pair}.dev.{extension}");
    score_files(bencher, &file("mt"), &file("pe"));
}

/// Machine translations against independent references.
#[divan::bench(args = ["en-de.GPT-4", "en-de.Occiglot", "en-hi.ONLINE-B"], sample_count = 20)]
fn paragraphs(bencher: Bencher, system: &str) {
    let (pair, _) = system.split_once('.').unwrap();
    score_files(
        bencher,
        &format!("wmt24/{system}"),
        &format!("wmt24/{pair}.refA"),
    );
}

/// Two words in different rhythms, so that nearly every block could move nearly anywhere.
#[divan::bench(args = [100, 400], sample_count = 3)]
fn repetitive(bencher: Bencher, words: usize) {
    let (hypothesis, reference) = ("a b ".repeat(words / 2), "a a b b ".repeat(words / 4));
    bencher.bench(|| score(&[(&hypothesis, &reference)]));
}

fn score_files(bencher: Bencher, hypotheses: &str, references: &str) {
    let Some(root) = reference_data("metrics") else {
        return;
    };
    let [hypotheses, references] = [hypotheses, references].map(|file| read_text(&root.join(file)));
    let pairs: Vec<_> = hypotheses.lines().zip(references.lines()).collect();
    bencher
        .counter(ItemsCount::new(pairs.len()))
        .bench(|| score(&pairs));
}

fn score(pairs: &[(&str, &str)]) -> Counts {
    let mut ter = Ter::new();
    let mut total = Counts::default();
    for (hypothesis, reference) in pairs {
        let alignment = ter.align(&ter::words(hypothesis), &ter::words(reference));
        total += alignment.unwrap().counts();
    }
    total
}
