//! The credentials here are made up, and are put together at run time so that no scanner finds one in the source.

use super::*;

/// `length` characters that look random.
fn noise(length: usize) -> String {
    "q7Rw2ZkP9mXv4TbN8cLd3HsJ6yGf5A".chars().cycle().take(length).collect()
}

/// Pairs of a template, where `§` marks the credential, and the credential.
fn credentials() -> Vec<(&'static str, String)> {
    let word = ["hunter", "2"].concat();
    let plain = ["sword", "fish"].concat();
    let mut cases = vec![
        ("id §", ["AK", "IA", &noise(16).to_uppercase()].concat()),
        ("(§)", ["ey", "J", &noise(20), ".", &noise(40), ".", &noise(43)].concat()),
        ("§", ["SG", ".", &noise(22), ".", &noise(43)].concat()),
        ("bot §", ["123456789", ":AA", &noise(33)].concat()),
        ("https://hooks.slack.com/services/§", ["T0123ABCD/B0123ABCD/", &noise(24)].concat()),
        (concat!("-----BEGIN RSA PRIVATE", " KEY-----§-----END RSA PRIVATE KEY-----"), format!("\n{}\n", noise(64))),
        (concat!("-----BEGIN PRIVATE", " KEY-----§\n\nIt was cut."), format!("\\n{}", noise(64))),
        ("postgres://app:§@db.internal/orders", plain.clone()),
        ("redis://:§@cache:6379", ["p@", "ss#1"].concat()),
        ("Authorization: Bearer §", noise(32)),
        ("Authorization: Basic §", noise(22) + "=="),
        ("My password is §.", word.clone()),
        ("Mein Passwort ist §", word.clone()),
        ("the password for the staging database is §, I think", ["Tr0ub", "4dor&3"].concat()),
        ("I changed my password to § yesterday", word.clone()),
        ("**Password:** §", word.clone()),
        ("The password to the safe is §", word.clone()),
        ("Set the wifi password to §", word.clone()),
        ("reset password: §", word.clone()),
        ("smtp_pass: '§'", plain.clone()),
        ("GRAFANA_PASS=§", plain.clone()),
        ("id §", ["AS", "IA", &noise(16).to_uppercase()].concat()),
        ("wifi password is now: §", ["correct-horse", "-battery-staple"].concat()),
        ("mysql --password § -h db", word.clone()),
        ("Server=db;Pwd=§;Database=x", word),
        ("DB_PASSWORD=§", plain.clone()),
        ("{\"password\": \"§\"}", plain),
        ("passphrase: '§'", ["correct horse", " battery staple"].concat()),
        ("the API key is §", "0123456789abcdef".repeat(2)),
        ("aws_secret_access_key = §", [noise(13), noise(7), noise(18)].join("/")),
        ("clientSecret: '§'", noise(24)),
        ("SERVICE_TOKEN=§ ./run", noise(900)),
    ];
    let prefixes = "sk- sk-proj- sk-ant-api03- ghp_ github_pat_ glpat- xoxb- sk_live_ AIza hf_ npm_ ya29.";
    cases.extend(prefixes.split(' ').map(|prefix| ("密钥§, é", prefix.to_owned() + &noise(36))));
    cases
}

#[test]
fn refuses_credentials_without_repeating_them() {
    for (template, credential) in credentials() {
        let error = check("text", &template.replace('§', &credential)).expect_err(template);
        assert_eq!((error.code, error.path.as_deref()), (Code::Secret, Some("text")));
        assert!(!error.to_string().contains(credential.trim()));
    }
}

#[test]
fn redacts_the_credential_and_nothing_else() {
    for (template, credential) in credentials() {
        let twice = [template, template].join("\n\n");
        let twice = if template.ends_with("cut.") { template } else { &twice };
        assert_eq!(redact(&twice.replace('§', &credential)), twice.replace('§', REDACTED));
    }
}

#[test]
fn leaves_ordinary_text_alone() {
    for text in [
        "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "request 123e4567-e89b-12d3-a456-426614174000 failed",
        "The idempotency key is 123e4567-e89b-12d3-a456-426614174000",
        "next_page_token=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
        "The password is required, and the password is case-sensitive.",
        "The password is stored in 1Password. Passwords are rotated every 90 days.",
        "The password is SHA256-hashed; the minimum for a password is 12-character strings",
        "The deadline for the new password is 2026-03-18",
        "I forgot my password! Reset your password: https://example.com/reset?step=2",
        "My secret is patience. The secret to good bread is time.",
        "Use a bearer token: Authorization: Bearer $TOKEN or Bearer <token>",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx or sk-your-api-key-goes-here",
        "api_key = os.environ[\"API_KEY\"]; password=config.password; password: str; password = input()",
        "DB_PASSWORD=${DB_PASSWORD} PASSWORD=changeme PWD=/srv/app2 password: ********",
        "postgres://user:password@localhost:5432/db postgres://postgres:postgres@db https://example.com:8080/a@b",
        "sk-learn-compatible-estimators, npm_config_update_notifier_interval, task-2024-01-15-0123456789abcdef",
        "A key file starts with -----BEGIN PRIVATE KEY----- and is never committed",
        "I sent the password to bob@example.com. Move the password to KeePassXC2, then give the password to Agent007",
        "I reset it and sent the password to +4915112345678. Forgot password: ann.lee2@example.org",
        "branch sk-1234-fix-login-timeout-2026-03, sk-1234-Fix-Login-Timeout-2026, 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",
        "ASIAPACIFIC2026SALES ASIAPACIFICSALESTEAM",
        r#"{"showPassword": "visible", "hide_password": "always", "boarding_pass": "LH1234", "SEASON_PASS": "premium"}"#,
        "ASIA is large, and the token is 0x6B175474E89094C44Da98b954EedeAC495271d0F",
        "",
    ] {
        assert_eq!(check("text", text), Ok(()), "{text}");
        assert!(matches!(redact(text), Cow::Borrowed(_)));
    }
}

#[test]
fn a_name_makes_a_value_a_credential() {
    for (name, value) in [("password", "swordfish".into()), ("Wi-Fi Password", noise(8)), ("API key", noise(20))] {
        assert_eq!(check_field("value", name, &value).unwrap_err().code, Code::Secret);
        assert_eq!(check_field("value", name, &redact_field(name, &value)), Ok(()));
        assert_eq!(check_field("value", "build", &value), Ok(()));
    }
    for (name, value) in [
        ("password", "kept in the vault"),
        ("password", "required"),
        ("password policy", "min12chars"),
        ("season_pass", "premium"),
        ("boarding_pass", "printed"),
        ("last changed password", "Tuesday"),
        ("last_changed_password", "January"),
    ] {
        assert_eq!(check_field("value", name, value), Ok(()));
    }
    assert!(check_field("value", "note", &["gh", "p_", &noise(36)].concat()).is_err());
}

#[test]
fn whatever_is_redacted_passes_the_check() {
    let mut pieces: Vec<String> =
        "password| is | for |=|:|\"|'|é|密|://|@| |\n|token|Bearer |.".split('|').map(Into::into).collect();
    pieces.extend([noise(9), noise(300), "é".repeat(200), ["sk", "-", &noise(30)].concat()]);
    let mut seed = 1_u64;
    for _ in 0..5000 {
        let mut pick = |_| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pieces[(seed >> 33) as usize % pieces.len()].as_str()
        };
        let text: String = (0..10).map(&mut pick).collect();
        assert_eq!(check("text", &redact(&text)), Ok(()), "{text}");
    }
}
