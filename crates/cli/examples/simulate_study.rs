//! Writes the bundled example, in which everything is made up.
//!
//! `cargo run --example simulate_study > examples/simulated-study.csv`
//!
//! In `help-centre.txt` a line `# name` starts a document. Each sentence then has a line in
//! English, one in German and one in Arabic, where `{right|alpha's|beta's}` marks a place at which
//! the engines go wrong. `=` stands for the right words.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const CONTENT: &str = include_str!("help-centre.txt");
const LANGS: [&str; 2] = ["de", "ar"];
const TRANSLATORS_PER_LANG: usize = 9;

/// Each condition, and the log of its typical time over that from scratch in each language.
const CONDITIONS: [(&str, [f64; 2]); 3] = [
    ("ht", [0.0, 0.0]),
    ("alpha", [-0.5, -0.38]),
    ("beta", [-0.28, -0.08]),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut out = csv::Writer::from_writer(std::io::stdout());
    out.write_record("participant source_lang target_lang document segment condition seconds source mt target k_total n_pause_geq_1000 len_pause_geq_1000 simulated".split(' '))?;
    let documents: Vec<Vec<_>> = CONTENT
        .split("# ")
        .skip(1)
        .map(|it| it.lines().collect())
        .collect();
    let difficulties: Vec<Vec<_>> = (documents.iter())
        .map(|lines| lines.iter().map(|_| normal(&mut rng, 0.2)).collect())
        .collect();

    for (lang, tag) in LANGS.into_iter().enumerate() {
        let mut turns: Vec<_> = (0..documents.len()).collect();
        turns.shuffle(&mut rng);
        for translator in 0..TRANSLATORS_PER_LANG {
            let participant = format!("{tag}-{}", translator + 1);
            let pace = 1.75 + 0.15 * lang as f64 + normal(&mut rng, 0.25);
            let benefit = normal(&mut rng, 0.08);
            for (document, lines) in documents.iter().enumerate() {
                let condition = (turns[document] + translator) % CONDITIONS.len();
                let (name, effects) = CONDITIONS[condition];
                for (segment, sentence) in lines[1..].chunks(3).enumerate() {
                    let (source, marked) = (sentence[0], sentence[1 + lang]);
                    let mt = if condition == 0 {
                        String::new()
                    } else {
                        wording(marked, || condition)
                    };
                    let target = wording(marked, || {
                        if rng.random_bool(0.93) {
                            0
                        } else {
                            condition.min(1)
                        }
                    });
                    let words = source.split(' ').count() as f64;
                    let typed = new_characters(&mt, &target);
                    let help = match condition {
                        0 => normal(&mut rng, 0.25),
                        _ => {
                            effects[lang]
                                + benefit
                                + (typed / 60.0 - 0.2) * 0.5
                                + normal(&mut rng, 0.33)
                        }
                    };
                    let work = words * (pace + difficulties[document][segment] + help).exp();
                    let keys = (typed * rng.random_range(1.2..2.0)).round();
                    let pauses = (keys / 12.0 * rng.random_range(0.6..1.4)).round();
                    let paused = if pauses == 0.0 {
                        0.0
                    } else {
                        (work - keys * 0.25).max(pauses) * 0.8
                    };
                    let seconds = match (lang, translator, document, segment) {
                        (0, 2, 5, 1) => work + 47.0 * 60.0, // lunch
                        (1, 6, 9, 0) => 0.0,                // a lost timer
                        _ => work,
                    };
                    let (id, seconds) = ((segment + 1).to_string(), format!("{seconds:.1}"));
                    let counts = [keys, pauses, (paused * 1000.0).round()].map(|it| it.to_string());
                    let cells = [
                        &participant,
                        "en",
                        tag,
                        lines[0],
                        &id,
                        name,
                        &seconds,
                        source,
                        &mt,
                        &target,
                    ];
                    out.write_record(
                        cells
                            .into_iter()
                            .chain(counts.iter().map(String::as_str))
                            .chain(["yes"]),
                    )?;
                }
            }
        }
    }
    Ok(out.flush()?)
}

/// The sentence with one alternative at each marked place.
fn wording(marked: &str, mut choose: impl FnMut() -> usize) -> String {
    let part = |(index, part): (usize, &str)| {
        let options: Vec<_> = part.split('|').collect();
        let chosen = if index % 2 == 0 {
            part
        } else {
            options[choose()]
        };
        if chosen == "=" { options[0] } else { chosen }.to_owned()
    };
    let text: String = marked.split(['{', '}']).enumerate().map(part).collect();
    text.trim().to_owned()
}

/// The characters of the words that the MT did not offer.
fn new_characters(mt: &str, target: &str) -> f64 {
    let new = target
        .split(' ')
        .filter(|word| !mt.split(' ').any(|it| it == *word));
    new.map(|word| word.chars().count() + 1).sum::<usize>() as f64
}

fn normal(rng: &mut ChaCha8Rng, sd: f64) -> f64 {
    sd * rng.sample::<f64, _>(StandardNormal)
}
