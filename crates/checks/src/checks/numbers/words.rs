//! Reads the numbers that are written in words, or in Chinese or Roman numerals.

use foldhash::HashMap;
use postedit_core::script::is_hangul_syllable;

use crate::phrases::Phrases;
use crate::profile::{LanguageFacts, Script};
use crate::text::script::{fold, folded};
use crate::text::{Kind, Text, Token, key};

/// What may stand between the words of one number.
const JOINTS: [&str; 11] = [
    " and ", " et ", "-et-", " y ", " e ", " și ", "und", "en", "ën", " ", "-",
];

struct Form {
    letters: String,
    /// Whether any ending may follow.
    is_stem: bool,
    value: f64,
}

/// A language's words for numbers.
#[derive(Default)]
pub(crate) struct NumberWords {
    /// By first letter, the longest first.
    forms: HashMap<char, Vec<Form>>,
    scales: HashMap<u64, f64>,
    minus: Phrases<()>,
    /// Whether it counts in Chinese numerals, which need no list.
    has_numerals: bool,
    /// Whether it has words for more than scales and months.
    pub can_count: bool,
}

impl NumberWords {
    pub fn learn(&mut self, facts: &LanguageFacts) {
        self.has_numerals |= facts.script == Some(Script::Han);
        self.can_count |= self.has_numerals || !facts.numbers.is_empty();
        let months = (1..).map(f64::from).zip(&facts.months);
        let numbers = facts.numbers.iter().chain(&facts.scales);
        let numbers = numbers.map(|(value, forms)| (value.get(), forms));
        for (value, forms) in numbers.chain(months) {
            for form in forms.split_whitespace() {
                let (letters, is_stem) = (folded(form.trim_end_matches('*')), form.ends_with('*'));
                let first = letters.chars().next().unwrap_or('*');
                let forms = self.forms.entry(first).or_default();
                let at = forms.partition_point(|it| it.letters.len() > letters.len());
                let form = Form {
                    letters,
                    is_stem,
                    value,
                };
                forms.insert(at, form);
            }
        }
        for (value, forms) in &facts.scales {
            self.scales
                .extend(forms.split_whitespace().map(|it| (key(it), value.get())));
        }
        facts.minus.iter().for_each(|it| self.minus.add(it, ()));
    }

    pub fn has_scales(&self) -> bool {
        !self.scales.is_empty() || self.has_numerals
    }

    pub fn says_minus(&self, text: &Text) -> bool {
        !self.minus.find(text).is_empty()
    }

    /// The product of the scale words that begin at a token, and the token after them.
    pub fn scale_at(&self, text: &Text, start: usize) -> (f64, usize) {
        let (mut scale, mut end) = (1.0, start);
        for (index, token) in text.tokens.iter().enumerate().skip(start).take(3) {
            let word = text.of(token);
            let factor = match token.kind {
                // 千米 and 兆瓦 are kilometres and megawatts.
                Kind::Unspaced
                    if matches!(token.first, '千' | '兆')
                        && text.raw[token.end..]
                            .starts_with(['米', '克', '瓦', '卡', '焦', '赫', '字']) =>
                {
                    None
                }
                Kind::Unspaced if token.first == '十' => None,
                Kind::Unspaced if matches!(token.first, '多' | '余') && index == start => {
                    continue;
                }
                Kind::Unspaced => unit(token.first),
                Kind::Word if is_hangul_syllable(token.first) => {
                    word.chars().map_while(unit).reduce(|a, b| a * b)
                }
                // Romanian says "20 de milioane".
                Kind::Word if word == "de" && index == start => continue,
                Kind::Word if word.len() == 1 && text.glued_before(index).is_none() => None,
                Kind::Word => self.scales.get(&token.key).copied(),
                _ => None,
            };
            let Some(factor) = factor else { break };
            (scale, end) = (scale * factor, index + 1);
        }
        (scale, end)
    }

    /// Every value that the text spells out.
    pub fn values_in(&self, text: &Text) -> Vec<f64> {
        let mut values = Vec::new();
        for token in &text.tokens {
            match token.kind {
                Kind::Word => {
                    values.extend(roman(text.of(token)));
                    self.read_words(&text.raw[token.start..], &mut values);
                }
                Kind::Mark => values.extend(symbol(token.first)),
                // Turkish "%5"
                Kind::Placeholder => values.extend(text.of(token)[1..].parse::<f64>()),
                _ => {}
            }
        }
        let is_numeral = |it: &Token| {
            it.kind == Kind::Unspaced && numeral(it.first).or(unit(it.first)).is_some()
        };
        let runs = text.tokens.split(|it| !is_numeral(it));
        for run in runs.filter(|run| !run.is_empty()) {
            let value = chinese(run.iter().map(|it| it.first));
            let next = text.raw[run[run.len() - 1].end..].chars().next();
            values.push(value);
            values.extend(next.and_then(|it| in_percent(value, it)));
            // 三四个 is three or four.
            if let [first, second] = run
                && let Some(digits) = numeral(first.first).zip(numeral(second.first))
            {
                values.extend([digits.0, digits.1]);
            }
        }
        values
    }

