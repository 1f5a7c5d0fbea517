//! The findings of the three papers, each with a verdict on whether this study repeats it.
//!
//! A finding is a few conditions on a few figures. The figures are measured on the paper's terms,
//! over the projects that both the paper and the study have. `docs/tables.md` states each condition.

mod across;
mod dini;
mod frankl;
mod paydar;
#[cfg(test)]
mod tests;

use across::{ProjectFigures, Support};

use crate::report::prose::Tone;
use crate::report::published;
use crate::report::query::{Link, Query};
use crate::text;

/// A claim is one finding of a paper, with what this study says about it.
#[derive(Debug, Clone)]
pub struct Claim {
    /// A name that stays the same from release to release, such as "dini-methods".
    pub id: &'static str,
    pub verdict: Verdict,
    /// What the paper found, as a sentence without figures.
    pub finding: String,
    /// The measured figures beside the published ones, or why there are none, as a sentence.
    pub figures: String,
    /// The finding, the verdict and the figures in a text that can stand alone.
    pub sentence: String,
    /// The paper's projects that the verdict rests on, by their names in the study.
    pub projects: Vec<String>,
    pub evidence: Link,
    /// How widely it holds on the paper's terms, if it is judged project by project too.
    pub support: Option<Support>,
    /// The same by the pooled ratio, if it is about the share selected.
    pub pooled: Option<Support>,
}

impl Claim {
    /// Whether it is judged one by one on projects that are not in its averages.
    pub fn is_tested_on_more_projects(&self) -> bool {
        self.support.as_ref().is_some_and(|support| support.projects > self.projects.len())
    }

    /// The sentences that say how widely it holds. Each begins with a space.
    pub fn describe_support(&self) -> String {
        let mut text = String::new();
        if let Some(support) = self.support.as_ref().filter(|it| it.projects > 1) {
            text += &format!(" It holds in {}.", support.describe());
        }
        if let Some(pooled) = &self.pooled {
            text += &format!(" By the pooled ratio: {}", pooled.verdict.label().to_lowercase());
            if pooled.projects > 1 {
                text += &format!(", holding in {}", pooled.describe());
            }
            text.push('.');
        }
        text
    }
}

/// A verdict says whether the study repeats a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Every condition of the finding holds.
    Repeated,
    /// Some conditions hold, and some do not.
    Partly,
    /// No condition holds.
    NotRepeated,
    /// The study lacks the figures, or the projects on which the paper shows the finding.
    NotMeasured,
}

impl Verdict {
    fn of(conditions: &[bool]) -> Self {
        match (conditions.contains(&true), conditions.contains(&false)) {
            (true, false) => Self::Repeated,
            (true, true) => Self::Partly,
            (false, _) => Self::NotRepeated,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Repeated => "Repeated",
            Self::Partly => "Partly",
            Self::NotRepeated => "Not repeated",
            Self::NotMeasured => "Not measured",
        }
    }

    /// The verdict as it follows a sentence with the finding.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Repeated => "That holds here too.",
            Self::Partly => "That holds here only in part.",
            Self::NotRepeated => "That does not hold here.",
            Self::NotMeasured => "That is not measured here.",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Repeated => Tone::Added,
            Self::Partly => Tone::Strong,
            Self::NotRepeated => Tone::Problem,
            Self::NotMeasured => Tone::Quiet,
        }
    }
}

