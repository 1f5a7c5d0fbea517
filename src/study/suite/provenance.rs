//! All that is known of how a suite was made, as text. It is only shown: nothing decides by it.

use crate::study::Named;
use crate::study::{
    GenerationFacts, Granularity, Project, Provenance, Suite, SuiteOrigin, provenance_key,
};

impl Suite {
    /// Replaces the suite's notes and its facts of generation with those in the provenance.
    pub fn describe(&mut self, mut provenance: Provenance) {
        self.generation = GenerationFacts::take_from(&mut provenance);
        self.notes = provenance;
    }

    /// What [`Self::describe`] was given.
    pub fn description(&self) -> Provenance {
        let mut provenance = self.notes.clone();
        self.generation.add_to(&mut provenance);
        provenance
    }
}

impl Project {
    /// The provenance of one of its suites. That of its own tests also says how the project was
    /// collected.
    pub fn provenance(&self, suite: &Suite) -> Provenance {
        let mut provenance = suite.description();
        let mut add = |key: &str, value: &str| provenance.insert(key.into(), value.into());
        if let Some(source) = suite.imported_from() {
            add(provenance_key::IMPORTED_FROM, source.name());
        }
        if let Some(techniques) = &suite.limited_to {
            let names: Vec<&str> = techniques.iter().map(|technique| technique.name()).collect();
            add(provenance_key::TECHNIQUES, &names.join(","));
        }
        if matches!(suite.origin, SuiteOrigin::Imported(_) | SuiteOrigin::Union) {
            let known = match suite.granularity {
                None => "none",
                Some(Granularity::Files) => "file",
                Some(Granularity::Methods | Granularity::ControlFlow) => "method",
            };
            add(provenance_key::GRANULARITY, known);
        }
        if !suite.origin.is_of_project() {
            return provenance;
        }
        if let Some(settings) = &self.settings {
            add(provenance_key::SETTINGS, &settings.to_string());
            if settings.covers_secrets {
                add(provenance_key::PRIVATE_SETTINGS, "yes");
            }
        }
        if let Some(digest) = &self.variants_digest {
            add(provenance_key::VARIANTS_DIGEST, digest);
        }
        if let Some(label) = &self.shard {
            add(provenance_key::SHARD, &label.shard.to_string());
            add(provenance_key::SHARD_END, &label.end);
            add(provenance_key::SHARD_WINDOW, &label.window);
        }
        provenance
    }
}