    /// The values of the number that begins a text, after each of its words.
    fn read_words(&self, text: &str, values: &mut Vec<f64>) {
        if !text.starts_with(|first| self.forms.contains_key(&fold(first))) {
            return;
        }
        let end = text.char_indices().nth(80).map_or(text.len(), |it| it.0);
        let text = folded(&text[..end]);
        let (mut rest, mut sum) = (text.as_str(), Sum::default());
        while let Some(form) = self.form_at(rest) {
            rest = &rest[form.letters.len()..];
            sum.add(form.value);
            if form.is_stem || !rest.starts_with(char::is_alphabetic) {
                values.push(sum.value());
            }
            let mut next = JOINTS.iter().filter_map(|it| rest.strip_prefix(it));
            rest = next.find(|it| self.form_at(it).is_some()).unwrap_or(rest);
        }
    }

    fn form_at(&self, text: &str) -> Option<&Form> {
        let forms = self.forms.get(&text.chars().next()?)?;
        forms
            .iter()
            .find(|it| !it.letters.is_empty() && text.starts_with(&it.letters))
    }
}

/// Adds up "two hundred and five thousand", and 二百零五千 alike.
#[derive(Default)]
struct Sum(Vec<f64>);

impl Sum {
    fn add(&mut self, value: f64) {
        let is_unit = value >= 100.0 && 10_f64.powi(value.log10().round() as i32) == value;
        self.push(value, is_unit);
    }

    /// A unit multiplies the smaller terms before it.
    fn push(&mut self, value: f64, is_unit: bool) {
        let mut times = 0.0;
        while let Some(smaller) = self.0.pop_if(|it| is_unit && *it < value) {
            times += smaller;
        }
        self.0.push(value * times.max(1.0));
    }

    fn value(&self) -> f64 {
        self.0.iter().sum()
    }
}

/// 3割 and 3成 are 30%. 8折 is 20% off, and 85折 is 15% off.
pub(super) fn in_percent(value: f64, unit: char) -> Option<f64> {
    match unit {
        '割' | '成' => Some(10.0 * value),
        '折' => Some(100.0 - if value < 10.0 { 10.0 * value } else { value }),
        _ => None,
    }
}

fn chinese(run: impl Iterator<Item = char> + Clone) -> f64 {
    // Years are read digit by digit: 二〇一一.
    let add_digit = |all: f64, digit| Some(10.0 * all + numeral(digit)?);
    if let Some(value) = run.clone().try_fold(0.0, add_digit) {
        return value;
    }
    let mut sum = Sum::default();
    run.for_each(|it| sum.push(numeral(it).or(unit(it)).unwrap_or(0.0), unit(it).is_some()));
    sum.value()
}

fn numeral(character: char) -> Option<f64> {
    let digits = [
        "〇零",
        "一首初",
        "二两兩双雙",
        "三",
        "四",
        "五",
        "六",
        "七",
        "八",
        "九",
    ];
    digits
        .iter()
        .position(|it| it.contains(character))
        .map(|it| it as f64)
}

fn unit(character: char) -> Option<f64> {
    Some(match character {
        '十' => 10.0,
        '百' | '백' => 100.0,
        '千' | '천' => 1e3,
        '万' | '萬' | '만' => 1e4,
        '亿' | '億' | '억' => 1e8,
        '兆' => 1e12,
        _ => return None,
    })
}

fn symbol(character: char) -> Option<f64> {
    let rows = ["⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉", "⓪①②③④⑤⑥⑦⑧⑨⑩", "\0ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ"];
    let digit = rows
        .iter()
        .find_map(|row| row.chars().position(|it| it == character));
    let fraction = "¼½¾".chars().position(|it| it == character);
    digit
        .map(|it| it as f64)
        .or(fraction.map(|it| (it + 1) as f64 / 4.0))
}

/// Also with the ending of the French "XIXe".
fn roman(word: &str) -> Option<f64> {
    let numerals = ["ème", "er", "e"]
        .iter()
        .find_map(|it| word.strip_suffix(it))
        .unwrap_or(word);
    let (mut total, mut largest) = (0.0, 0.0_f64);
    for letter in numerals.chars().rev() {
        let value = [1.0, 5.0, 10.0, 50.0, 100.0, 500.0, 1000.0]["IVXLCDM".find(letter)?];
        total += if value < largest { -value } else { value };
        largest = largest.max(value);
    }
    (total > 0.0).then_some(total)
}
