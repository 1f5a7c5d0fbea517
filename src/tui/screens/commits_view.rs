//! Lays out and draws the Commits screen.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Commits;
use crate::measure::Amount;
use crate::report::{self, ChangeRow, Headline, Prose, Tone};
use crate::select::Technique;
use crate::study::FileStatus;
use crate::text::{self, percent};
use crate::tui::canvas::{Canvas, Pane, Target, padded, row_of};
use crate::tui::choice::Choice;
use crate::tui::widgets::{List, Timeline, bar, draw_prose};

const SHARE_WIDTH: usize = 5;
const MIN_BAR_WIDTH: usize = 6;
const TIME_WIDTH: usize = 8;
const MAX_SUITE_WIDTH: usize = 8;
const MIN_HEADLINE_NAME_WIDTH: usize = 12;
const MAX_PROJECT_WIDTH: usize = 20;
/// A change's name comes first, if room is short; then what happened to it; then its test time.
const MIN_SUBJECT_WIDTH: usize = 24;

pub fn draw(
    screen: &mut Commits<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    choice: &Choice<'_>,
    is_small: bool,
) {
    let [top, rest] = area.layout(&Layout::vertical([Length(1), Fill(1)]));
    commit_line(screen, canvas, padded(top));
    match screen.focus {
        Pane::Tests if is_small => return tests(screen, canvas, rest, choice),
        Pane::Changes if is_small => return changes(screen, canvas, rest, choice),
        _ if is_small || screen.is_zoomed => return why(screen, canvas, rest),
        _ => {}
    }

    let timeline = Timeline::near(choice);
    let suites = choice.listed_suites().len().min(usize::from(rest.height) / 7) as u16;
    let heights = [
        Length(timeline.height((rest.height / 5).max(suites + 1))),
        Length(1),
        Length((rest.height / 4).max(suites + 3)),
        Fill(1),
    ];
    let [history, headline, upper, lower] = rest.layout(&Layout::vertical(heights));
    timeline.draw(canvas, padded(history));
    headline_of(&screen.headline, canvas, padded(headline));

    let [left, right] =
        upper.layout(&Layout::horizontal([Length((area.width * 2 / 5).clamp(34, 72)), Fill(1)]));
    selected(canvas, left, choice);
    changes(screen, canvas, right, choice);
    let [left, right] =
        lower.layout(&Layout::horizontal([Length((area.width * 3 / 10).clamp(29, 60)), Fill(1)]));
    tests(screen, canvas, left, choice);
    why(screen, canvas, right);
}

/// A name that is too long first loses its parameters, and then its middle.
fn headline_of(
    Headline { before, subject, after }: &Headline,
    canvas: &mut Canvas<'_>,
    area: Rect,
) {
    let room = usize::from(area.width).saturating_sub(before.width() + after.width());
    let room = room.max(MIN_HEADLINE_NAME_WIDTH);
    let without_parameters = subject.split('(').next().unwrap_or(subject);
    let subject = if subject.width() <= room { subject } else { without_parameters };
    let line = vec![
        canvas.span(Tone::Plain, before),
        canvas.name(Tone::Strong, subject, room.min(subject.width())),
        canvas.span(Tone::Plain, after),
    ];
    canvas.line(area, line);
}

fn commit_line(screen: &Commits<'_>, canvas: &mut Canvas<'_>, area: Rect) {
    let (report, revision) = (&screen.report, screen.report.revision());
    let project = text::cut_end(&report.project.name, MAX_PROJECT_WIDTH);
    let place = format!("{project} {}/{}  ", report.position + 1, report.project.revisions.len());
    let known: Vec<String> =
        [revision.short_id().into()].into_iter().chain(report::date(revision)).collect();
    let mut line = Line::from(vec![
        canvas.span(Tone::Strong, place),
        canvas.span(Tone::Quiet, known.join("  ") + "  "),
    ]);
    let room = usize::from(area.width).saturating_sub(line.width());
    line.push_span(match &revision.subject {
        Some(subject) => canvas.cut(Tone::Strong, subject, room),
        None => canvas.cut(Tone::Quiet, "--repo CLONE shows subjects and diffs", room),
    });
    canvas.line(area, line);
}

fn initial(technique: Technique) -> String {
    text::printable(technique.name()).chars().take(1).flat_map(char::to_uppercase).collect()
}

/// Over figures of that `width`: its name if all names fit in `room`, and else its initial.
fn heading(all: &[Technique], technique: Technique, room: usize, width: usize) -> String {
    let full = |technique: &Technique| format!("{:>width$}", format!(" {}", technique.name()));
    match all.iter().map(|it| full(it).width()).sum::<usize>() <= room {
        true => full(&technique),
        false => format!("{:>width$}", initial(technique)),
    }
}

