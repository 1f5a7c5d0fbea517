//! Hides what a build writes about itself: its time, and the commit that it builds.
//!
//! Such a stamp differs at every commit, and would select each test that reads the file, the
//! constant or the property that holds it. Only the id of this very commit counts as a stamp, and
//! only a time at which this very build ran. So other ids and dates stay as they are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fancy_regex::{Captures, Regex};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

const STAMP: &str = "<stamp>";
/// Git abbreviates no id to fewer digits.
const SHORTEST_ID: usize = 7;
/// Every time zone differs from UTC by a multiple of this many seconds, and by no more than 14 hours.
const ZONE_STEP: i64 = 15 * 60;
const FARTHEST_ZONE: i64 = 14 * 3600;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The ways to write a time. A properties file has a backslash before each colon.
static TIMES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let clock = r"(?<hour>\d\d)\\?[:.-]?(?<minute>\d\d)(?:\\?[:.-]?\d\d(?:[.,]\d+)?)?";
    let forms = [
        format!(r"(?<year>20\d\d)[-/.]?(?<month>\d\d)[-/.]?(?<day>\d\d)[T _.-]?{clock}"),
        format!(r"(?<day>\d\d)[-/.](?<month>\d\d)[-/.](?<year>20\d\d)(?: @)? {clock}"),
        format!(r"\w{{3}} (?<month>\w{{3}}) (?<day>\d\d) {clock} \S+ (?<year>20\d\d)"),
        format!(r"\w{{3}}, (?<day>\d\d?) (?<month>\w{{3}}) (?<year>20\d\d) {clock}"),
        r"\b(?<seconds>\d{10})(?:\d{3})?\b".into(),
    ];
    forms.iter().map(|form| Regex::new(form).expect("it is valid")).collect()
});

/// What one build may have stamped on its output. The default takes nothing for a stamp.
#[derive(Debug, Clone, Default)]
pub struct Stamps(Option<BuildFacts>);

#[derive(Debug, Clone)]
struct BuildFacts {
    /// The start of the commit's id.
    commit: String,
    /// When the build ran, in seconds since 1970.
    seconds: RangeInclusive<i64>,
}

impl Stamps {
    /// For a build of the commit that began then, and has just ended.
    pub fn of_build(commit: &str, began: Timestamp) -> Self {
        let commit = commit.chars().take(SHORTEST_ID).collect();
        Self(Some(BuildFacts { commit, seconds: began.as_second()..=Timestamp::now().as_second() }))
    }

    /// The text with a placeholder for each stamp.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        let Some(build) = &self.0 else { return text };
        if text.contains(&build.commit) {
            // `git describe` puts the number of commits since a tag before the id.
            let id =
                Regex::new(&format!(r"(?:-\d+-g)?{}[0-9a-f]*", build.commit)).expect("it is valid");
            text = id.replace_all(&text, STAMP).into_owned().into();
        }
        if text.bytes().filter(u8::is_ascii_digit).count() >= 10 {
            for form in TIMES.iter() {
                let replace = |found: &Captures<'_, str>| {
                    if build.ran_at(found) { STAMP.into() } else { found[0].to_owned() }
                };
                if let Ok(Cow::Owned(masked)) = form.try_replacen(&text, 0, replace) {
                    text = masked.into();
                }
            }
        }
        text
    }

    pub fn mask_bytes(&self, bytes: &mut Vec<u8>) {
        if let Ok(Cow::Owned(masked)) = std::str::from_utf8(bytes).map(|text| self.mask(text)) {
            *bytes = masked.into();
        }
    }

    /// Masks a generated file. If it is one of git's facts about the commit, all of those go.
    pub fn mask_file(&self, bytes: &mut Vec<u8>) {
        self.mask_bytes(bytes);
        let Ok(text) = std::str::from_utf8(bytes) else { return };
        let is_of_git = |line: &&str| is_fact_of_git(line.trim_start_matches([' ', '\t', '"']));
        if text.lines().filter(is_of_git).any(|line| line.contains(STAMP)) {
            *bytes =
                text.lines().filter(|line| !is_of_git(line)).collect::<Vec<_>>().join("\n").into();
        }
    }

    /// Does the same for a table of properties or variables.
    pub fn mask_table(&self, table: &mut BTreeMap<String, String>) {
        for value in table.values_mut() {
            *value = self.mask(value).into_owned();
        }
        if table.iter().any(|(key, value)| is_fact_of_git(key) && value.contains(STAMP)) {
            table.retain(|key, _| !is_fact_of_git(key));
        }
    }
}

