//! The screens that the digits lead to, and the views of each.

use crate::report::Topic;
use crate::report::pages::{
    clusters, compare, costs, coverage, dependencies, faults, flakiness, fragility, headline,
    history, hot_spots, paper, precision, releases, safety, soundness, surplus,
};
use crate::study::named_enum;

named_enum! {
    pub enum Section {
        Overview = "overview",
        Commits = "commits",
        Compare = "compare",
        Dependencies = "dependencies",
        Clusters = "clusters",
        Fragility = "fragility",
        Coverage = "coverage",
        Safety = "safety",
    }
}

pub struct View {
    pub label: &'static str,
    /// `None` is one commit.
    pub topic: Option<&'static Topic>,
}

const fn view(label: &'static str, topic: &'static Topic) -> View {
    View { label, topic: Some(topic) }
}

static OVERVIEW: &[View] = &[
    view("Ratios", &paper::RATIOS),
    view("Headline", &headline::HEADLINE),
    view("Empty", &paper::NO_SELECTION),
    view("Variants", &paper::VARIANTS),
    view("Unions", &paper::UNIONS),
    view("Projects", &paper::PROJECTS),
    view("Generated", &paper::GENERATED),
];
static COMMITS: &[View] = &[View { label: "Commit", topic: None }, view("List", &history::HISTORY)];
static COMPARE: &[View] = &[
    view("Suites", &compare::SUITES),
    view("Techniques", &compare::TECHNIQUES),
    view("Savings", &compare::SAVINGS),
    view("Only one", &compare::ONLY_ONE),
    view("Pairs", &compare::PAIRS),
    view("Correlation", &paper::CORRELATIONS),
    view("Exclusive", &paper::EXCLUSIVE),
    view("Precision", &precision::PRECISION),
    view("Adequate", &precision::ADEQUATE),
    view("Random", &precision::RANDOM),
    view("Hypotheses", &precision::HYPOTHESES),
    view("Costs", &costs::COSTS),
    view("Surplus", &surplus::SURPLUS),
];
static DEPENDENCIES: &[View] = &[
    view("Summary", &paper::DEPENDENCIES),
    view("Spread", &dependencies::DISTRIBUTION),
    view("Tests", &dependencies::BY_TEST),
    view("Files", &dependencies::FILES),
    view("Methods", &dependencies::METHODS),
    view("Hot files", &hot_spots::HOT_FILES),
    view("Hot methods", &hot_spots::HOT_METHODS),
];
static CLUSTERS: &[View] =
    &[view("Ratios", &paper::CLUSTER_RATIOS), view("Clusters", &clusters::CLUSTERS)];
static FRAGILITY: &[View] = &[
    view("Matrix", &fragility::FRAGILITY),
    view("Repaired", &fragility::REPAIRS),
    view("Behaviour", &fragility::BEHAVIOUR),
    view("Errors", &faults::ERRORS),
    view("Survival", &fragility::SURVIVAL),
    view("Generation", &releases::GENERATION),
    view("Flaky", &flakiness::FLAKINESS),
    view("Projects", &releases::OVERVIEW),
];
static COVERAGE: &[View] = &[
    view("Suites", &coverage::COVERAGE),
    view("Blind spots", &coverage::BLIND_SPOTS),
    view("Empty commits", &coverage::EMPTY_CASES),
    view("Projects", &paper::SUITE_COVERAGE),
    view("Variants", &paper::VARIANT_COVERAGE),
    view("Unions", &paper::UNION_COVERAGE),
    view("Arguments", &paper::ARGUMENTS),
];
static SAFETY: &[View] = &[
    view("Audit", &safety::SAFETY),
    view("Misses", &safety::MISSES),
    view("Commits", &safety::AUDIT),
    view("Data", &soundness::SOUNDNESS),
];

impl Section {
    pub fn views(self) -> &'static [View] {
        match self {
            Self::Overview => OVERVIEW,
            Self::Commits => COMMITS,
            Self::Compare => COMPARE,
            Self::Dependencies => DEPENDENCIES,
            Self::Clusters => CLUSTERS,
            Self::Fragility => FRAGILITY,
            Self::Coverage => COVERAGE,
            Self::Safety => SAFETY,
        }
    }

    pub(super) fn short_name(self) -> &'static str {
        match self {
            Self::Compare => "comp",
            Self::Dependencies => "deps",
            Self::Clusters => "clus",
            Self::Fragility => "frag",
            Self::Coverage => "cov",
            Self::Safety => "safe",
            _ => self.name(),
        }
    }

    pub fn has(self, topic: &Topic) -> bool {
        self.views().iter().any(|view| view.topic == Some(topic))
    }

    /// The screen and the index of the view that show a topic, if any do.
    pub(super) fn showing(topic: Option<&Topic>) -> Option<(Self, usize)> {
        let find = |section: &Self| {
            Some((*section, section.views().iter().position(|view| view.topic == topic)?))
        };
        Self::ALL.iter().find_map(find)
    }
}
