//! Figures as people type them, on a command line or into a page. Each error says what to write.

use crate::Share;

/// A speed above this that names no unit is more likely a day's words than an hour's.
const MOST_BARE_SPEED: f64 = 1000.0;

/// A share that leaves something over.
pub fn below_all(text: &str) -> Result<Share, String> {
    match text.parse::<Share>() {
        Ok(share) if share.fraction() < 1.0 => Ok(share),
        Ok(_) => Err("it must be below 100%".into()),
        Err(cause) => Err(cause.to_string()),
    }
}

/// An engine's price for a million characters, which may be none.
pub fn fee(text: &str) -> Result<f64, &'static str> {
    price(text)?.ok_or("write the price of a million characters, as in 20")
}

/// The price of a word, in any currency.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = price(text)?.filter(|&price| price > 0.0);
    rate.ok_or("write the price of one word, as in 0.10")
}

fn price(text: &str) -> Result<Option<f64>, &'static str> {
    let digits = text.trim_matches(|it: char| it.is_whitespace() || "$€£¥".contains(it));
    if let Some((whole, rest)) = digits.split_once(',')
        && rest.len() == 3
        && !whole.trim_start_matches('0').is_empty()
    {
        return Err("that comma may group thousands; write the price as in 4000 or 4.125");
    }
    let price = digits.replace(',', ".").parse::<f64>().ok();
    Ok(price.filter(|&price| price.is_sign_positive() && price < 1e9))
}

/// The name or sign of a currency.
pub fn currency(text: &str) -> Result<String, &'static str> {
    let is_allowed = |it: char| !it.is_control() && !it.is_numeric();
    match (1..=12).contains(&text.trim().chars().count()) && text.chars().all(is_allowed) {
        true => Ok(text.trim().to_owned()),
        false => Err("write its code or its sign, as in EUR or €"),
    }
}

/// The price of an hour.
pub fn hourly_rate(text: &str) -> Result<f64, &'static str> {
    rate(text).map_err(|_| "write the price of one hour, as in 40, 32.5 or 4000")
}

/// Words an hour.
pub fn speed(text: &str) -> Result<f64, &'static str> {
    let lower = text.to_lowercase();
    if ["wpd", "/d", "day"]
        .iter()
        .any(|it| lower.trim().ends_with(it))
    {
        return Err(
            "divide a day's words by the hours that you spend translating in a day: \
                    2500 words in 6 hours is 417wph",
        );
    }
    // No one translates at 1.2 words an hour, so a sign before three digits groups thousands.
    let number = lower.trim().trim_end_matches("wph").trim();
    let digits = match number.split_once([',', '.']) {
        Some((thousands, rest)) if thousands.len() == 1 && rest.len() == 3 => {
            [thousands, rest].concat()
        }
        _ => number.replace(',', "."),
    };
    let speed = digits.parse::<f64>().ok();
    if speed > Some(MOST_BARE_SPEED) && !lower.contains("wph") {
        return Err(
            "that looks like a day's words; divide it by the hours that you spend \
                    translating in a day, or write wph after it if it really is an hour's",
        );
    }
    let speed = speed.filter(|it| (20.0..=10_000.0).contains(it));
    speed.ok_or("write the words that you translate in an hour, from 20 to 10,000, as in 350wph")
}

/// Whether some hours may be a clock's reading as well as a decimal: 2.30 may mean half past two.
pub fn may_be_a_clock(hours: &str) -> bool {
    let decimals = hours
        .rsplit_once(['.', ','])
        .map_or("", |(_, decimals)| decimals);
    decimals.len() == 2 && decimals < "60" && !["00", "25", "50"].contains(&decimals)
}

/// A whole number, perhaps with its thousands grouped.
pub fn whole_number(least: u32, most: u32) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let mut groups = text.trim().split([',', '.', ' ', '_', '\'']);
        let first = groups.next().unwrap_or_default().to_owned();
        let digits = groups.try_fold(first, |all, it| (it.len() == 3).then(|| all + it));
        let number = digits.and_then(|it| it.parse::<u32>().ok());
        match number.filter(|it| (least..=most).contains(it)) {
            Some(number) => Ok(number as usize),
            None if most == u32::MAX => Err(format!("write a whole number of {least} or more")),
            None => Err(format!("write a whole number from {least} to {most}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engine_may_be_free_in_any_spelling_but_a_word_may_not() {
        for zero in ["0", "0.00", "0,000", "€ 0.0"] {
            assert_eq!(fee(zero), Ok(0.0), "{zero}");
            assert!(rate(zero).is_err(), "{zero}");
        }
        for text in ["-0", "-1", "NaN", "free", "1,000"] {
            assert!(fee(text).is_err(), "{text}");
        }
    }
}
