//! Joins the word lists of every language in `words/`, so that a new language is only a new folder.

use std::path::PathBuf;
use std::{env, fs, io};

const LISTS: [&str; 11] = [
    "contrasts",
    "cues",
    "irregular",
    "light-words",
    "people",
    "requests",
    "signs",
    "stop-words",
    "time-words",
    "topics",
    "values",
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=words");
    let mut languages = Vec::new();
    for entry in fs::read_dir("words")? {
        languages.push(entry?.path());
    }
    languages.sort();

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for list in LISTS {
        let mut joined = String::new();
        for file in languages.iter().map(|folder| folder.join(format!("{list}.txt"))).filter(|file| file.is_file()) {
            for line in fs::read_to_string(file)?.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
                joined.push_str(line);
                joined.push('\n');
            }
        }
        fs::write(out.join(list), joined)?;
    }
    Ok(())
}
