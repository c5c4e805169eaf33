//! Matches students to gradebook rows, and decides which grades to write.

use std::collections::{HashMap, HashSet};

use super::{Gradebook, StudentRow, parse_number};
use crate::grading::class::{ClassReport, Student, StudentId, Submitter, Upload};

/// What happens to a numeric grade that is already in the export.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GradePolicy {
    Keep,
    Replace,
}

/// The contents of an import file.
#[derive(Default)]
pub struct Import {
    /// Only the rows with a grade to import, because a blank cell would erase a grade.
    pub rows: Vec<Vec<String>>,
    /// Pairs of a student's name and something that the instructor should check.
    pub warnings: Vec<(String, String)>,
}

impl Gradebook {
    /// Scales each student's total, out of all of the report's lessons, to the row's maximum.
    pub fn build_import(&self, report: &ClassReport, policy: GradePolicy) -> Import {
        let (mut import, index) = (Import::default(), RowIndex::new(&self.rows));
        let mut students_by_row = vec![Vec::new(); self.rows.len()];
        for student in &report.students {
            match index.find_row(student) {
                Ok(row_index) => students_by_row[row_index].push(student),
                Err(reason) => import.add_warning(&student.name, format!("not graded: {reason}")),
            }
        }
        let skipped_paths = report.skipped_files.iter().map(|(path, _)| path);
        let unreadable_ids: HashSet<_> = skipped_paths
            .filter_map(|path| Some(Upload::from_path(path)?.submitter.id))
            .collect();
        for (row, mut students) in self.rows.iter().zip(students_by_row) {
            let row_name = row.format_name();
            // A typed name cannot match a row that the course system assigns to another file.
            if students.iter().any(|student| student.submitter.is_some()) {
                for student in students.extract_if(.., |student| student.submitter.is_none()) {
                    let warning = format!("not graded: {row_name} has a submission with an id");
                    import.add_warning(&student.name, warning);
                }
            }
            let reason = match students[..] {
                [] if unreadable_ids.contains(&row.id) => "the submission contains no hand-in",
                [] => "no submission",
                [student] if student.count_answers() == 0 => {
                    "the submission has no answers to these lessons"
                }
                [student] => {
                    let ratio =
                        student.sum_points() / report.sum_max_points().max(f64::MIN_POSITIVE);
                    if let Some(warning) = self.add_grade(&mut import, row, ratio, policy) {
                        import.add_warning(&row_name, warning);
                    }
                    continue;
                }
                _ => "submissions from several logs match this row",
            };
            import.add_warning(&row_name, format!("no grade: {reason}"));
        }
        import
    }

    /// Adds `row` to `import` unless its grade is protected. Returns a warning about the row.
    fn add_grade(
        &self,
        import: &mut Import,
        row: &StudentRow,
        ratio: f64,
        policy: GradePolicy,
    ) -> Option<String> {
        // Moodle skips a grade above the maximum, so rounding must not exceed it.
        let max_hundredths = (row.max_grade * 100.0 + 1e-6).floor();
        let grade = (ratio * row.max_grade * 100.0).round().min(max_hundredths) / 100.0;
        let text = self.dialect.format_grade(grade);
        let existing = row.cells[self.grade_column].trim();
        let warning = match parse_number(existing) {
            _ if row.is_locked => {
                return Some(format!("the grade is locked; the work earns {text}"));
            }
            _ if matches!(existing, "" | "-") => None,
            // An excused student has `EX`, and one who was not assigned the work has `N/A`.
            None => return Some(format!("kept {existing}; the work earns {text}")),
            Some(number) if (number - grade).abs() < 0.005 => None,
            Some(_) if policy == GradePolicy::Keep => {
                return Some(format!("kept {existing}; --replace-grades writes {text}"));
            }
            Some(_) => Some(format!("replaced {existing} with {text}")),
        };
        let mut cells = row.cells.clone();
        cells[self.grade_column] = text;
        import.rows.push(cells);
        let may_be_skipped = grade == 0.0 && matches!(row.id, StudentId::Moodle(_));
        let note = "the grade is 0, which some Moodle releases do not import";
        warning.or_else(|| may_be_skipped.then(|| note.into()))
    }
}

impl Import {
    fn add_warning(&mut self, name: &str, warning: String) {
        self.warnings.push((name.into(), warning));
    }
}

impl StudentRow {
    fn format_name(&self) -> String {
        let (id, name) = (self.id.clone(), self.name.clone());
        Submitter { id, name }.to_string()
    }
}

struct RowIndex<'a> {
    rows: &'a [StudentRow],
    by_id: HashMap<&'a StudentId, Vec<usize>>,
    /// Keyed by the result of [`split_name`] for each name and alias.
    by_name: HashMap<Vec<String>, Vec<usize>>,
}

impl<'a> RowIndex<'a> {
    fn new(rows: &'a [StudentRow]) -> Self {
        let (mut by_id, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, row) in rows.iter().enumerate() {
            by_id.entry(&row.id).or_default().push(index);
            let names = row.aliases.iter().chain([&row.name]);
            let keys: HashSet<_> = names.map(|name| split_name(name)).collect();
            for key in keys.into_iter().filter(|key| !key.is_empty()) {
                by_name.entry(key).or_default().push(index);
            }
        }
        Self {
            rows,
            by_id,
            by_name,
        }
    }

    /// Matches by the id in the path, or by name only if there is none. The error is the reason
    /// why no single row matches.
    fn find_row(&self, student: &Student) -> Result<usize, String> {
        let (indices, key) = match &student.submitter {
            Some(submitter) if matches!(submitter.id, StudentId::CanvasAnonymous(_)) => {
                return Err("Canvas cannot import grades for anonymous submissions".into());
            }
            Some(submitter) => (self.by_id.get(&submitter.id), "id"),
            None => (self.by_name.get(&split_name(&student.stated_name)), "name"),
        };
        let index = match indices.map_or(&[][..], Vec::as_slice) {
            [] => return Err(format!("no row has this {key}")),
            [index] => *index,
            _ => return Err(format!("several rows have this {key}")),
        };
        let row = &self.rows[index];
        match &student.submitter {
            Some(submitter) if is_other_participant(submitter, row) => Err(format!(
                "that number is {}'s; this may be a team's submission",
                row.name
            )),
            _ => Ok(index),
        }
    }
}

/// Whether a Moodle path and row with equal numbers have no word of the name in common. A team's
/// path has its group id, which can equal the participant number of an unrelated student.
fn is_other_participant(submitter: &Submitter, row: &StudentRow) -> bool {
    let (path_words, row_words) = (split_name(&submitter.name), split_name(&row.name));
    let is_anonymous = path_words == ["participant"] || row_words == ["participant"];
    matches!(submitter.id, StudentId::Moodle(_))
        && !is_anonymous
        && !path_words.iter().any(|word| row_words.contains(word))
}

/// Returns the sorted words of `name` without case or accents, so that `Exémple, Zoë` equals
/// `zoe exemple`. Each CJK character is a word, and is not transliterated: many share a reading.
fn split_name(name: &str) -> Vec<String> {
    const FIRST_CJK_CHARACTER: char = '\u{2e80}';
    let fold_character = |c: char| match deunicode::deunicode_char(c) {
        Some(ascii) if c < FIRST_CJK_CHARACTER => ascii.replace('\'', "").to_lowercase(),
        _ => format!(" {c} "),
    };
    let folded: String = name.chars().map(fold_character).collect();
    let words = folded.split(|c: char| !c.is_alphanumeric());
    let mut words: Vec<_> = words.map(String::from).collect();
    words.retain(|word| !word.is_empty());
    words.sort();
    words
}
