//! What is written in any of a format's forms is read back, and no damage makes a parser panic.

use proptest::prelude::*;

use super::*;
use crate::csv_table::{CsvTable, Header};
use crate::import::formats::coverage::Lines;
use crate::import::names::urls::Located;
use crate::study::toy;
use crate::text_file::TextFile;

fn table(file: TextFile, columns: &[&str]) -> Result<CsvTable> {
    let header = Header::find(&file, columns, 2).ok_or_else(|| file.error(1, "no header"))?;
    CsvTable::new(file, header, columns)
}

/// The bytes as one big-endian number.
fn decimal(text: &str) -> String {
    let mut digits: Vec<u32> = Vec::new();
    for byte in text.bytes() {
        let mut carry = u32::from(byte);
        for digit in &mut digits {
            carry += 256 * *digit;
            (*digit, carry) = (carry % 10, carry / 10);
        }
        while carry > 0 {
            digits.push(carry % 10);
            carry /= 10;
        }
    }
    digits.iter().rev().map(u32::to_string).collect()
}

fn files() -> impl Strategy<Value = Vec<(String, String, i64)>> {
    prop::collection::vec(
        ("(file:/|jar:file:/l[.]jar!/)[a-c]{1,2}", "/[A-Zé$_]{1,6}[.]class", -1..4_000_000_000i64),
        1..8,
    )
}

const SOUND: [&str; 5] = [
    "# 2\n1717 _ 5\n",
    "INDEXED\n2\nA\nB\nfile:/a.class 1 0,1\n",
    "TN:t\nSF:a.c\nFNA:0,1,f\nFNDA:1,é\nDA:1,1\nend_of_record\n",
    "<testsuite name=\"pytest\"><testcase classname=\"a.B$é\" name=\"&amp;\" time=\"1,000.5\"><failure/></testcase></testsuite>",
    "é\ncommit;test;duration_ms\n\"a\";b;1,5\n",
];

proptest! {
    #![proptest_config(toy::seeded(300))]

    #[test]
    fn ekstazis_encodings_and_those_of_starts_agree(files in files(), end in "\r?\n") {
        let lines = |line: &dyn Fn(&str, &str, i64) -> String| -> String {
            files.iter().map(|(folder, name, checksum)| line(folder, name, *checksum).replace('\n', &end)).collect()
        };
        let expected: Vec<Located> = files.iter().map(|it| Located::parse(&format!("{}{}", it.0, it.1), &it.2.to_string()).unwrap()).collect();
        for record in [
            format!("# 1{end}{}", lines(&|folder, name, sum| format!("{folder}{name} _ {sum}\n"))),
            format!("# 4{end}{}", lines(&|folder, name, sum| format!("{folder}\n{name} _ {sum}\n"))),
            format!("# 2 {end}{}", lines(&|folder, name, sum| format!("{}\n{} _ {sum}\n", decimal(folder), decimal(name)))),
        ] {
            prop_assert_eq!(&ekstazi::parse(&text(&record)).unwrap(), &expected);
        }
        for (head, tests) in [("", "A,B"), ("INDEXED\n2\nB\nA\n", "1,0")] {
            let record = text(&format!("{head}{}", lines(&|folder, name, sum| format!("{folder}{name} {sum} {tests}\n"))));
            prop_assert!(starts::parse(&record).unwrap().into_iter().eq(expected.iter().map(|it| (Some(it.clone()), vec!["A", "B"]))));
        }
    }

    #[test]
    fn lcov_keeps_each_line_that_a_test_ran(hits in prop::collection::btree_map(("[a-c]", 1..20u32), 0..3u64, 1..20)) {
        let tracefile: String = hits.iter().map(|((test, line), count)| format!("TN:{test}\nSF:f\nDA:{line},{count}\nend_of_record\n")).collect();
        let mut lines = Lines::new();
        lcov::parse(&text(&tracefile), &mut lines).unwrap();
        for ((test, line), count) in hits {
            prop_assert_eq!(lines["f"].lines[&line].contains(&*test), count > 0);
        }
    }

    #[test]
    fn a_case_keeps_its_name_and_its_time(name in "[a-z<&\"é]{1,8}", ms in 0..4_000_000u32) {
        let whole = if ms < 1_000_000 { (ms / 1000).to_string() } else { format!("{},{:03}", ms / 1_000_000, ms / 1000 % 1000) };
        let xml = format!("<testsuite name=\"S\"><testcase name=\"{}\" time=\"{whole}.{:03}\"/></testsuite>", quick_xml::escape::escape(&name), ms % 1000);
        let case = junit::xml::parse(&text(&xml)).unwrap().suites.remove(0).cases.remove(0);
        prop_assert_eq!((case.name, case.time.map(|it| it.milliseconds(junit::time::DecimalMark::Point).round())), (name, Some(ms.into())));
    }

    #[test]
    fn a_cell_comes_back_under_any_delimiter(cells in prop::collection::vec("[a-z][a-z,;|\t\"é]{0,5}[a-z]", 2), delimiter in "[,;\t|]") {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter.as_bytes()[0]).from_writer(Vec::new());
        writer.write_record(["Test", "commit"]).and(writer.write_record(&cells)).unwrap();
        let sheet = table(text(&String::from_utf8(writer.into_inner().unwrap()).unwrap()), &["test", "commit"]).unwrap();
        let row = sheet.rows().next().unwrap().unwrap();
        prop_assert_eq!([row.get("test"), row.get("commit")], [Some(&*cells[0]), Some(&*cells[1])]);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_line(nth in 0..SOUND.len(), edits in prop::collection::vec((any::<usize>(), "[-0-9<>/\":;,_ é\n]{0,3}"), 1..4)) {
        let mut parts: Vec<String> = SOUND[nth].chars().map(String::from).collect();
        for (at, new) in edits {
            parts[at % SOUND[nth].chars().count()] = new;
        }
        let damaged = text(&parts.concat());
        let result = match nth {
            0 => ekstazi::parse(&damaged).map(drop),
            1 => starts::parse(&damaged).map(drop),
            2 => lcov::parse(&damaged, &mut Lines::new()),
            3 => junit::xml::parse(&damaged).map(drop),
            _ => table(damaged, &["commit", "test", "duration_ms"]).and_then(|it| it.rows().try_for_each(|row| row?.number("duration_ms").map(drop))),
        };
        prop_assert!(result.err().is_none_or(|error| error.to_string().starts_with("file, line ")));
    }
}
