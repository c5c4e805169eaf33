//! Renders the footer, which lists as many enabled key bindings as fit.

use super::Ui;
use super::keys::{Intent, KEY_BINDINGS, KeyContext};
use crate::render::{Line, Text, Tone};
use crate::tutor::{Command, CommandPurpose};

/// When the entries do not fit, the rightmost one of the lowest priority is removed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Extra,
    Secondary,
    Quit,
    Main,
    KeyList,
}

impl Ui {
    pub(super) fn render_footer(&self, width: u16) -> Line {
        let layout = self.create_layout(width);
        let mut entries = Vec::new();
        for (intent, label, priority) in self.list_footer_candidates() {
            if let Some(key) = self.find_key_label(intent)
                && !label.is_empty()
            {
                let label = Text::with_style(format!(" {label}"), Tone::Muted);
                let text = Text::from(key).into_bold().append(label);
                entries.push((priority, layout.layout_line(&text)));
            }
        }
        entries.dedup();
        let gap = loop {
            let fits = |gap: &usize| {
                let widths = entries.iter().map(|(_, line)| line.width + gap);
                widths.sum::<usize>() <= layout.width + gap
            };
            if let Some(gap) = [3, 2].into_iter().find(fits) {
                break gap;
            }
            let indices = (0..entries.len()).rev();
            entries.remove(indices.min_by_key(|&index| entries[index].0).unwrap_or(0));
        };
        let (mut footer, mut column) = (Line::default(), 0);
        for (_, entry) in entries {
            footer.append_at(column, entry);
            column = footer.width + gap;
        }
        footer
    }

    /// Returns the label of a key for `intent` that no earlier binding shadows.
    fn find_key_label(&self, intent: Intent) -> Option<&'static str> {
        let mut bindings = KEY_BINDINGS.iter();
        let binding = bindings.find(|binding| {
            binding.intent == intent
                && !binding.key_label.is_empty()
                && binding.contexts.contains(&self.get_context())
                && self.find_intent(binding.key) == Some(intent)
        });
        binding.map(|binding| binding.key_label)
    }

    /// Lists the intents that the footer may show, with their labels, from left to right.
    fn list_footer_candidates(&self) -> Vec<(Intent, &'static str, Priority)> {
        let context = self.get_context();
        let mut candidates = vec![(Intent::Close, "back", Priority::Main)];
        let mut exit_candidates = Vec::new();
        for &(command, purpose) in &self.view.commands.0 {
            let (intent, label) = (Intent::Tutor(command), purpose.as_str());
            match command {
                Command::NextPage | Command::PreviousPage if context == KeyContext::Picture => {}
                Command::ToggleNumberStyle => {}
                Command::PreviousPage if context == KeyContext::Field => {
                    candidates.push((intent, label, Priority::Extra));
                }
                Command::Back if context == KeyContext::Page => {
                    exit_candidates.push((intent, label, Priority::Secondary));
                }
                Command::Quit => exit_candidates.extend([
                    (Intent::ShowKeyList, "help", Priority::KeyList),
                    (intent, label, Priority::Quit),
                ]),
                _ => candidates.push((intent, label, Priority::Main)),
            }
        }
        let style_command = Command::ToggleNumberStyle;
        let style_purpose = self.view.commands.find_purpose(style_command);
        let style_label = style_purpose.map_or("", CommandPurpose::as_str);
        let (enlarge_label, enlarge_priority) = match &self.view.picture {
            Some(_) if self.page.has_picture() => ("enlarge", Priority::Secondary),
            Some(_) => ("picture", Priority::Main),
            None => ("values", Priority::Main),
        };
        let playback_label = if self.is_playing() { "pause" } else { "play" };
        candidates.extend([
            (Intent::Tutor(style_command), style_label, Priority::Main),
            (Intent::EnlargePicture, enlarge_label, enlarge_priority),
            (Intent::TogglePlayback, playback_label, Priority::Main),
            (Intent::Scrub(-1.0), "scrub", Priority::Extra),
            (Intent::Turn(-1.0), "orbit", Priority::Extra),
            (Intent::Zoom(1.0), "zoom", Priority::Extra),
            (Intent::ResetViewpoint, "reset", Priority::Extra),
        ]);
        [candidates, exit_candidates].concat()
    }
}