/// A row for each suite, a column for each technique.
fn selected(canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
    let inside = canvas.boxed(area, "Selected", false);
    let (area, suites) = (padded(inside), choice.listed_suites());
    let techniques = choice.listed_techniques();
    let counts = |suite: usize, technique| choice.series_of(suite).at(choice.position(), technique);
    let names = suites.iter().map(|suite| choice.suite_name(*suite).width());
    let names = names.max().unwrap_or(0).min(MAX_SUITE_WIDTH);
    let most = |suite: &usize| {
        choice.series_of(*suite).available.iter().flatten().map(|it| it.tests).max()
    };
    let digits = suites.iter().filter_map(most).max().unwrap_or(0).to_string().len().max(3) + 1;
    let column = usize::from(area.width).saturating_sub(names + digits) / techniques.len();
    let shares = if column >= digits + SHARE_WIDTH + MIN_BAR_WIDTH + 2 { SHARE_WIDTH } else { 0 };
    let bars =
        Some(column.saturating_sub(digits + shares + 2)).filter(|bars| *bars > 2).unwrap_or(0);
    let heading = |technique| {
        heading(
            techniques,
            technique,
            usize::from(area.width).saturating_sub(names + digits),
            digits,
        )
    };
    let width = |technique| if bars > 0 { digits } else { heading(technique).width() };

    let mut headings = vec![canvas.span(Tone::Quiet, format!("{:names$}{:>digits$}", "", "all"))];
    headings.extend(techniques.iter().map(|&technique| {
        let tone = if technique == choice.technique() { Tone::Selected } else { Tone::Quiet };
        match bars {
            0 => canvas.span(tone, heading(technique)),
            _ => canvas.name(tone, &format!("  {}", technique.name()), column - 1),
        }
    }));
    canvas.line(area, headings);

    let current = suites.iter().position(|suite| *suite == choice.focus.suite).unwrap_or(0);
    let first = (current + 2).saturating_sub(area.height.into());
    for (row, &index) in (1..area.height).zip(suites.iter().skip(first)) {
        let suite = choice.suite_name(index);
        let figure = |amount: Option<Amount>, digits: usize| {
            let tests = amount.map_or("-".into(), |amount| amount.tests.to_string());
            Span::from(format!("{tests:>digits$}"))
        };
        let tone = if index == choice.focus.suite { Tone::Selected } else { Tone::Plain };
        let mut line = vec![
            canvas.name(tone, suite, names),
            figure(choice.series_of(index).available[choice.position()], digits),
        ];
        for &technique in techniques {
            let share = counts(index, technique).and_then(|counts| counts.ratio_pct());
            if bars > 0 {
                line.push(" ".into());
                line.extend(bar(share, bars, canvas.theme.of(suite).accent(), false));
            }
            line.push(figure(
                counts(index, technique).map(|counts| counts.selected),
                width(technique),
            ));
            line.extend(
                (shares > 0)
                    .then(|| canvas.span(Tone::Quiet, format!("{:>shares$}", percent(share, 0)))),
            );
        }
        canvas.line(row_of(area, row), line);
        canvas.target(row_of(area, row), Target::Row(Pane::Suites, index));
    }
    let times = counts(choice.focus.suite, choice.technique())
        .and_then(|counts| counts.selected.time_ms.zip(counts.available.time_ms));
    if let Some((selected, all)) = times {
        canvas.caption(
            inside,
            &format!("test time {} of {}", text::duration(selected), text::duration(all)),
        );
    }
}

