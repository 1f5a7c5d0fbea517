//! What typing does, in the footer's prompt and in the finder.

use super::App;
use crate::report::{ProjectIndex, parse_commit_range};
use crate::study::Position;
use crate::text;
use crate::tui::effect::Effect;
use crate::tui::input::action::Action;
use crate::tui::navigation::ViewRequest;
use crate::tui::popups::{Popup, Prompt, PromptPurpose};

impl App<'_> {
    /// Returns the prompt that takes what is typed, if there is one.
    pub fn active_prompt(&mut self) -> Option<&mut Prompt> {
        match &mut self.popup {
            Some(Popup::Finder(finder)) => Some(&mut finder.prompt),
            _ => self.prompt.as_mut(),
        }
    }

    /// Searches or filters by what has been typed so far, if the prompt is for that.
    pub(super) fn use_typed_text(&mut self) {
        if let Some(Popup::Finder(finder)) = &mut self.popup {
            self.jobs.push(finder.search(&self.navigation.context));
        } else if let Some(prompt) = &self.prompt
            && prompt.purpose == PromptPurpose::Filter
        {
            let request = ViewRequest::Filter(prompt.text().trim().into());
            self.navigation.location.async_view.request(request);
        }
    }

    /// Enter accepts the prompt and Esc cancels it. While a filter is typed, the cursor can be moved
    /// in the filtered list.
    pub(super) fn act_in_prompt(&mut self, action: Action) -> Option<Effect> {
        let prompt = self.prompt.take()?;
        let async_view = &mut self.navigation.location.async_view;
        let context = &mut self.navigation.context;
        let typed = prompt.text().trim();
        match (action, prompt.purpose) {
            (Action::Open, PromptPurpose::GoTo) if !typed.is_empty() => {
                match context.find_commit(prompt.text()) {
                    Some(position) => self.show_commit(position),
                    None => self.say(&format!("No commit matches \"{typed}\".")),
                }
            }
            (Action::Open, PromptPurpose::Range(project)) => self.count_range(project, typed),
            (Action::Open, PromptPurpose::Caption) => {
                let address = self.navigation.address();
                return Some(Effect::AddToTalk { caption: typed.into(), address });
            }
            (Action::Back, PromptPurpose::Filter) => {
                async_view.request(ViewRequest::Filter(String::new()));
            }
            (Action::Move(_), PromptPurpose::Filter) => {
                async_view.view().act(action, context);
            }
            _ => {}
        }
        if !matches!(action, Action::Open | Action::Back) {
            self.prompt = Some(prompt);
        }
        None
    }

    /// Asks which commits of the project are to count.
    pub(super) fn ask_for_range(&mut self, index: ProjectIndex) {
        let project = self.navigation.context.analysis.project(index).project;
        if project.is_of_releases() {
            self.say("This project has releases, and no commits.");
            return;
        }
        let (name, last) = (text::cut_end(&project.name, 16), project.revisions.len());
        let label = format!("Commits of {name} to count, such as 1..{last} (empty for all): ");
        self.prompt = Some(Prompt::new(PromptPurpose::Range(index), label));
    }

    fn count_range(&mut self, index: ProjectIndex, typed: &str) {
        let context = &mut self.navigation.context;
        let project = context.analysis.project(index).project;
        if typed.is_empty() {
            context.scope.change_commits(index, |commits| *commits = Default::default());
            return;
        }
        match parse_commit_range(project, typed) {
            Ok(range) => {
                let is_whole = range == (Position::FIRST, project.end() - 1);
                let range = (!is_whole).then_some(range);
                context.scope.change_commits(index, |commits| commits.range = range);
            }
            Err(error) => self.say(&format!("Nothing has changed: {error}.")),
        }
    }
}
