//! The report's tables, shared by the terminal and HTML outputs.

use std::collections::BTreeMap;

use num_traits::AsPrimitive;

use crate::derivation::Template;
use crate::grading::class::{ClassReport, FirstTry, Scoring, Student};
use crate::lesson::Lesson;
use crate::render::{Block, TemplateRenderer, Text, format_points};

const MAX_LISTED_ROWS: usize = 10;
const MAX_PROMPT_CHARS: usize = 70;
const SCORE_DISCLAIMER: &str = "Points are out of the lessons that anyone has tried. Every answer was marked again with your lessons; if you edited a question after it was answered, the better mark counts. A student can still edit their file: its name, its numbers, its answers, and which tries it holds. Treat this as a self-check, not as an exam.";

pub struct Section {
    pub title: String,
    intro: Option<String>,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Bar chart data: a ratio from 0 to 1 for each row, or empty for no chart.
    pub ratios: Vec<f64>,
}

impl Section {
    pub(super) fn new(title: impl Into<String>, headings: &[&str]) -> Self {
        Self {
            title: title.into(),
            intro: None,
            headings: headings.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
            ratios: Vec::new(),
        }
    }

    pub(super) fn with_intro(mut self, intro: impl Into<String>) -> Self {
        self.intro = Some(intro.into());
        self
    }

    fn add_bar_row(&mut self, cells: Vec<String>, ratio: f64) {
        self.rows.push(cells);
        self.ratios.push(ratio);
    }

    /// Returns the text that precedes the table, or replaces it if `rows` is empty.
    pub(super) fn get_intro(&self) -> Option<&str> {
        let placeholder = self.rows.is_empty().then_some("None.");
        self.intro.as_deref().or(placeholder)
    }

    pub fn to_blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Heading(self.title.as_str().into())];
        blocks.extend(self.get_intro().map(Text::from).map(Block::Paragraph));
        if !self.rows.is_empty() {
            let to_cells = |row: &Vec<String>| row.iter().cloned().map(Text::from).collect();
            let rows = std::iter::once(&self.headings).chain(&self.rows);
            blocks.push(Block::Table(rows.map(to_cells).collect()));
        }
        blocks
    }
}

fn compute_ratio(count: usize, total: usize) -> f64 {
    let [count, total] = [count, total.max(1)].map(AsPrimitive::<f64>::as_);
    count / total
}

/// Renders `template`, a text of `lesson`, as plain text on the lesson's default values.
fn format_template(lesson: &Lesson, template: &Template) -> String {
    let environment = lesson.create_environment(0, 0);
    let renderer = TemplateRenderer::new_unmasked(&environment);
    renderer.render_inline(template).to_string()
}

