//! Splits text in any script into words, with letter case and accents folded away.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer words are cut here, in documents and queries alike. A SHA-256 in hexadecimal still fits.
const MAX_WORD_BYTES: usize = 64;
const JOINERS: [char; 3] = ['_', '-', '.'];

/// How a word was cut from its text.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cut {
    /// A whole word, or two neighbouring characters of a script written without spaces.
    Whole,
    /// A piece that may be a word by itself: one character of a run of Han or Hangul, or a hump of `camelCase`.
    Part,
    /// Words that signs join into one name: `retry_limit`, `10.0.0.1`, `INC-2041`.
    Joined,
    /// One letter of a longer run, which means nothing alone: kana, Thai and the like.
    Letter,
}

/// Calls `emit` with each folded word of `text`, in order.
pub fn each_word(text: &str, mut emit: impl FnMut(&str, Cut)) {
    let mut folded = String::new();
    for chunk in text.split_ascii_whitespace() {
        if chunk.len() <= MAX_WORD_BYTES && chunk.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()) {
            emit(chunk, Cut::Whole);
        } else {
            fold(chunk, &mut folded);
            split(&folded, &mut emit);
            for name in chunk.split(|c: char| !c.is_ascii_alphanumeric() && !JOINERS.contains(&c)) {
                emit_name_forms(name.trim_matches(JOINERS), &mut folded, &mut emit);
            }
        }
    }
}

/// Emits what `split` misses of a name in ASCII, so that `retry_limit`, `retryLimit` and "retry limit" all meet.
fn emit_name_forms(name: &str, buffer: &mut String, emit: &mut impl FnMut(&str, Cut)) {
    if name.len() > MAX_WORD_BYTES {
        return;
    }
    let mut emit_folded = |bytes: &[u8], cut| {
        buffer.clear();
        buffer.extend(bytes.iter().filter(|&&b| b != b'_').map(|b| char::from(b.to_ascii_lowercase())));
        emit(buffer, cut);
    };
    if name.contains('_') || name.contains(JOINERS) && name.contains(|c: char| c.is_ascii_digit()) {
        emit_folded(name.as_bytes(), Cut::Joined);
    }
    for word in name.split(JOINERS) {
        let humps = word.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        humps.filter(|hump| (3..word.len()).contains(&hump.len())).for_each(|hump| emit_folded(hump, Cut::Part));
    }
}

fn fold(chunk: &str, out: &mut String) {
    out.clear();
    if chunk.is_ascii() {
        out.push_str(chunk);
        out.make_ascii_lowercase();
        return;
    }
    // These signs decompose into letters, which would join the word before them.
    let chars = chunk.chars().map(|c| if matches!(c, '™' | '℠') { ' ' } else { c });
    for c in chars.nfkd().default_case_fold().filter(|&c| !is_ignored(c)).nfc() {
        match c {
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'þ' => out.push_str("th"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ħ' => out.push('h'),
            'ı' => out.push('i'),
            '’' | 'ʼ' => out.push('\''),
            _ => out.push(c),
        }
    }
}

/// Accents, the optional vowel points of Hebrew and Arabic, and characters that only steer the display.
fn is_ignored(c: char) -> bool {
    match u32::from(c) {
        0x0591..=0x05C7 => is_combining_mark(c),
        0x00AD | 0x0300..=0x036F | 0x0640 | 0x064B..=0x065F | 0x0670 | 0x200C..=0x200F | 0x2060 => true,
        0xFE00..=0xFE0F | 0xFEFF | 0x1F3FB..=0x1F3FF => true,
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Spaced,
    Unspaced,
    Emoji,
    Gap,
}

fn class(c: char) -> Class {
    match u32::from(c) {
        0x2600..=0x27BF | 0x1F300..=0x1FAFF => Class::Emoji,
        _ if !(c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)) => Class::Gap,
        // Thai, Lao, Burmese, Khmer and kana.
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x30FF => Class::Unspaced,
        _ if is_syllable(c) => Class::Unspaced,
        _ => Class::Spaced,
    }
}

/// Han, and Hangul, whose particles are joined to the word before them.
fn is_syllable(c: char) -> bool {
    matches!(u32::from(c), 0x3400..=0x9FFF | 0xAC00..=0xD7A3 | 0xF900..=0xFAFF | 0x20000..=0x323AF)
}

fn split(mut rest: &str, emit: &mut impl FnMut(&str, Cut)) {
    while let Some(first) = rest.chars().next() {
        let kind = class(first);
        let mut end = match kind {
            Class::Emoji => first.len_utf8(),
            _ => rest.find(|c| class(c) != kind).unwrap_or(rest.len()),
        };
        let (run, after) = rest.split_at(end);
        match kind {
            Class::Gap => {}
            Class::Emoji => emit(run, Cut::Whole),
            Class::Unspaced => emit_grams(run, emit),
            Class::Spaced => {
                let ending = ending(run, after);
                end += ending.len();
                let word = match ending {
                    "'t" => "not",
                    "++" | "#" => rest.split_at(end).0,
                    _ => run,
                };
                emit(prefix(word, MAX_WORD_BYTES), Cut::Whole);
            }
        }
        rest = rest.split_at(end).1;
    }
}

/// What follows `word` and belongs to it: the end of an English contraction, or of a name such as C++.
fn ending(word: &str, after: &str) -> &'static str {
    let endings: &[&str] = match after.as_bytes().first() {
        Some(b'\'') => &["'s", "'t", "'d", "'m", "'re", "'ve", "'ll"],
        Some(b'+' | b'#') if word.len() == 1 => &["++", "#"],
        _ => &[],
    };
    let fits = |ending: &&str| after.strip_prefix(ending).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    endings.iter().copied().find(fits).unwrap_or("")
}

/// Emits each character, with its marks, and each pair of neighbouring characters.
fn emit_grams(run: &str, emit: &mut impl FnMut(&str, Cut)) {
    let ends = run.char_indices().skip(1).filter(|&(_, c)| !is_combining_mark(c)).map(|(at, _)| at);
    let (mut previous, mut start) = (None, 0);
    for end in ends.chain([run.len()]) {
        let single = run.get(start..end).unwrap_or_default();
        let cut = match single.starts_with(is_syllable) {
            _ if single.len() == run.len() => Cut::Whole,
            true => Cut::Part,
            false => Cut::Letter,
        };
        emit(prefix(single, MAX_WORD_BYTES), cut);
        if let Some(pair) = previous.and_then(|from| run.get(from..end)) {
            emit(prefix(pair, MAX_WORD_BYTES), Cut::Whole);
        }
        (previous, start) = (Some(start), end);
    }
}

/// The longest start of `text` that has at most `max_bytes`.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    (0..=max_bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
