//! Finds a quote in a file, whatever the spacing, and when it is gone, the line that seems to have taken its place.
//!
//! Both are read as tokens: words, and single marks. So `"test":"vitest"` is found in `"test": "vitest"`, and
//! `port = 80` is not found in `port = 8080`.

use std::collections::{BTreeMap, VecDeque};

/// A line is shown in at most this many bytes.
const SHOWN_BYTES: usize = 200;
/// The words of a lost quote that are looked for, and how many places of each are looked at.
const CLUES: usize = 12;
const PLACES_OF_A_CLUE: usize = 200;

/// Chinese, Japanese and Thai put no space between words, so each of their letters is a token.
fn is_in_word(letter: char) -> bool {
    let is_unspaced = matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}');
    letter == '_' || (letter.is_alphanumeric() && !is_unspaced)
}

/// The first token at or after `from`, and where it starts.
fn token_at(text: &str, from: usize) -> Option<(usize, &str)> {
    let rest = text.get(from..)?.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let first = rest.chars().next()?;
    let length = match is_in_word(first) {
        true => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()),
        false => first.len_utf8(),
    };
    Some((text.len() - rest.len(), rest.get(..length)?))
}

fn tokens(text: &str) -> Vec<&str> {
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some((start, token)) = token_at(text, from) {
        all.push(token);
        from = start + token.len();
    }
    all
}

/// Whether a word or a number goes on past the edge of a match, as `react` does in `react-dom` and `1.2` in `1.2.3`.
///
/// `edge` is the match's outermost letter, and `beyond` gives the letters outwards from it.
fn goes_on(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    let (Some(edge), Some(next)) = (edge.filter(|&edge| is_in_word(edge)), beyond.next()) else { return false };
    let second = beyond.next();
    match next {
        '-' => second.is_some_and(is_in_word),
        '.' | ':' if edge.is_ascii_digit() => second.is_some_and(|second| second.is_ascii_digit()),
        _ => is_in_word(next),
    }
}

fn stands_alone(text: &str, start: usize, end: usize) -> bool {
    let (Some(before), Some(found), Some(after)) = (text.get(..start), text.get(start..end), text.get(end..)) else {
        return false;
    };
    let is_digit = |letter: char| letter.is_ascii_digit();
    let groups_digits = |left: &str, right: &str| {
        left.ends_with(is_digit) && right.chars().take(4).take_while(|&letter| is_digit(letter)).count() == 3
    };
    let is_cut_at_thousands = after.strip_prefix(',').is_some_and(|right| groups_digits(found, right))
        || before.strip_suffix(',').is_some_and(|left| groups_digits(left, found));
    // As `test` in `npm run test:unit`.
    let is_cut_at_colon =
        found.ends_with(is_in_word) && after.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    !(goes_on(found.chars().next(), before.chars().rev())
        || goes_on(found.chars().next_back(), after.chars())
        || is_cut_at_thousands
        || is_cut_at_colon)
}

/// For each length of a partial match, the longest shorter one that it ends in, as Knuth, Morris and Pratt do it.
fn fallbacks(wanted: &[&str]) -> Vec<usize> {
    let (mut table, mut length) = (vec![0, 0], 0);
    for token in wanted.iter().skip(1) {
        length = extended(wanted, &table, length, token);
        table.push(length);
    }
    table
}

/// The length of a partial match after one more token.
fn extended(wanted: &[&str], fallbacks: &[usize], mut length: usize, token: &str) -> usize {
    while length > 0 && wanted.get(length) != Some(&token) {
        length = fallbacks.get(length).copied().unwrap_or(0);
    }
    length + usize::from(wanted.get(length) == Some(&token))
}

/// Where the quote first stands in the text, at or after `from`. The time is linear in the sizes of both.
pub fn find(text: &str, quote: &str, mut from: usize) -> Option<usize> {
    let wanted = tokens(quote);
    let (first, fallbacks) = (*wanted.first()?, fallbacks(&wanted));
    let (mut length, mut starts) = (0, VecDeque::new());
    loop {
        if length == 0 {
            from += text.get(from..)?.find(first)?;
        }
        let (start, token) = token_at(text, from)?;
        from = start + token.len();
        length = extended(&wanted, &fallbacks, length, token);
        starts.push_back(start);
        starts.drain(..starts.len().saturating_sub(length));
        if let Some(&start) = starts.front().filter(|_| length == wanted.len())
            && stands_alone(text, start, from)
        {
            return Some(start);
        }
    }
}

