//! A translation far from its pair's usual length has lost something, or invented it.

use postedit_core::script::{is_east_asian, is_han, is_hangul_syllable};

use super::Pair;
use crate::checker::Findings;
use crate::text::{Kind, Text, Token};
use crate::{Check, Side};

/// A difference of fewer letters than this means nothing, whatever the ratio.
const SLACK: f64 = 22.0;

pub(crate) fn check(pair: &Pair, limit: f64, found: &mut Findings) {
    let source = size(&pair.source) / pair.from.length;
    let target = size(&pair.target) / pair.into.length;
    let (short, long) = (source.min(target), source.max(target));
    // Short texts vary more, and so do translations between an alphabet and ideographs.
    let mixes_scripts = pair.source.has(Kind::Unspaced) != pair.target.has(Kind::Unspaced);
    let limit = limit * if mixes_scripts { 1.15 } else { 1.0 } * (1.0 + 4.0 / short.max(4.0));
    if source > 0.0 && long - short > SLACK && long > limit * short {
        let percent = 100.0 * target / source;
        let message = format!("The translation has {percent:.0}% of the usual length");
        let span = 0..pair.target.raw.len();
        found.add(Check::Length, Side::Target, span, message);
    }
}

/// The length in Latin letters that says as much.
fn size(text: &Text) -> f64 {
    let weight = |token: &Token| match token.kind {
        Kind::Word if token.first.is_ascii() => (token.end - token.start) as f64,
        Kind::Word if is_hangul_syllable(token.first) => {
            2.1 * text.of(token).chars().count() as f64
        }
        Kind::Word | Kind::Digits | Kind::Address => text.of(token).chars().count() as f64,
        Kind::Unspaced if is_han(token.first) => 2.7,
        Kind::Unspaced if is_east_asian(token.first) => 1.3,
        Kind::Unspaced => 1.0,
        Kind::Placeholder => 5.0,
        Kind::Mark | Kind::Tag | Kind::Escape => 0.0,
    };
    text.tokens.iter().map(weight).sum()
}

#[cfg(test)]
mod tests {
    use crate::Check::Length;
    use crate::testing::{flags, passes};

    const LONG: &str = "Switch off the oven, wait ten minutes and take the bread out of its tin.";

    #[test]
    #[rustfmt::skip]
    fn an_omission_or_an_invention_is_flagged() {
        flags(Length, &[
            ("en,de", LONG, "Ofen ausschalten.", &["Ofen ausschalten."]),
            ("en,zh", LONG, "关掉烤箱。", &["关掉烤箱。"]),
            ("ja,en", "ありがとう。", LONG, &[LONG]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn dense_scripts_and_short_texts_pass() {
        passes(Length, &[
            ("en,zh", LONG, "关掉烤箱，十分钟后取出面包。"),
            ("en,ko", LONG, "오븐을 끄고 십 분 뒤에 빵을 꺼내세요."),
            ("en,fr", "FAQ", "Foire aux questions"),
            ("en,ru", "Log in", "Войти в учётную запись"),
        ]);
    }
}
