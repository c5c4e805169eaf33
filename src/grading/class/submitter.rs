//! Identifies who submitted a file, from the path that a course system gave it.

use std::fmt;

/// Smaller numbers also occur in ordinary file names, such as `hw_3_2_ann.jsonl`. Taking those for
/// Canvas's would merge the students, so a smaller attachment id needs other evidence.
const MIN_UNAMBIGUOUS_ID: u64 = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StudentId {
    /// The `ID` column of the Canvas gradebook.
    Canvas(u64),
    /// The code of an anonymous Canvas submission, which no gradebook column contains.
    CanvasAnonymous(String),
    /// The participant number, which is valid for one Moodle assignment.
    Moodle(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Submitter {
    pub id: StudentId,
    /// As in the path: `samplesam` from Canvas, `Sam Sample` from Moodle.
    pub name: String,
}

/// What a course system records in the path of a submitted file.
pub struct Upload {
    pub submitter: Submitter,
    pub is_late: bool,
}

impl fmt::Display for Submitter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id: &dyn fmt::Display = match &self.id {
            StudentId::Canvas(id) | StudentId::Moodle(id) => id,
            StudentId::CanvasAnonymous(code) => code,
        };
        write!(formatter, "{} ({id})", self.name)
    }
}

impl Upload {
    /// `path` has `/` separators. The leftmost match counts, because the student chooses the rest
    /// of the path.
    pub fn from_path(path: &str) -> Option<Self> {
        let mut components = path.split('/').peekable();
        while let Some(component) = components.next() {
            let fields: Vec<_> = component.split('_').collect();
            // Canvas creates no directories.
            let is_file = components.peek().is_none();
            let upload = (0..fields.len()).find_map(|index| {
                let (prefix, rest) = fields.split_at(index);
                parse_moodle_fields(prefix, rest)
                    .or_else(|| parse_canvas_fields(prefix, rest).filter(|_| is_file))
            });
            if upload.is_some() {
                return upload;
            }
        }
        None
    }

    fn new(id: StudentId, name_fields: &[&str], is_late: bool) -> Self {
        let name = name_fields.join("_");
        Self {
            submitter: Submitter { id, name },
            is_late,
        }
    }
}

/// Parses `Full Name_N_assignsubmission_…`, where `rest` starts at N.
fn parse_moodle_fields(prefix: &[&str], rest: &[&str]) -> Option<Upload> {
    let [number, "assignsubmission", ..] = rest else {
        return None;
    };
    let id = StudentId::Moodle(number.parse().ok()?);
    Some(Upload::new(id, prefix, false))
}

/// Parses `name_[LATE_]id_attachment_file` or `[LATE_]anon_code_attachment_file`, where `rest`
/// starts at the id or the code.
fn parse_canvas_fields(prefix: &[&str], rest: &[&str]) -> Option<Upload> {
    let [id, attachment_id, file_name, ..] = rest else {
        return None;
    };
    // `LATE`, `anon` or a `hand-in` file name also identifies a Canvas path.
    let has_evidence = attachment_id.parse::<u64>().ok()? >= MIN_UNAMBIGUOUS_ID
        || matches!(prefix, [.., "LATE" | "anon"])
        || file_name.starts_with("hand-in");
    let (name_fields, is_late) = match prefix {
        _ if !has_evidence => return None,
        [] => return None,
        ["anon"] | ["LATE", "anon"] => {
            let id = StudentId::CanvasAnonymous((*id).into());
            return Some(Upload::new(id, &["anonymous"], prefix.len() == 2));
        }
        [name_fields @ .., "LATE"] => (name_fields, true),
        _ => (prefix, false),
    };
    let id = StudentId::Canvas(id.parse().ok()?);
    Some(Upload::new(id, name_fields, is_late))
}
