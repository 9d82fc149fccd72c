//! The token estimate against the real o200k tokenizer.

use tiktoken_rs::o200k_base_singleton as o200k;

use super::Random;
use crate::search::estimate_tokens;
use crate::search::tokens::{FILTER_BYTES, KNOWN, filter_bits};

/// Tokens are numbered roughly by frequency. English words and signs are taken from further down than other pieces.
const WORD_RANKS: u32 = 66_000;
const PIECE_RANKS: u32 = 12_000;
const ALL_RANKS: u32 = 199_998;

const ENGLISH: &[&str] = &[
    "Payments writes use path B",
    "I'm swamped with the kids & work this week, but let's have dinner on Friday if you're free!",
    "The service moved to the new cluster in June, after the second outage.",
    "We no longer deliver on Fridays. Orders placed after 3 pm ship the next working day.",
    "Thanks, Priya! I finally finished the first draft and sent it to my editor yesterday.",
    "She prefers short answers, in British English, with the conclusion first.",
    "Refunds above 500 euros need the approval of a team lead.",
    "Honestly, the hike was exhausting, but the view from the ridge made up for everything.",
];

const OTHERS: &[&str] = &[
    "fn main() {\n    let xs: Vec<u8> = (0..=255).rev().collect();\n\tprintln!(\"{xs:?}\");\n}",
    "SELECT u.id, COUNT(*) FROM users u JOIN orders o ON o.user_id=u.id WHERE o.total>=1e3 GROUP BY 1;",
    r#"{"a":[1,2.5e-7,null],"re":"^(?:[a-z0-9!#$%&'*+/=?^_`{|}~-]+)\\.\\w{2,}$"}"#,
    "kubectl -n prod logs deploy/xmlHttpRq-7f9c6d5b8-zq4xk --since=15m | grep -Ei 'ECONNRESET|SIGSEGV'",
    "付款服务在六月迁移到了新的集群，写入路径改为C。",
    "魑魅魍魉，饕餮耄耋，𠮷野家の鬱蒼とした森",
    "支払いサービスは六月に移行しました。결제 서비스는 유월에 옮겨졌습니다.",
    "🎉🎉 👩‍👩‍👧‍👦 🇩🇪🇧🇷 👍🏽 ❤️ 🫠🪼 1️⃣ ☃ 🏴󠁧󠁢󠁳󠁣󠁴󠁿",
    "Платёжный сервис переехал в июне. Η υπηρεσία μετακόμισε τον Ιούνιο.",
    "انتقلت خدمة الدفع في يونيو. भुगतान सेवा जून में स्थानांतरित हुई। บริการชำระเงินย้ายในเดือนมิถุนายน",
    "የክፍያ አገልግሎት ተዛውሯል ᏣᎳᎩ ᠮᠣᠩᠭᠣᠯ Dịch vụ thanh toán đã chuyển",
    "Donaudampfschifffahrtsgesellschaftskapitän Szczebrzeszyn Llanfairpwllgwyngyll",
    "Idiopathic thrombocytopenic purpura, treated with eltrombopag and methylprednisolone",
    "3f2b8c1e-9d4a-4e7b-a1c5-0b6d8e2f7a93 2026-03-18T09:41:07.250Z 192.168.10.254 +44 20 7946 0958",
    "a  b   c \t \t d\r\n\r\n        e \u{a0}\u{2003} \u{0}\u{7}",
];

fn real(text: &str) -> usize {
    o200k().encode_ordinary(text).len()
}

fn item(random: &mut Random, text: &str) -> String {
    let id: String = (0..8).map(|_| random.pick(b"0123456789abcdefghjkmnpqrstvwxyz") as char).collect();
    format!("- [{id}] 2026-03-18 ({}d ago) | episode from Marta via host, observed: \"{text}\"", random.below(900))
}

#[test]
fn the_filter_is_built_from_the_tokenizer() {
    let mut filter = vec![0u8; FILTER_BYTES];
    for rank in 0..ALL_RANKS {
        let Ok(piece) = o200k().decode(&[rank]) else { continue };
        let body = piece.strip_prefix(' ').unwrap_or(&piece);
        let is_word = !body.is_empty() && body.chars().all(|c| c.is_alphabetic() && c < '\u{2000}');
        let is_signs = piece.len() <= 4 && body.bytes().all(|byte| byte.is_ascii_punctuation());
        let is_spaced_english = is_word && body.is_ascii() && body.len() < piece.len();
        if piece.chars().count() == 1
            || rank < WORD_RANKS && (is_spaced_english || is_signs)
            || rank < PIECE_RANKS && is_word
        {
            filter_bits(&piece).for_each(|bit| filter[bit / 8] |= 1 << (bit % 8));
        }
    }
    if std::env::var_os("STILLSO_UPDATE").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/search/known_tokens.bin"), &filter).unwrap();
    } else {
        assert!(filter == KNOWN, "known_tokens.bin is out of date: run this test with STILLSO_UPDATE=1");
    }
}

#[test]
fn never_below_the_tokenizer_alone_or_in_an_item() {
    let mut random = Random(1);
    let source = include_str!("../rank.rs");
    for &text in ENGLISH.iter().chain(OTHERS).chain(&source.split("\n\n").collect::<Vec<_>>()) {
        for text in [text.to_owned(), text.to_uppercase(), item(&mut random, text)] {
            assert!(estimate_tokens(&text) >= real(&text), "{} < {}: {text}", estimate_tokens(&text), real(&text));
        }
    }
}

#[test]
fn never_below_the_tokenizer_on_random_characters() {
    let mut random = Random(2);
    let ranges = [
        ('a', 'z'),
        ('A', 'Z'),
        ('0', 'z'),
        (' ', '~'),
        ('\0', '\u{24F}'),
        ('а', 'я'),
        ('一', '鿿'),
        ('가', '힣'),
        ('🌀', '🫶'),
    ];
    for (low, high) in ranges {
        for _ in 0..100 {
            let width = high as usize - low as usize + 1;
            let text: String =
                (0..200).filter_map(|_| char::from_u32(low as u32 + random.below(width) as u32)).collect();
            assert!(estimate_tokens(&text) >= real(&text), "{} < {}: {text}", estimate_tokens(&text), real(&text));
        }
    }
}

#[test]
fn wastes_under_a_quarter_on_english() {
    let mut random = Random(3);
    let bundle = ENGLISH.iter().map(|text| item(&mut random, text)).collect::<Vec<_>>().join("\n");
    for text in [bundle.as_str(), &ENGLISH.join(" ")] {
        assert!(real(text) * 4 > estimate_tokens(text) * 3, "{} for {}", estimate_tokens(text), real(text));
    }
}

#[test]
fn lines_add_up() {
    assert_eq!(estimate_tokens(""), 0);
    for a in ENGLISH.iter().chain(OTHERS) {
        for b in OTHERS {
            assert_eq!(estimate_tokens(&format!("{a}\n{b}")), estimate_tokens(a) + estimate_tokens(b) + 1);
        }
    }
}