impl ClassReport<'_> {
    pub fn build_sections(&self) -> Vec<Section> {
        // Empty tables would obscure the warnings, which state why there are no answers.
        if self
            .students
            .iter()
            .all(|student| student.count_answers() == 0)
        {
            let warnings = self.build_warnings_section().into_iter();
            return warnings.chain([self.build_scores_section()]).collect();
        }
        let title = "To teach again: the commonest mistakes";
        let mistakes = self.build_ranking(title, "mistake", |student| {
            let results = student.lessons.iter();
            results.flat_map(|result| result.mistakes.clone()).collect()
        });
        let steps = self.build_ranking("The first wrong steps", "step", |student| {
            let labels = student
                .lessons
                .iter()
                .flat_map(|result| &result.step_errors);
            let describe = |label: &String| (label.clone(), format!("working out {label}"));
            labels.map(describe).collect()
        });
        let mut sections = vec![mistakes, steps];
        for (lesson_index, lesson) in self.list_attempted_lessons() {
            sections.push(self.build_questions_section(lesson_index, lesson));
        }
        sections.push(self.build_scores_section());
        if !self.late_students.is_empty() {
            let intro = "The course system marked these as late. No points were deducted.";
            let mut section = Section::new("Late submissions", &["student"]).with_intro(intro);
            let names = self.late_students.iter().cloned();
            section.rows.extend(names.map(|name| vec![name]));
            sections.push(section);
        }
        sections.extend(self.build_warnings_section());
        sections
    }

    /// Appends the lessons that a table summarizes to `title`.
    fn format_title(&self, title: &str) -> String {
        let names = match &self.list_attempted_lessons()[..] {
            [] => return title.into(),
            [(_, lesson)] => format_template(lesson, &lesson.title),
            lessons => Vec::from_iter(lessons.iter().map(|(_, lesson)| &*lesson.id)).join(", "),
        };
        format!("{title} ({names})")
    }

    /// Groups files by warning, because an edited lesson causes the same warning for every file.
    pub fn build_warnings_section(&self) -> Option<Section> {
        let mut files = BTreeMap::<_, Vec<&str>>::new();
        for (file, reason) in &self.skipped_files {
            let warning = format!("left out: {reason}");
            files.entry(warning).or_default().push(file);
        }
        for (file, warning) in &self.warnings {
            files.entry(warning.clone()).or_default().push(file);
        }
        let mut section = Section::new("Files to look at", &["file", "why"]);
        for (warning, files) in files {
            let reason = match files.len() {
                1 => warning,
                file_count => format!("{warning} ({file_count} files)"),
            };
            section.rows.push(vec![files.join(", "), reason]);
        }
        section.rows.sort();
        (!section.rows.is_empty()).then_some(section)
    }

    /// Returns the index and lesson of each lesson in which any student attempted a question.
    fn list_attempted_lessons(&self) -> Vec<(usize, &Lesson)> {
        let mut lessons: Vec<_> = self.lessons.iter().copied().enumerate().collect();
        lessons.retain(|&(index, _)| {
            let mut students = self.students.iter();
            students.any(|student| student.lessons[index].results.iter().any(Option::is_some))
        });
        lessons
    }

    /// Ranks ids by student count. `describe` returns one student's descriptions, keyed by id.
    fn build_ranking(
        &self,
        title: &str,
        heading: &str,
        describe: impl Fn(&Student) -> BTreeMap<String, String>,
    ) -> Section {
        let mut counts = BTreeMap::new();
        for (id, description) in self.students.iter().flat_map(describe) {
            counts.entry(id).or_insert((0, description)).0 += 1;
        }
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let total = self.students.len();
        let mut section = Section::new(self.format_title(title), &["students", heading]);
        for (count, description) in counts.into_iter().take(MAX_LISTED_ROWS) {
            let cells = vec![format!("{count} of {total}"), description];
            section.add_bar_row(cells, compute_ratio(count, total));
        }
        section
    }

    fn build_questions_section(&self, lesson_index: usize, lesson: &Lesson) -> Section {
        let lesson_title = format_template(lesson, &lesson.title);
        let title = format!("Right at the first try: {lesson_title}");
        let mut section = Section::new(title, &["first try", "question", "asks"]);
        for (index, (_, question)) in lesson.iter_questions().enumerate() {
            let get_result = |student: &Student| student.lessons[lesson_index].results[index];
            let results = self.students.iter().filter_map(get_result);
            let attempted_count = results.clone().count();
            let correct = results.filter(|result| result.first_try == FirstTry::Correct);
            let correct_count = correct.count();
            let ratio = compute_ratio(correct_count, attempted_count);
            let rate = match attempted_count {
                0 => "not tried".into(),
                total => format!("{:.0}% ({correct_count} of {total})", 100.0 * ratio),
            };
            // Elide placeholders, because their values differ between students.
            let source = question.prompt.replace_placeholders(|_, _| "…".into());
            let mut prompt = format_template(lesson, &source.as_str().into());
            if let Some((end, _)) = prompt.char_indices().nth(MAX_PROMPT_CHARS) {
                prompt.replace_range(end.., "…");
            }
            section.add_bar_row(vec![rate, question.id.clone(), prompt], ratio);
        }
        section
    }

    fn build_scores_section(&self) -> Section {
        let mut lessons = self.list_attempted_lessons();
        let lesson_points = lessons.iter().map(|(_, lesson)| lesson.sum_points());
        let max_points = lesson_points.fold(0.0, |sum, points| sum + points);
        let mut unanswered_ids = Vec::from_iter(self.lessons.iter().map(|lesson| &*lesson.id));
        unanswered_ids.retain(|id| lessons.iter().all(|(_, lesson)| lesson.id != *id));
        let mut intro = String::new();
        if !unanswered_ids.is_empty() {
            intro = format!("Nobody answered {}. ", unanswered_ids.join(", "));
        }
        if self.scoring == Scoring::FirstTry {
            intro += "Only first tries, without a hint or steps, earn points. ";
        }
        // More than four lesson columns do not fit in a terminal; the CSV includes all of them.
        if !(2..=4).contains(&lessons.len()) {
            lessons.clear();
        }
        let mut headings = vec!["student", "points"];
        headings.extend(lessons.iter().map(|(_, lesson)| lesson.id.as_str()));
        let mut section = Section::new(self.format_title("Scores"), &headings);
        let format_score =
            |points, max| format!("{} of {}", format_points(points), format_points(max));
        for student in &self.students {
            let total = student.sum_points();
            let mut cells = vec![student.name.clone(), format_score(total, max_points)];
            for &(index, lesson) in &lessons {
                cells.push(match student.lessons[index].sum_points() {
                    Some(points) => format_score(points, lesson.sum_points()),
                    None => "no answers".into(),
                });
            }
            section.add_bar_row(cells, total / max_points.max(f64::MIN_POSITIVE));
        }
        section.with_intro(intro + SCORE_DISCLAIMER)
    }
}
