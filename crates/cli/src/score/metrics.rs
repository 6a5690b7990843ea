//! The arguments that choose metrics and their options.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use postedit_metrics::bleu::{self, Smoothing, Tokeniser};
use postedit_metrics::{Metric, Words, chrf, ter};

#[derive(clap::Args)]
#[command(next_help_heading = "Metrics")]
pub struct MetricArgs {
    /// The metrics, with commas between them
    #[arg(
        long = "metric",
        short = 'm',
        value_name = "NAME,...",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "bleu,chrf,ter"
    )]
    names: Vec<Name>,
    /// BLEU's tokeniser [default: as the language needs]
    #[arg(long, alias = "tokenise", value_name = "NAME", value_parser = one_of(Tokeniser::ALL, Tokeniser::name))]
    pub tokenize: Option<Tokeniser>,
    /// How the other metrics cut unspaced scripts into words [default: as the language needs]
    #[arg(long, value_name = "HOW", value_parser = one_of(Words::ALL, Words::name))]
    pub words: Option<Words>,
    /// Ignore letter case in BLEU and chrF
    #[arg(long)]
    lowercase: bool,
    /// BLEU's smoothing
    #[arg(long, value_name = "METHOD", default_value = "exp")]
    smooth: Smooth,
    /// The constant of that smoothing [default: 0.1 for floor, 1 for add-k]
    #[arg(long, value_name = "NUMBER", value_parser = positive)]
    smooth_value: Option<f64>,
    /// Whether BLEU leaves out orders that the text is too short for [default: for segments only]
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    effective_order: Option<bool>,
    /// chrF's longest character n-grams
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u8).range(1..=20))]
    chrf_char_order: u8,
    /// chrF++'s longest word n-grams
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=20))]
    chrf_word_order: u8,
    /// How many times recall outweighs precision in chrF
    #[arg(long, value_name = "NUMBER", default_value_t = 2.0, value_parser = positive)]
    chrf_beta: f64,
    /// Keep whitespace in chrF's character n-grams
    #[arg(long)]
    chrf_whitespace: bool,
    /// Average an F-score for each order, as the original chrF script does
    #[arg(long)]
    chrf_eps_smoothing: bool,
    /// Heed letter case in TER
    #[arg(long)]
    ter_case_sensitive: bool,
    /// Set off punctuation and undo XML escapes before TER
    #[arg(long, alias = "ter-normalised")]
    ter_normalized: bool,
    /// Remove punctuation before TER
    #[arg(long)]
    ter_no_punct: bool,
    /// Extend those two to Chinese and Japanese, as tercom does
    #[arg(long)]
    ter_asian_support: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    Bleu,
    Chrf,
    #[value(name = "chrf++", alias = "chrfpp")]
    ChrfPlusPlus,
    Ter,
    Character,
    Levenshtein,
}

#[derive(Clone, Copy, ValueEnum)]
enum Smooth {
    Exp,
    Floor,
    AddK,
    None,
}

impl MetricArgs {
    pub fn metrics(&self) -> anyhow::Result<Vec<Metric>> {
        let bleu = bleu::Options {
            lowercase: self.lowercase,
            effective_order: self.effective_order,
            smoothing: match (self.smooth, self.smooth_value) {
                (Smooth::Floor, value) => Smoothing::Floor(value.unwrap_or(0.1)),
                (Smooth::AddK, value) => Smoothing::AddK(value.unwrap_or(1.0)),
                (_, Some(_)) => {
                    anyhow::bail!("--smooth-value needs --smooth floor or --smooth add-k")
                }
                (Smooth::Exp, None) => Smoothing::Exp,
                (Smooth::None, None) => Smoothing::None,
            },
            ..Default::default()
        };
        let chrf = chrf::Options {
            character_order: self.chrf_char_order.into(),
            beta: self.chrf_beta,
            lowercase: self.lowercase,
            whitespace: self.chrf_whitespace,
            epsilon_smoothing: self.chrf_eps_smoothing,
            ..Default::default()
        };
        let ter = ter::Options {
            case_sensitive: self.ter_case_sensitive,
            normalise: self.ter_normalized,
            no_punctuation: self.ter_no_punct,
            asian: self.ter_asian_support,
            ..Default::default()
        };
        let mut metrics = Vec::new();
        for name in &self.names {
            let metric = match name {
                Name::Bleu => Metric::Bleu(bleu),
                Name::Chrf => Metric::Chrf(chrf),
                Name::ChrfPlusPlus => Metric::Chrf(chrf::Options {
                    word_order: self.chrf_word_order.into(),
                    ..chrf
                }),
                Name::Ter => Metric::Ter(ter),
                Name::Character => Metric::CharacTer(Words::default()),
                Name::Levenshtein => Metric::Levenshtein(Words::default()),
            };
            if !metrics.contains(&metric) {
                metrics.push(metric);
            }
        }
        Ok(metrics)
    }
}

/// Parses the name of one of `choices`, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(name)).try_map(move |text| {
        choices
            .into_iter()
            .find(|&it| name(it) == text)
            .ok_or("not a choice")
    })
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it| *it > 0.0 && *it <= 1000.0);
    number.ok_or("write a number above 0 and up to 1000")
}
