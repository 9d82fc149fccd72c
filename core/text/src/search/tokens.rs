//! Estimates how many tokens a text takes in a prompt, erring on the high side, without a tokenizer's whole table.
//!
//! Text is cut as the o200k tokenizer cuts it before merging. A piece that is among its commonest tokens costs one
//! token and a margin. Any other piece is priced like random characters.

/// A Bloom filter of the commonest words, and of all single characters, that are one token in o200k_base (OpenAI's
/// tiktoken, MIT licence). `tests/tokens.rs` builds it, and checks that this copy is current.
pub(super) const KNOWN: &[u8; FILTER_BYTES] = include_bytes!("known_tokens.bin");
pub(super) const FILTER_BYTES: usize = 48 * 1024;
const FILTER_HASHES: u64 = 7;
/// No longer piece is looked up.
const MAX_KNOWN_BYTES: usize = 24;

/// Costs are in hundredths of a token.
const TOKEN: usize = 100;
/// The margin covers the filter's false positives, and tokenizers with smaller tables.
const KNOWN_PIECE: usize = 103;
/// A known word that here has a capital, or no space before it.
const VARIANT_WORD: usize = 220;
/// A word that is not known costs this, and its characters.
const UNKNOWN_WORD: usize = 60;
const ASCII_LETTER: usize = 62;
/// A letter of an alphabet such as Cyrillic, Arabic or Devanagari.
const OTHER_LETTER: usize = 80;

/// An estimate that is rarely, if ever, below the o200k count. A text costs its lines, and one token for each break.
pub fn estimate_tokens(text: &str) -> usize {
    text.split('\n').map(|line| line_cost(line).div_ceil(TOKEN) + 1).sum::<usize>() - 1
}

fn line_cost(mut rest: &str) -> usize {
    let mut cost = 0;
    while let Some(first) = rest.chars().next() {
        let lead = usize::from(first == ' ');
        let body = rest.split_at(lead).1;
        let (bytes, piece_cost) = match body.chars().next() {
            Some(c) if is_letter(c) => {
                let word = rest.split_at(lead + word_length(body)).0;
                (word.len(), word_cost(word))
            }
            Some('\'') if lead == 0 && cost > 0 && contraction_length(body) > 0 => (contraction_length(body), TOKEN),
            Some(c) if c.is_ascii_punctuation() => {
                let signs = rest.split_at(lead + run_length(body, |c| c.is_ascii_punctuation())).0;
                let is_one = signs.len() <= 4 && is_known(signs);
                (signs.len(), if is_one { KNOWN_PIECE } else { (signs.len() - lead) * KNOWN_PIECE })
            }
            // All but the last space of a run merge; the last goes with what follows.
            Some(' ') => {
                let spaces = run_length(body, |c| c == ' ');
                (spaces, spaces.div_ceil(16) * TOKEN)
            }
            Some('0'..='9') if lead == 0 => {
                let digits = run_length(body, |c| c.is_ascii_digit());
                (digits, digits.div_ceil(3) * TOKEN)
            }
            _ => (first.len_utf8(), character_cost(first, KNOWN_PIECE)),
        };
        cost += piece_cost;
        rest = rest.split_at(bytes).1;
    }
    cost
}

/// Letters that merge into words: those of the alphabets, with their marks, and not Han, kana or Hangul.
fn is_letter(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '\u{900}'..='\u{E7F}') || c < '\u{2000}' && c.is_alphabetic()
}

fn run_length(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|c| !holds(c)).unwrap_or(text.len())
}

/// A word is its capitals and the other letters after them, so `camelCase` is two.
fn word_length(text: &str) -> usize {
    let plain = text.bytes().take_while(u8::is_ascii_lowercase).count();
    if plain > 0 && text.as_bytes().get(plain).is_none_or(u8::is_ascii) {
        return plain;
    }
    let capitals = run_length(text, |c| is_letter(c) && c.is_uppercase());
    capitals + run_length(text.split_at(capitals).1, |c| is_letter(c) && !c.is_uppercase())
}

fn contraction_length(text: &str) -> usize {
    let ends_word = |ending: &&str| text.strip_prefix(ending).is_some_and(|rest| !rest.starts_with(is_letter));
    ["'s", "'t", "'m", "'d", "'re", "'ve", "'ll"].into_iter().find(ends_word).map_or(0, str::len)
}

fn word_cost(word: &str) -> usize {
    if is_known(word) {
        return KNOWN_PIECE;
    }
    if word.len() > 4 && is_variant_of_known(word) {
        return VARIANT_WORD;
    }
    let letters_cost = |letters: &str| -> usize {
        let cost = |c: char| match c {
            ' ' => 0,
            'a'..='z' => ASCII_LETTER,
            'A'..='Z' => OTHER_LETTER,
            _ if c.is_uppercase() || c < '\u{370}' => character_cost(c, KNOWN_PIECE),
            _ => character_cost(c, OTHER_LETTER),
        };
        letters.chars().map(cost).sum()
    };
    // Only the last few cuts are tried: each is another chance of a false positive.
    let cuts = word.char_indices().rev().take(6).filter(|&(at, _)| at >= 5);
    match cuts.map(|(at, _)| word.split_at(at)).find(|(stem, _)| is_known(stem)) {
        Some((_, ending)) if ending.is_ascii() && is_known(ending) => 2 * KNOWN_PIECE,
        Some((_, ending)) => UNKNOWN_WORD + TOKEN + letters_cost(ending),
        None => UNKNOWN_WORD + letters_cost(word),
    }
}

/// Whether a word in lower case is among the commonest of all text, as most names are not.
pub fn is_common_word(word: &str) -> bool {
    is_known(&[" ", word].concat())
}

fn is_variant_of_known(word: &str) -> bool {
    if matches!(word.as_bytes(), [b' ', b'a'..=b'z', ..]) {
        return false;
    }
    let Some((initial, rest)) = word.trim_start().split_at_checked(1) else { return false };
    is_known(&[" ", &initial.to_ascii_lowercase(), rest].concat())
}

/// A character that is no token of its own may take a token for each byte.
fn character_cost(c: char, if_known: usize) -> usize {
    // Rare planes are not looked up, so a false positive cannot make an emoji cheap.
    let is_token = c.is_ascii() || c.len_utf8() < 4 && is_known(c.encode_utf8(&mut [0; 4]));
    if is_token { if_known } else { c.len_utf8() * TOKEN }
}

fn is_known(piece: &str) -> bool {
    let is_set = |bit: usize| KNOWN.get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 == 1);
    piece.len() <= MAX_KNOWN_BYTES && filter_bits(piece).all(is_set)
}

/// The bits that stand for a piece: FNV-1a, mixed, then stepped as in double hashing.
pub(super) fn filter_bits(piece: &str) -> impl Iterator<Item = usize> {
    let hash = piece
        .bytes()
        .fold(0xCBF2_9CE4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    let hash = (hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (start, step) = (hash >> 32, u64::from((hash ^ hash >> 29) as u32));
    (0..FILTER_HASHES).map(move |n| ((((start + n * step) & 0xFFFF_FFFF) * (FILTER_BYTES as u64 * 8)) >> 32) as usize)
}
