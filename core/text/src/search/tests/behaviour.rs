//! What a user expects a search to find.

use super::{DAY_MS, NOW_MS, docs_of, found, index_of, note, notes, query, turn};
use crate::search::Document;

#[test]
fn a_word_finds_its_other_forms_and_spellings() {
    let pairs = [
        ("We were running late", "runs"),
        ("She bought a kayak", "buying"),
        ("Crème brûlée", "CREME BRULEE"),
        ("cafe\u{301}", "café"),
        ("Hauptstraße", "HAUPTSTRASSE"),
        ("Łódź, Tromsø", "lodz"),
        ("İstanbul", "istanbul"),
        ("ΟΔΌΣ", "οδος"),
        ("Ёлка в Москве", "елка"),
        ("ＡＢＣ１２３", "abc123"),
        ("Acme™ rockets", "acme"),
        ("Iris’s laptop", "iris"),
        ("l'hôpital", "hopital"),
        ("retry_limit=5", "retry limit"),
        ("كَتَبَ الولد", "كتب"),
        ("मुझे हिन्दी पसंद है", "हिन्दी"),
        ("我住在北京市", "北京"),
        ("我的猫很可爱", "猫"),
        ("我的猫很可爱", "那只猫叫什么"),
        ("使用Redis缓存", "redis"),
        ("ｺｰﾋｰが好きです", "コーヒー"),
        ("ねこがすき", "ね"),
        ("서울에서 살아요", "서울은"),
        ("ฉันชอบกินข้าวผัด", "ข้าว"),
        ("shipped 🎉", "🎉"),
    ];
    let index = notes(&["an unrelated note", "今天天气不错", "ไม่มีอะไร"]);
    for (text, words) in pairs {
        assert_eq!(found(&notes(&["an unrelated note", text]), words), [1], "{words} in {text}");
        assert_eq!(found(&index, words), [0; 0], "{words}");
    }
}

#[test]
fn short_words_numbers_and_signs_tell_records_apart() {
    let index =
        notes(&["use path C", "use path B", "use path A", "port 8080", "port 443", "C++ and C#", "the IT desk"]);
    for (words, first) in [("path B", 1), ("path A", 2), ("path a", 2), ("b", 1), ("443", 4), ("c++", 5), ("ask IT", 6)]
    {
        assert_eq!(found(&index, words)[0], first, "{words}");
    }
}

#[test]
fn a_word_finds_its_kin_in_any_language_but_below_itself() {
    let word_forms = [
        ("Москва", "Я живу в Москве"),
        ("книгами", "новая книга"),
        ("Rechnung", "offene Rechnungen"),
        ("pagamento", "due pagamenti"),
        ("delivery", "we deliver on Fridays"),
        ("paint", "a painter"),
    ];
    for (word, text) in word_forms {
        assert_eq!(found(&notes(&[text, &format!("{word} and a few more words"), "other"]), word), [1, 0], "{word}");
    }
    for (word, text) in [("plan", "a plant"), ("contract", "in contrast"), ("E40412", "E40413"), ("build", "build2")] {
        assert_eq!(found(&notes(&[text]), word), [0; 0], "{word}");
    }
}

#[test]
fn names_from_code_are_found_whole_and_by_their_words() {
    let index = notes(&[
        "limit each retry",
        "we raised `retry_limit` to five last night",
        "call getUserName() first",
        "host 10.0.1.0",
        "the host is 10.0.0.1.",
        "INC 7 had 2041 users",
        "see INC-2041 for the whole story",
        "failed with ERR_TLS_CERT (ECONNRESET)",
    ]);
    let firsts = [
        ("retry_limit", 1),
        ("retryLimit", 1),
        ("RETRY_LIMIT", 1),
        ("user name", 2),
        ("get_user_name", 2),
        ("getusername", 2),
        ("10.0.0.1", 4),
        ("inc-2041", 6),
        ("err_tls_cert", 7),
        ("econnreset", 7),
    ];
    for (words, first) in firsts {
        assert_eq!(found(&index, words)[0], first, "{words}");
    }
}

#[test]
fn stop_words_count_only_when_there_is_nothing_else() {
    let index = notes(&["to be or not to be", "what is the plan", "I won't go", "we won"]);
    assert_eq!(found(&index, "to be"), [0]);
    assert_eq!(found(&index, "What is the weather?"), [0; 0]);
    assert_eq!(found(&index, "What Is The Weather?"), [0; 0]);
    assert_eq!(found(&index, "who won"), [3]);
    assert_eq!(found(&index, " ?! "), [0; 0]);
}

#[test]
fn rarer_words_weigh_more_and_ties_go_to_the_newest() {
    let index = notes(&["red hen", "red fox", "blue owl", "red hen"]);
    assert_eq!(found(&index, "red owl"), [2, 3, 1, 0]);
}

#[test]
fn a_key_is_searched_like_text() {
    let index = index_of(&[note("other"), Document { key: "payments write_path B", ..note("") }]);
    assert_eq!(found(&index, "payment path"), [1]);
}

#[test]
fn an_answer_is_found_by_the_words_of_its_question() {
    let index = index_of(&[
        turn(0, "Ada", "Where was the wedding?"),
        turn(1, "Cy", "Another conversation altogether"),
        turn(0, "Bo", "In Galway"),
        turn(0, "Ada", "Lovely"),
        turn(0, "Bo", "Too far from the question"),
    ]);
    assert_eq!(found(&index, "wedding"), [0, 2, 3]);
}

#[test]
fn naming_a_speaker_prefers_their_turns_and_facts_about_them() {
    let index = index_of(&[
        turn(0, "Bo", "Ada, I play chess"),
        turn(0, "Ada", "Hello"),
        turn(1, "Ada", "I play the cello"),
        note("Ada plays in a quartet"),
        turn(2, "Bo", "Nothing to add"),
    ]);
    assert_eq!(found(&index, "What does Ada play?")[..3], [3, 2, 0]);
    let by_name = found(&index, "Ada");
    assert!(by_name.contains(&2) && by_name.contains(&3) && !by_name.contains(&4), "{by_name:?}");
}

#[test]
fn naming_a_period_prefers_what_was_said_then() {
    let days_ago = |days: i64, document| Document { stated_at_ms: NOW_MS - days * DAY_MS, ..document };
    let index = index_of(&[
        days_ago(60, note("we cooked soup")),
        days_ago(30, note("we cooked rice")),
        days_ago(1, note("a note")),
        days_ago(1, turn(0, "Ada", "a turn")),
    ]);
    assert_eq!(found(&index, "what did we cook in February?"), [1, 0]);
    assert_eq!(found(&index, "what happened yesterday?"), [3]);
}

#[test]
fn a_very_long_query_is_read_at_both_ends() {
    let filler: String = (0..200_000).map(|n| format!("é{n} ")).collect();
    assert_eq!(found(&notes(&["fox", "owl", "hen"]), &format!("fox {filler} hen")), [2, 0]);
}

#[test]
fn similar_finds_near_copies_and_not_shared_topics() {
    let filler: Vec<String> = (0..3000).map(|n| format!("the service number {n} is in use")).collect();
    let mut texts = vec!["The payments service writes through path B", "Payments were late because of a bank holiday"];
    texts.extend(filler.iter().map(String::as_str));
    let index = notes(&texts);
    assert_eq!(docs_of(index.similar(&query("the payments service writes through path C"), 3)), [0]);
    assert_eq!(index.similar(&query(texts[1]), 3)[0].score, 1.0);
    assert_eq!(index.similar(&query("payments"), 3), []);
    assert_eq!(index.similar(&query(""), 3), []);
}
