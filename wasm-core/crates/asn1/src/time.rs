//! ASN.1 times as Unix seconds, and back to text.

use crate::Rules;

const DAY: i64 = 86_400;
/// The Gregorian calendar repeats after 400 years.
const DAYS_IN_400_YEARS: i64 = 146_097;

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Days from 1 January 1970 to 1 January of `year`.
fn days_before_year(year: i64) -> i64 {
    let leap_days_through = |year: i64| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * (year - 1970) + leap_days_through(year - 1) - leap_days_through(1969)
}

/// Such as "2026-12-25 10:00:00 UTC".
pub fn format_time(unix: i64) -> String {
    let (days, seconds) = (unix.div_euclid(DAY), unix.rem_euclid(DAY));
    // The mean length of a year gives the year to within one.
    let mut year = 1971 + (days * 400).div_euclid(DAYS_IN_400_YEARS);
    while days_before_year(year) > days {
        year -= 1;
    }
    let (mut month, mut day) = (1, days - days_before_year(year) + 1);
    while day > days_in_month(year, month) {
        day -= days_in_month(year, month);
        month += 1;
    }
    format!("{year:04}-{month:02}-{day:02} {:02}:{:02}:{:02} UTC", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// ISO 8601: a date, perhaps with a time and a zone. Without a zone it is taken as UTC.
pub fn parse_iso_time(text: &str) -> Option<i64> {
    let text = text.trim().to_ascii_uppercase();
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((&text, "00:00"));
    let (clock, zone) = time.split_at(time.find(['Z', 'U', ' ', '+', '-']).unwrap_or(time.len()));
    let zone = match zone.trim().replace(':', "") {
        zone if zone == "UTC" => String::new(),
        hours if hours.len() == 3 => hours + "00",
        zone => zone,
    };
    let is_date = date.split('-').map(str::len).eq([4, 2, 2]) || (date.len() == 8 && !date.contains('-'));
    let is_clock = !clock.contains(':') || clock.split([':', '.']).take(3).all(|part| part.len() == 2);
    let compact = [date.replace('-', ""), clock.replace(':', ""), zone].concat();
    parse(compact.as_bytes(), 4, Rules::Ber).filter(|_| is_date && is_clock)
}

fn take_number(text: &mut &[u8], digit_count: usize) -> Option<i64> {
    let (digits, rest) = text.split_at_checked(digit_count)?;
    let number = digits.iter().try_fold(0, |n, &digit| Some(10 * n + i64::from(char::from(digit).to_digit(10)?)))?;
    *text = rest;
    Some(number)
}

/// BER also lets the seconds be left out and the zone be an offset. A time without a zone is taken as UTC.
pub(crate) fn parse(mut text: &[u8], year_digits: usize, rules: Rules) -> Option<i64> {
    let year = match (take_number(&mut text, year_digits)?, year_digits) {
        (year @ ..50, 2) => 2000 + year,
        (year, 2) => 1900 + year,
        (year, _) => year,
    };
    let mut two_digits = || take_number(&mut text, 2);
    let (month, day, hour, minute) = (two_digits()?, two_digits()?, two_digits()?, two_digits()?);
    let second = two_digits().or((rules == Rules::Ber).then_some(0))?;
    if let ([b'.', fraction @ ..], 4) = (text, year_digits) {
        let digits = fraction.iter().take_while(|digit| digit.is_ascii_digit()).count();
        text = fraction.get(digits..).filter(|_| digits > 0)?;
    }
    let minutes_ahead = match (text, rules) {
        (b"Z", _) | ([], Rules::Ber) => 0,
        ([sign @ (b'+' | b'-'), zone @ ..], Rules::Ber) if zone.len() == 4 => {
            let zone = take_number(&mut { zone }, 4).filter(|zone| zone / 100 < 24 && zone % 100 < 60)?;
            (zone / 100 * 60 + zone % 100) * if *sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    let is_date = (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day);
    if !is_date || hour > 23 || minute > 59 || second > if rules == Rules::Der { 59 } else { 60 } {
        return None;
    }
    let days = days_before_year(year) + (1..month).map(|month| days_in_month(year, month)).sum::<i64>() + day - 1;
    Some(days * DAY + hour * 3600 + (minute - minutes_ahead) * 60 + second)
}
