//! What a table's cell holds, and how its numbers are rounded for reading.

use crate::wording::{MISSING, signed_percent, whole};

/// A cell or a heading. Strings, counts and `Option`s of them convert into it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    /// Its value.
    pub content: Content,
    /// A smaller line under the value, such as its interval.
    pub detail: String,
    /// Whether it is good or bad news, for the renderers that have colour.
    pub tone: Option<Tone>,
}

/// The value of a cell.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// There is none.
    #[default]
    Missing,
    /// Words, which may be the user's.
    Text(String),
    /// Runs of text, each highlighted or not.
    Marked(Vec<(String, bool)>),
    /// A number, which stays exact in CSV and xlsx.
    Number(f64, Rounding),
}

/// How a number is shown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rounding {
    /// To so many decimal places.
    Places(usize),
    /// As a change in whole percent.
    Change,
    /// As a p-value.
    PValue,
}

/// What a cell means for its reader.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    /// Green.
    Good,
    /// Amber.
    Doubtful,
    /// Red.
    Bad,
}

impl Cell {
    /// A number, unless it is missing.
    pub fn number(number: impl Into<Option<f64>>, rounding: Rounding) -> Self {
        let number = number.into();
        number
            .map(|number| Content::Number(number, rounding))
            .into()
    }

    /// An estimate over the ends of its interval, if it has any.
    pub fn interval(
        estimate: f64,
        ends: Option<(f64, f64)>,
        format: impl Fn(f64) -> String,
    ) -> Self {
        let ends = ends.map(|(low, high)| format!("{} to {}", format(low), format(high)));
        Self::stacked(format(estimate), ends)
    }

    /// A value over a smaller line, if there is one.
    pub fn stacked(value: impl Into<Self>, detail: Option<impl Into<String>>) -> Self {
        Self {
            detail: detail.map(Into::into).unwrap_or_default(),
            ..value.into()
        }
    }

    /// A value that is good or bad news.
    pub fn toned(value: impl Into<Self>, tone: impl Into<Tone>) -> Self {
        Self {
            tone: Some(tone.into()),
            ..value.into()
        }
    }

    /// The value as it is read.
    pub fn text(&self) -> String {
        match &self.content {
            Content::Text(text) => text.clone(),
            Content::Marked(runs) => runs.iter().map(|(text, _)| text.as_str()).collect(),
            Content::Number(number, rounding) if number.is_finite() => rounding.show(*number),
            Content::Number(..) | Content::Missing => MISSING.into(),
        }
    }

    /// The value, and any detail on the next line.
    pub(crate) fn lines(&self) -> String {
        match self.detail.as_str() {
            "" => self.text(),
            detail => format!("{}\n{detail}", self.text()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match &self.content {
            Content::Text(text) => text.is_empty(),
            content => *content == Content::Missing,
        }
    }
}

impl Rounding {
    /// A number as it is read.
    pub fn show(self, number: f64) -> String {
        match self {
            Self::Places(0) => whole(number),
            Self::Places(places) => {
                let digits = format!("{:.places$}", number.abs());
                let is_zero = digits.bytes().all(|digit| b"0.".contains(&digit));
                let sign = if number < 0.0 && !is_zero { "−" } else { "" };
                format!("{sign}{digits}")
            }
            Self::Change if number > 99.0 => "over +9,900%".into(),
            Self::Change => signed_percent(number),
            Self::PValue if number < 0.001 => "< 0.001".into(),
            Self::PValue => format!("{number:.3}"),
        }
    }
}

impl Tone {
    /// Its class in the stylesheets.
    pub(crate) fn class(self) -> &'static str {
        ["saves", "undecided", "costs"][self as usize]
    }
}

impl From<Content> for Cell {
    fn from(content: Content) -> Self {
        Self {
            content,
            ..Self::default()
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Content::Text(text).into()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Content::Number(count as f64, Rounding::Places(0)).into()
    }
}

impl<C: Into<Self>> From<Option<C>> for Cell {
    fn from(value: Option<C>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}
