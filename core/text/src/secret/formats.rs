//! Credentials that are known by their own shape: providers' keys, key blocks, JWTs and URLs with passwords.

use super::{Found, first, from, is_word, mentions, named, position, run};

/// For each sort of key: its prefixes, and the fewest characters that follow one.
const PREFIXED: &[(&str, &[&str], usize)] = &[
    ("an API key", &["sk-", "gsk_", "xai-", "pplx-", "r8_", "tvly-", "lsv2_", "pcsk_", "lin_api_", "ntn_"], 20),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30),
    ("a GitLab token", &["glpat-", "glrt-", "gldt-"], 20),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], 20),
    ("a Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 16),
    ("a Google key", &["AIza", "GOCSPX-"], 28),
    ("a registry token", &["npm_", "pypi-", "hf_", "dckr_pat_"], 27),
    ("an access token", &["shpat_", "shpss_", "dop_v1_", "sbp_", "sb_secret_", "glsa_", "ATATT", "PMAK-"], 28),
    ("a private key", &["AGE-SECRET-KEY-"], 50),
];
/// No prefixed key is shorter, so most words are passed over at once.
const SHORTEST_KEY: usize = 20;
/// How far past its header a key block's body may start. An encrypted block has two lines of settings first.
const BLOCK_REACH: usize = 256;
/// The longest `user:password` of a URL that is looked at.
const USER_REACH: usize = 512;

/// The credential that starts with, or is announced by, the `word` at `at`.
pub fn starting(text: &[u8], at: usize, word: &[u8]) -> Option<Found> {
    let end = at + word.len();
    match (word, from(text, end)) {
        (_, [b':', b'/', b'/', ..]) => url_password(text, end + 3),
        (b"PRIVATE", [b' ', b'K', b'E', b'Y', ..]) => key_block(text, end),
        ([b'e', b'y', b'J', ..], [b'.', ..]) => dotted(text, at, &[10, 10, 10], "a JSON Web Token"),
        (b"SG", [b'.', ..]) => dotted(text, at, &[2, 20, 40], "a SendGrid key"),
        (b"ya29" | b"hvs", [b'.', ..]) => dotted(text, at, &[3, 24], "an access token"),
        (b"hooks", rest) => slack_webhook(text, end + rest.len() - rest.strip_prefix(b".slack.com/services/")?.len()),
        ([.., b'0'..=b'9'], [b':', b'A', b'A', rest @ ..]) if word.len() >= 8 && run(rest, is_word) == 33 => {
            Some(Found::new(at, word.len() + 36, "a Telegram bot token"))
        }
        _ if word.len() >= SHORTEST_KEY => prefixed(word).map(|sort| Found::new(at, word.len(), sort)),
        _ => None,
    }
}

fn prefixed(word: &[u8]) -> Option<&'static str> {
    if let [b'A', b'K' | b'S', b'I', b'A', id @ ..] = word {
        let shaped = id.len() == 16 && id.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        return (shaped && !is_blanked(id) && !(word.starts_with(b"ASIA") && reads_as_words(id)))
            .then_some("an AWS access key");
    }
    let fits = |prefix: &str, shortest: usize| {
        word.strip_prefix(prefix.as_bytes()).is_some_and(|body| body.len() >= shortest && is_generated(body))
    };
    PREFIXED.iter().find(|(_, prefixes, shortest)| prefixes.iter().any(|each| fits(each, *shortest))).map(|row| row.0)
}

/// Whether capitals with at most one number among them have the vowels of words, as in `ASIAPACIFIC2026SALES`.
fn reads_as_words(text: &[u8]) -> bool {
    let letters = text.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let vowels = text.iter().filter(|byte| b"AEIOU".contains(byte)).count();
    let numbers = text.split(u8::is_ascii_alphabetic).filter(|digits| !digits.is_empty()).count();
    numbers <= 1 && vowels * 10 >= letters * 3
}

/// Whether it was made by a machine, unlike the words and numbers in `sk-1234-fix-login-timeout-2026-03`.
fn is_generated(body: &[u8]) -> bool {
    let is_random = |piece: &[u8]| {
        let count = |test: fn(&[u8]) -> bool| piece.windows(2).filter(|pair| test(pair)).count();
        let humps = count(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']));
        let switches = count(|pair| matches!(pair, [one, two] if one.is_ascii_digit() != two.is_ascii_digit()));
        // Such as `AutoModelForSequenceClassification`.
        let is_camel_case = humps >= 2 && count(|pair| pair.iter().all(|byte| !byte.is_ascii_lowercase())) == 0;
        let is_words = is_camel_case && switches <= 1 && humps * 4 <= piece.len();
        match piece.len() {
            20.. => !is_words,
            8.. => {
                !is_words && (humps + switches >= 3 || piece.iter().filter(|byte| byte.is_ascii_digit()).count() >= 11)
            }
            _ => false,
        }
    };
    body.split(|byte| !byte.is_ascii_alphanumeric()).any(is_random) && !is_blanked(body)
}

fn is_blanked(body: &[u8]) -> bool {
    mentions(body, "xxxxxx your_ your- _here -here")
}

/// Words joined by dots, each at least as long as `shortest` says.
fn dotted(text: &[u8], at: usize, shortest: &[usize], sort: &'static str) -> Option<Found> {
    let mut end = at;
    for (index, shortest) in shortest.iter().enumerate() {
        if index > 0 {
            end += (text.get(end) == Some(&b'.')).then_some(1)?;
        }
        end += Some(run(from(text, end), is_word)).filter(|length| length >= shortest)?;
    }
    (!is_blanked(text.get(at..end)?)).then_some(Found { range: at..end, sort })
}

fn slack_webhook(text: &[u8], at: usize) -> Option<Found> {
    let path = first(from(text, at), run(from(text, at), |byte| byte.is_ascii_alphanumeric() || byte == b'/'));
    (path.len() >= 40 && !is_blanked(path)).then(|| Found::new(at, path.len(), "a Slack webhook"))
}

/// The body of a PEM or PGP block, given where its header's `PRIVATE` ends. A header alone is talk about keys.
fn key_block(text: &[u8], at: usize) -> Option<Found> {
    let header = [" KEY-----", " KEY BLOCK-----"].into_iter().find(|end| from(text, at).starts_with(end.as_bytes()))?;
    position(text.get(at.saturating_sub(32)..at)?, "BEGIN ")?;
    let start = at + header.len();
    let base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let near = first(from(text, start), BLOCK_REACH);
    let near = first(near, position(near, "-----").unwrap_or(BLOCK_REACH));
    near.split(|byte| !base64(*byte)).find(|line| line.len() >= 16 && line.iter().any(u8::is_ascii_uppercase))?;
    let rest = from(text, start);
    // A block that was cut short has no footer. It ends with its paragraph.
    let length = position(rest, "-----").or_else(|| position(rest, "\n\n")).unwrap_or(rest.len());
    Some(Found::new(start, length, "a private key"))
}

/// The password in `user:password@host`, which starts at `at`.
fn url_password(text: &[u8], at: usize) -> Option<Found> {
    let near = first(from(text, at), USER_REACH);
    let authority = first(near, run(near, |byte| !byte.is_ascii_whitespace() && !b"/?\"'<>`,".contains(&byte)));
    let user = first(authority, authority.iter().rposition(|byte| *byte == b'@')?);
    let colon = user.iter().position(|byte| *byte == b':')?;
    let password = from(user, colon + 1);
    let real = password.len() >= 3 && password != first(user, colon) && !named::is_placeholder(password);
    real.then(|| Found::new(at + colon + 1, password.len(), "a URL with a password"))
}