/// The usual plugins write the commit's author, message, branch and the like under these keys.
fn is_fact_of_git(key: &str) -> bool {
    key.starts_with("git.") && !key.starts_with("git.build.version")
}

impl BuildFacts {
    /// Whether the build ran in the minute that was found, in any time zone.
    fn ran_at(&self, found: &Captures<'_, str>) -> bool {
        let field = |name: &str| Some(found.name(name)?.as_str());
        if let Some(seconds) = field("seconds") {
            return seconds.parse().is_ok_and(|seconds| self.seconds.contains(&seconds));
        }
        let minute = || {
            let month = field("month")?;
            let named =
                (1..).zip(MONTHS).find(|(_, name)| *name == month).map(|(number, _)| number);
            let [day, hour, minute] = ["day", "hour", "minute"].map(|it| field(it)?.parse().ok());
            let (year, month) = (field("year")?.parse().ok()?, named.or(month.parse().ok())?);
            let time = DateTime::new(year, month, day?, hour?, minute?, 0, 0).ok()?;
            Some(TimeZone::UTC.to_timestamp(time).ok()?.as_second())
        };
        let Some(minute) = minute() else { return false };
        let mut zones = (-FARTHEST_ZONE..=FARTHEST_ZONE).step_by(ZONE_STEP as usize);
        zones.any(|zone| {
            (self.seconds.start() - 59..=*self.seconds.end()).contains(&(minute - zone))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A build of the commit abc1234…, which ran from 02:48:20 to 02:48:30 UTC on 31 December 2026.
    fn stamps() -> Stamps {
        Stamps(Some(BuildFacts {
            commit: "abc1234".into(),
            seconds: 1_798_685_300..=1_798_685_310,
        }))
    }

    #[test]
    fn only_the_time_and_the_commit_of_this_build_are_masked() {
        for (text, expected) in [
            ("built=2026-12-31T02:48:22Z", "built=<stamp>Z"),
            (r"built=2026-12-31T08\:18\:22.120+05\:30", r"built=<stamp>+05\:30"),
            ("1.0-20261230-1848", "1.0-<stamp>"),
            ("31.12.2026 @ 03:48:22 CET", "<stamp> CET"),
            ("#Thu Dec 31 02:48:22 UTC 2026", "#<stamp>"),
            ("Thu, 31 Dec 2026 02:48:22 GMT", "<stamp> GMT"),
            ("1798685305123 1798685305", "<stamp> <stamp>"),
            ("v1.2-15-gabc1234 abc1234def", "v1.2<stamp> <stamp>"),
        ] {
            assert_eq!(stamps().mask(text), expected);
            assert_eq!(Stamps::default().mask(text), text);
        }
        for other in [
            "2026-12-31T02:55:00Z",
            "2025-12-31T02:48:22Z",
            "1798685200",
            "abc1235",
            "2026-99-99 99:99",
        ] {
            assert_eq!(stamps().mask(other), other);
        }
    }

    #[test]
    fn the_facts_of_git_go_only_where_they_are_about_this_commit() {
        let masked = |text: &str| {
            let mut bytes = text.into();
            stamps().mask_file(&mut bytes);
            String::from_utf8(bytes).unwrap()
        };
        let generated = "git.build.version=2\ngit.commit.id=abc1234\ngit.commit.user.name=Ann";
        assert_eq!(masked(generated), "git.build.version=2");
        assert_eq!(
            masked("git.branch=main\ngit.commit.id=0000000"),
            "git.branch=main\ngit.commit.id=0000000"
        );
    }
}