/// A claim spec declares a finding, and how to check it.
struct ClaimSpec {
    id: &'static str,
    /// The finding, as a clause that can follow "The paper finds that".
    finding: &'static str,
    /// What a study must have for the check, as it follows "It needs".
    needs: &'static str,
    observe: fn(&Query<'_>) -> Option<Observation>,
    /// Whether each condition of the finding holds for the figures of an observation.
    conditions: fn(&[f64]) -> Vec<bool>,
    evidence: fn(&Query<'_>) -> Link,
}

/// An observation holds the figures by which a finding is judged.
#[derive(Default)]
struct Observation {
    projects: Vec<String>,
    /// Whether the paper studied those projects too.
    is_of_papers_projects: bool,
    measured: Vec<f64>,
    /// The paper's values of the same figures for the same projects, if it gives them.
    published: Option<Vec<f64>>,
    /// The figures in words, as they follow a colon.
    description: String,
    /// The same figures project by project, on the paper's terms and by the pooled ratio.
    by_project: Option<ProjectFigures>,
    pooled: Option<ProjectFigures>,
}

/// Each paper's credit, with its findings.
static PAPERS: [(&str, &[ClaimSpec]); 3] = [
    (published::CREDIT, dini::CLAIMS),
    (published::releases::CREDIT, paydar::CLAIMS),
    (published::precision::CREDIT, frankl::CLAIMS),
];

fn specs() -> impl Iterator<Item = (&'static str, &'static ClaimSpec)> {
    PAPERS.iter().flat_map(|&(credit, specs)| specs.iter().map(move |spec| (credit, spec)))
}

/// Checks the findings of the paper with that credit.
pub fn claims_of(query: &Query<'_>, credit: &str) -> Vec<Claim> {
    let own = specs().filter(|(paper, _)| *paper == credit);
    own.map(|(_, spec)| spec.check(query)).collect()
}

/// Checks only the finding with that id, if there is one.
pub fn claim(query: &Query<'_>, id: &str) -> Option<Claim> {
    specs().find(|(_, spec)| spec.id == id).map(|(_, spec)| spec.check(query))
}

impl ClaimSpec {
    fn check(&self, query: &Query<'_>) -> Claim {
        let mut observation = (self.observe)(query);
        let taken = observation.as_mut().map(|it| [it.by_project.take(), it.pooled.take()]);
        let (verdict, figures, projects) = self.judge(observation);
        let taken = taken.filter(|_| verdict != Verdict::NotMeasured).unwrap_or_default();
        let [support, pooled] = taken.map(|figures| Some(figures?.support(self.conditions)));
        let outcome = verdict.sentence();
        Claim {
            id: self.id,
            verdict,
            finding: format!("{}.", text::capitalised(self.finding)),
            sentence: format!("The paper finds that {}. {outcome} {figures}", self.finding),
            figures,
            projects,
            evidence: (self.evidence)(query),
            support,
            pooled,
        }
    }

    /// Gives the verdict, the sentence with its figures, and the projects that it rests on.
    ///
    /// A paper's finding is about an average, and need not hold in each of its projects. Projects
    /// whose published figures do not show it can neither repeat nor refute it.
    fn judge(&self, observation: Option<Observation>) -> (Verdict, String, Vec<String>) {
        let not_measured = |figures: String| (Verdict::NotMeasured, figures, Vec::new());
        let Some(Observation {
            projects,
            is_of_papers_projects,
            measured,
            published,
            description,
            ..
        }) = observation
        else {
            return not_measured(format!("It needs {}.", self.needs));
        };
        let extent = match &projects[..] {
            [only] => only.clone(),
            _ => text::count(projects.len(), "project"),
        };
        if !is_of_papers_projects {
            return not_measured(format!("On {extent}, which the paper lacks: {description}."));
        }
        if published.is_some_and(|published| (self.conditions)(&published).contains(&false)) {
            return not_measured(format!(
                "The paper's own figures for {extent} do not show it: {description}."
            ));
        }
        let verdict = Verdict::of(&(self.conditions)(&measured));
        (verdict, format!("On {extent}: {description}."), projects)
    }
}

/// Writes measured figures, each with its published one in brackets. The first bracket says so.
fn beside(measured: &[f64], published: Option<&[f64]>, show: fn(f64) -> String) -> Vec<String> {
    let mut texts = Vec::new();
    for (index, &value) in measured.iter().enumerate() {
        let source = if index == 0 { "paper " } else { "" };
        texts.push(match published {
            Some(published) => format!("{} ({source}{})", show(value), show(published[index])),
            None => show(value),
        });
    }
    texts
}

fn whole_percent(value: f64) -> String {
    text::percent(Some(value), 0)
}
