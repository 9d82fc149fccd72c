//! Estimates how many tokens a text takes in a prompt, without a tokenizer's table.

/// An estimate that errs on the high side.
pub fn estimate_tokens(text: &str) -> usize {
    let thirds = |c: char| match c {
        'a'..='z' | ' ' => 1,
        'A'..='Z' | '0'..='9' => 2,
        _ => c.len_utf8() * 2 + 1,
    };
    text.chars().map(thirds).sum::<usize>().div_ceil(3)
}