fn changes(screen: &mut Commits<'_>, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
    let inside = canvas.pane(area, Pane::Changes, "Changed", screen.focus);
    let rows: Vec<&ChangeRow> =
        screen.changes.shown.iter().map(|at| &screen.report.rows[*at]).collect();
    if screen.report.rows.is_empty() {
        let words = match choice.suite().imported_from() {
            None => "No file changed.",
            Some(_) if choice.suite().derived().is_empty() => "Not recorded.",
            Some(_) => "Nothing in the tests' records.",
        };
        return canvas.line(padded(inside), canvas.span(Tone::Quiet, words));
    }
    let techniques = &choice.suite().derived()[..];
    let most = rows.iter().filter_map(|row| Some(row.impact?.of(Technique::FILE).tests)).max();
    let digits = most.unwrap_or(0).to_string().len().max(2) + 1;
    let spare = usize::from(inside.width).saturating_sub(List::MARGINS + 2 + MIN_SUBJECT_WIDTH);
    let heading = |technique: &Technique| heading(techniques, *technique, spare, digits);
    let column = |technique: Technique| heading(&technique).width();
    let counts: usize = techniques.iter().copied().map(column).sum();
    let room = usize::from(inside.width).saturating_sub(List::MARGINS + 2 + counts);
    let widest = |part: fn(&ChangeRow) -> &String| {
        rows.iter().map(|row| part(row).width()).max().unwrap_or(0)
    };
    let subjects = widest(|row| &row.subject).max(MIN_SUBJECT_WIDTH);
    let whats = Some(widest(|row| &row.what) + 2)
        .filter(|whats| MIN_SUBJECT_WIDTH + whats <= room)
        .unwrap_or(0);
    let times = if subjects + whats + TIME_WIDTH <= room { TIME_WIDTH } else { 0 };
    let subjects = subjects.min(room - whats - times);

    let headings: String = techniques.iter().map(heading).collect();
    let time = if times > 0 { "time" } else { "" };
    canvas.column_headings(inside, format!("{headings}{time:>times$}").trim_start());

    screen.changes.list.draw(
        canvas,
        inside,
        (Pane::Changes, screen.focus),
        rows.len(),
        |canvas, index| {
            let row = rows[index];
            let status = match row.status {
                FileStatus::Added => Tone::Added,
                FileStatus::Modified => Tone::Quiet,
                FileStatus::Deleted => Tone::Removed,
            };
            let mut line = vec![canvas.span(status, format!("{} ", row.status.letter()))];
            let Some(impact) = row.impact else {
                // With no figures to show, what happened has their room.
                let own = if whats > 0 {
                    subjects
                } else {
                    row.subject.width().min((room + counts).saturating_sub(row.what.width() + 2))
                };
                line.extend([
                    canvas.name(Tone::Plain, &row.subject, own),
                    canvas.span(Tone::Quiet, format!("  {}", row.what)),
                ]);
                return line.into();
            };
            line.push(canvas.name(Tone::Plain, &row.subject, subjects));
            let what = if whats > 0 { format!("  {}", row.what) } else { String::new() };
            line.push(canvas.name(Tone::Quiet, &what, room - subjects - times));
            for &technique in techniques {
                let tests = impact.of(technique).tests;
                let tone = if tests > 0 && technique == choice.technique() {
                    Tone::Selected
                } else {
                    Tone::Plain
                };
                line.push(canvas.span(tone, format!("{tests:>0$}", column(technique))));
            }
            let time = screen
                .report
                .amount(row, choice.technique())
                .and_then(|it| it.time_ms)
                .map_or("-".into(), text::duration);
            line.extend((times > 0).then(|| canvas.span(Tone::Quiet, format!("{time:>times$}"))));
            line.into()
        },
    );
    canvas.caption(inside, &screen.changes.status());
}

fn tests(screen: &mut Commits<'_>, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
    let (report, listed) = (&screen.report, &screen.tests.shown);
    let title = match screen.change().filter(|_| screen.is_by_change) {
        Some(change) => format!("Tests of {}", change.subject),
        None => format!("Tests, {}, {}", choice.suite().name, choice.technique().name()),
    };
    let inside = canvas.pane(area, Pane::Tests, &title, screen.focus);
    if report.selection.is_none() {
        let mut unknown = Prose::default();
        unknown.say(Tone::Quiet, "Unknown at this commit.");
        return draw_prose(canvas, padded(inside), &unknown);
    }
    let techniques = choice.listed_techniques();
    let names = usize::from(inside.width).saturating_sub(List::MARGINS + 2 * techniques.len());
    screen.tests.list.draw(
        canvas,
        inside,
        (Pane::Tests, screen.focus),
        listed.len(),
        |canvas, index| {
            let verdict = &report.verdicts()[listed[index]];
            let run = report.suite.latest_run(report.position, &verdict.test);
            let fails = run.is_some_and(|run| run.outcome.is_failure());
            let tone =
                if verdict.is_selected(choice.technique()) || !report.knows(choice.technique()) {
                    Tone::Plain
                } else {
                    Tone::Quiet
                };
            let name = report::short_name(&verdict.test);
            let mut line = match fails {
                true => vec![
                    canvas.name(tone, &name, names.saturating_sub(2)),
                    canvas.span(Tone::Problem, " ×"),
                ],
                false => vec![canvas.name(tone, &name, names)],
            };
            line.extend(techniques.iter().map(|&technique| match verdict.is_selected(technique) {
                true => canvas.span(Tone::Selected, format!(" {}", initial(technique))),
                false => {
                    canvas.span(Tone::Quiet, if report.knows(technique) { " ·" } else { " -" })
                }
            }));
            line.into()
        },
    );
    canvas.caption(inside, &screen.tests.status());
}

fn why(screen: &mut Commits<'_>, canvas: &mut Canvas<'_>, area: Rect) {
    let inside = canvas.pane(area, Pane::Why, &screen.why_title, screen.focus);
    screen.why.draw(canvas, inside);
}
