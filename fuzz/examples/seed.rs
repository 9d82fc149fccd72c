//! Fills `fuzz/corpus` with an input for each target from each conformance scenario.

use std::path::Path;
use std::{fs, io};

use stillso_engine::fuzzing;

fn main() -> io::Result<()> {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR"));
    for file in fs::read_dir(fuzz.join("../tests/scenarios"))? {
        let file = file?;
        for (number, scenario) in fs::read_to_string(file.path())?.split(r#"{"scenario""#).skip(1).enumerate() {
            // What a line expects comes last, and would only draw mutations away from the call.
            let call = |line: &str| match line.find(r#", "expect":"#).or(line.find(r#", "error":"#)) {
                Some(end) => format!("{}}}\n", &line[..end]),
                None => format!("{line}\n"),
            };
            let requests = scenario.lines().skip(1).map(call).collect::<String>().into_bytes();
            let host = fuzzing::requests(&requests);
            let (log, snapshot) = fuzzing::seeds(&host);
            for (target, input) in [("requests", requests), ("log", log), ("snapshot", snapshot)] {
                let folder = fuzz.join("corpus").join(target);
                fs::create_dir_all(&folder)?;
                fs::write(folder.join(format!("{}-{number}", file.file_name().display())), input)?;
            }
        }
    }
    Ok(())
}
