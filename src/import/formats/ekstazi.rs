//! Ekstazi's `.ekstazi` folder: a file for each test, with the URL and checksum of all that it used.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::import::input::{self, Snapshot};
use crate::import::names::urls::{Located, Root};
use crate::import::{
    ImportedProject, ImportedRevision, ImportedTest, Notes, Request, UsedDependencies,
};
use crate::study::Study;
use crate::text_file::{TextFile, quoted, read_text};

/// Decoding takes the square of the length. A path of 4,096 bytes has 9,865.
const MAX_DIGITS: usize = 20_000;

pub fn read(request: &Request, study: &Study, notes: &mut Notes) -> Result<ImportedProject> {
    let is_record = |path: &Path| input::has_extension(path, &["clz"]);
    let snapshots =
        input::snapshots(request, study, ".ekstazi folder with .clz files", &is_record, notes)?;
    ImportedProject::of_checksums(request, &snapshots, step)
}

fn step(snapshot: &Snapshot) -> Result<ImportedRevision> {
    let mut by_test: BTreeMap<String, Vec<(&Path, Vec<Located>)>> = BTreeMap::new();
    for path in &snapshot.files {
        let test = input::file_stem(path);
        by_test.entry(test).or_default().push((path, parse(&read_text(path)?)?));
    }
    let twice = by_test.values().filter(|records| records.len() > 1).count();
    ensure!(
        2 * twice <= by_test.len(),
        "{} holds several snapshots of the same tests; give the folder of each in turn",
        snapshot.folder.display()
    );

    let all = by_test
        .iter()
        .flat_map(|(test, it)| it.iter().flat_map(|it| &it.1).map(move |file| (&**test, file)));
    let (root, mut step) =
        (Root::of(all), ImportedRevision { lists_every_test: true, ..ImportedRevision::default() });
    for (test, records) in &by_test {
        for (path, files) in records {
            let mut uses = UsedDependencies::new();
            for file in files {
                root.add(&mut uses, test, file);
            }
            let name = match path.ancestors().nth(2) {
                Some(module) if records.len() > 1 => format!("{test}@{}", input::file_name(module)),
                _ => test.clone(),
            };
            step.tests.insert(name.into(), ImportedTest { run: None, uses: Some(uses) });
        }
    }
    Ok(step)
}

pub fn parse(text: &TextFile) -> Result<Vec<Located>> {
    let mut lines = text.lines();
    // Ekstazi takes an empty file for a test of which it knows nothing.
    let Some((first, magic)) = lines.next() else { return Ok(Vec::new()) };
    let (has_folders, is_encoded) = match magic {
        "# 1" => (false, false),
        "# 2" => (true, true),
        "# 4" => (true, false),
        _ => {
            return Err(text.error(
                first,
                format!("{} is none of Ekstazi's \"# 1\", \"# 2\" and \"# 4\"", quoted(magic)),
            ));
        }
    };
    let (mut folder, mut all) = (String::new(), Vec::new());
    for (number, line) in lines {
        let plain = |written: &str| {
            if !is_encoded {
                return Ok(written.to_owned());
            }
            decode(written).ok_or_else(|| {
                let problem = format!(
                    "is no decimal number of up to {MAX_DIGITS} digits that stands for a text"
                );
                text.error(number, format!("{} {problem}", quoted(written)))
            })
        };
        let malformed =
            || text.error(number, format!("{} is not a URL, \" _ \" and a checksum", quoted(line)));
        match line.rsplit_once(" _ ") {
            Some((name, checksum)) => all.push(
                Located::parse(&format!("{folder}{}", plain(name)?), checksum.trim())
                    .ok_or_else(malformed)?,
            ),
            None if has_folders => {
                folder = plain(line)?;
                Located::parse(&format!("{folder}/any"), "0").ok_or_else(malformed)?;
            }
            None => return Err(malformed()),
        }
    }
    Ok(all)
}

/// The text whose bytes, read as one big-endian number, have these digits.
fn decode(digits: &str) -> Option<String> {
    let mut bytes: Vec<u8> = Vec::new();
    for digit in Some(digits).filter(|it| it.len() <= MAX_DIGITS)?.chars() {
        let mut carry = digit.to_digit(10)?;
        for byte in &mut bytes {
            carry += 10 * u32::from(*byte);
            (*byte, carry) = (carry as u8, carry >> 8);
        }
        if carry > 0 {
            bytes.push(carry as u8);
        }
    }
    bytes.reverse();
    String::from_utf8(bytes).ok()
}