/// The line of the text that is most like a quote which is no longer in it, if one is enough like it.
///
/// That is a line with half of the quote's words, or one that opens a like statement: `"test": "node --test"` for
/// `"test": "vitest run"`. Of a quote of several lines, the first that is gone is looked for.
pub fn nearest_line<'t>(text: &'t str, quote: &str) -> Option<&'t str> {
    let mut lines = quote.lines().filter(|line| line.contains(is_in_word)).take(CLUES);
    let lost = lines.find(|line| find(text, line, 0).is_none())?;
    let all = tokens(lost);
    let mut words: Vec<&str> = Vec::new();
    for &token in all.iter().filter(|token| token.starts_with(char::is_alphanumeric)) {
        if words.len() < CLUES && !words.contains(&token) {
            words.push(token);
        }
    }
    let name = all.iter().position(|token| matches!(*token, ":" | "=" | "(")).and_then(|end| all.get(..=end));
    let name = name.filter(|name| name.len() > 1).map(|name| name.join(" "));

    // By where each line starts: its score, and where its first clue stands.
    let mut scores = BTreeMap::<usize, (usize, usize)>::new();
    let clues = name.iter().map(|name| (name.as_str(), words.len())).chain(words.iter().map(|&word| (word, 1)));
    for (clue, weight) in clues {
        let mut from = 0;
        for _ in 0..PLACES_OF_A_CLUE {
            let Some(place) = find(text, clue, from) else { break };
            let start = text.get(..place)?.rfind('\n').map_or(0, |end| end + 1);
            scores.entry(start).or_insert((0, place)).0 += weight;
            from = text.get(place..)?.find('\n').map_or(text.len(), |end| place + end);
        }
    }
    let best = scores.values().map(|&(score, _)| score).max()?;
    let mut leaders = scores.iter().filter(|(_, (score, _))| *score == best);
    let (&start, &(_, place)) = leaders.next()?;
    if 2 * best < words.len() || leaders.next().is_some() {
        return None;
    }
    let line = text.get(start..)?.lines().next()?.trim();
    if line.len() <= SHOWN_BYTES {
        return Some(line);
    }
    // A long line is cut between words, so that no part of a credential passes for ordinary text.
    let rest = text.get(place..)?.lines().next()?;
    let end = rest.char_indices().take_while(|&(at, _)| at <= SHOWN_BYTES).filter(|&(_, letter)| letter == ' ').last();
    if rest.len() <= SHOWN_BYTES { Some(rest) } else { rest.get(..end?.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_does_not_matter_and_part_of_a_word_or_number_is_no_match() {
        let found = [
            ("\"test\": \"vitest run\"", "{\"test\":\"vitest   run\"}"),
            ("a = 1\nb = 2", "\u{feff}x\r\n\ta=1\r\n\r\n  b = 2\r\n"),
            ("npm test", "npm test -v"),
            ("port = 80", "port = 8080\nport = 80."),
            ("f(x-1)", "f(x - 1)"),
            ("a a b", "a a a b"),
            ("size: 1", "{size: 1,2}"),
            ("端口", "默认端口是八十"),
        ];
        for (quote, text) in found {
            assert!(find(text, quote, 0).is_some(), "{quote} in {text}");
        }
        let absent = [
            ("port = 80", "port = 8080"),
            ("port = 80", "export = 80"),
            ("port = 80", "db_port = 80"),
            ("version 1.2", "version 1.2.3"),
            ("5 seconds", "1.5 seconds"),
            ("limit 1", "limit 1,000"),
            ("use react", "use react-dom"),
            ("run test", "run test:unit"),
            ("a b", "ab"),
            ("Port", "port"),
            ("caf", "café"),
            (" ", "a b"),
        ];
        for (quote, text) in absent {
            assert_eq!(find(text, quote, 0), None, "{quote} in {text}");
        }
    }

    #[test]
    fn the_search_agrees_with_trying_every_place() {
        let pieces = ["a", "b", "ab", " ", " ", "-", ".", "1", "\n"];
        let mut state = 1u64;
        let mut draw = |count: usize| -> String {
            let mut piece = || {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                pieces[(state >> 33) as usize % pieces.len()]
            };
            (0..count).map(|_| piece()).collect()
        };
        let mut hits = 0;
        for round in 0..2000 {
            let (text, quote) = (draw(24), draw(1 + round % 4));
            let is_at = |start: usize, end: usize| {
                let part = text.get(start..end).unwrap();
                part.trim() == part && tokens(part) == tokens(&quote) && stands_alone(&text, start, end)
            };
            let naive = (0..text.len()).find(|&start| (start + 1..=text.len()).any(|end| is_at(start, end)));
            assert_eq!(find(&text, &quote, 0), naive, "{quote:?} in {text:?}");
            hits += usize::from(naive.is_some());
        }
        assert!(hits > 200);
    }

    #[test]
    fn the_line_that_took_a_quotes_place_is_given_only_if_it_is_clear() {
        let manifest = "{\n  \"build\": \"vite run\",\n  \"test\": \"node --test\"\n}";
        assert_eq!(nearest_line(manifest, "\"test\": \"vitest run\""), Some("\"test\": \"node --test\""));
        assert_eq!(nearest_line("[db]\nport = 6543\n", "[db]\nport = 5432"), Some("port = 6543"));
        assert_eq!(nearest_line("Deploy on Mondays only.", "Deploy on Fridays only."), Some("Deploy on Mondays only."));
        assert_eq!(nearest_line(manifest, "export function total(cart)"), None);
        assert_eq!(nearest_line("port = 1\nport = 2", "port = 3"), None);
    }
}
