//! Grades a zip of 150 simulated students, and imports the result into mock course systems.

use std::collections::HashMap;
use std::sync::LazyLock;

use lookat_tutor::SeededRng;

use super::{MAX_POINTS, Workspace, build_hand_in};
use crate::support::assert_contains;

const STUDENT_COUNT: usize = 150;
const MAX_GRADE: f64 = 12.5;
const FIRST_NAMES: [&str; 8] = [
    "Sam",
    "Zoë",
    "小明",
    "José Luis",
    "Ann",
    "Łukasz",
    "芳",
    "Đức",
];
const LAST_NAMES: [&str; 7] = [
    "Sample",
    "Exémple",
    "王",
    "O'Neil",
    "汪",
    "van der Berg",
    "Nguyễn",
];

struct Student {
    first_name: &'static str,
    last_name: &'static str,
    /// The points, and the hand-in that earns them.
    submission: Option<(u8, String)>,
    /// Whether the instructor has excused the student in Canvas, or locked the grade in Moodle.
    is_protected: bool,
    manual_grade: Option<f64>,
    is_late: bool,
}

impl Student {
    /// Returns the grade after the import.
    fn compute_expected_grade(&self) -> Option<String> {
        let submission = self.submission.as_ref().filter(|_| !self.is_protected);
        let earned =
            submission.map(|(points, _)| f64::from(*points) / f64::from(MAX_POINTS) * MAX_GRADE);
        self.manual_grade.or(earned).map(format_grade)
    }
}

fn format_grade(grade: f64) -> String {
    format!("{grade:.2}")
}

static STUDENTS: LazyLock<Vec<Student>> = LazyLock::new(|| {
    let mut rng = SeededRng::new(1);
    let generate_student = |index| {
        let first_name = FIRST_NAMES[rng.sample_index(FIRST_NAMES.len())];
        let last_name = LAST_NAMES[rng.sample_index(LAST_NAMES.len())];
        // Some students type a nickname, or the name of a classmate.
        let typed_name = [&*format!("{first_name} {last_name}"), "me", "Sam Sample"]
            [rng.sample_index(3)]
        .to_owned();
        let points = u8::try_from(rng.sample_index(usize::from(MAX_POINTS) + 1)).unwrap();
        Student {
            first_name,
            last_name,
            submission: (index % 11 != 0).then(|| (points, build_hand_in(&typed_name, points))),
            is_protected: index % 17 == 3,
            manual_grade: (index % 17 == 5).then_some(6.75),
            is_late: index % 13 == 1,
        }
    };
    (0..STUDENT_COUNT).map(generate_student).collect()
});

fn write_csv(rows: &[Vec<String>], separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// Returns `None` unless `separator` splits every row into the same number of cells.
fn parse_csv(text: &str, separator: u8) -> Option<Vec<Vec<String>>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder
        .has_headers(false)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let records = reader.into_records();
    let rows = records.map(|record| Some(record.ok()?.iter().map(String::from).collect()));
    rows.collect::<Option<Vec<Vec<_>>>>()
        .filter(|rows| rows[0].len() > 1)
}

fn split_cells(line: &str) -> Vec<String> {
    line.split('|').map(String::from).collect()
}

/// Builds the zip from the path prefix of each student, and returns the report and the import file.
fn fill_gradebook(
    export: &str,
    format_prefix: impl Fn(usize, &Student) -> String,
) -> (String, String) {
    let mut files = vec![("README.txt".to_owned(), "Not a hand-in.")];
    for (index, student) in STUDENTS.iter().enumerate() {
        let (Some((_, hand_in)), prefix) = (&student.submission, format_prefix(index, student))
        else {
            continue;
        };
        let file_name = ["answers.jsonl", "answers-1.jsonl", "2026_1005_hw_2.jsonl"][index % 3];
        files.push((format!("{prefix}{file_name}"), hand_in));
        match index % 10 {
            0 => files.push((format!("{prefix}notes.txt"), "See my answers.")),
            1 => files.push((format!("{prefix}copy.jsonl"), hand_in)),
            _ => {}
        }
    }
    let workspace = Workspace::new();
    workspace.write_zip("in.zip", &files);
    workspace.write_file("export.csv", export);
    let flags = [
        "--gradebook",
        "export.csv",
        "--out",
        "import.csv",
        "--assignment",
        "Lesson 2",
    ];
    let report = workspace.run_report("in.zip", &flags);
    assert_eq!(workspace.read_file("export.csv"), export);
    (report, workspace.read_file("import.csv"))
}

/// Applies `text` to `grades`, which are keyed by student id and assignment id.
fn import_into_canvas(text: &str, grades: &mut HashMap<(String, String), String>) {
    let first_lines: String = text.split_inclusive('\n').take(3).collect();
    let separator = b";,"
        .iter()
        .find(|&&separator| parse_csv(&first_lines, separator).is_some());
    let rows = parse_csv(text, *separator.unwrap()).unwrap();
    assert_eq!(
        rows[0][..5],
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    );
    for row in rows[1..]
        .iter()
        .filter(|row| !row[0].contains("Points Possible"))
    {
        for (heading, cell) in rows[0].iter().zip(row).skip(5) {
            let assignment_id = heading.rsplit_once('(').unwrap().1.trim_end_matches(')');
            let grade = grades
                .get_mut(&(row[1].clone(), assignment_id.into()))
                .unwrap();
            // A blank cell erases the grade.
            *grade = cell.replace(',', ".");
        }
    }
}

#[test]
fn imports_every_grade_into_canvas() {
    for (byte_order_mark, separator, mark) in
        [("", b',', "."), ("\u{feff}", b';', ","), ("", b',', ",")]
    {
        let mut rows = vec![
            split_cells(
                "Student|ID|SIS User ID|SIS Login ID|Section|Lesson 1 (7001)|Lesson 2 (7002)|Final Score",
            ),
            split_cells("||||||Manual Posting|"),
            split_cells(&format!(
                "    Points Possible|||||10{mark}00|12{mark}50|(read only)"
            )),
        ];
        let (mut grades, mut expected) = (HashMap::new(), HashMap::new());
        for (student, id) in STUDENTS.iter().zip(1000..) {
            let excused = student.is_protected.then(|| "EX".to_owned());
            let grade = excused
                .clone()
                .or(student.manual_grade.map(format_grade))
                .unwrap_or_default();
            rows.push(split_cells(&format!(
                "{}, {}|{id}|S{id}|user{id}|Section 1|8{mark}50|{}|42{mark}50",
                student.last_name,
                student.first_name,
                grade.replace('.', mark)
            )));
            let [other_key, key] =
                ["7001", "7002"].map(|assignment| (id.to_string(), assignment.to_owned()));
            // The other assignment has been regraded since the export.
            grades.extend([(other_key.clone(), "9.00".into()), (key.clone(), grade)]);
            let expected_grade = excused
                .or(student.compute_expected_grade())
                .unwrap_or_default();
            expected.extend([(other_key, "9.00".to_owned()), (key, expected_grade)]);
        }
        let export = format!("{byte_order_mark}{}", write_csv(&rows, separator));
        let (report, import) = fill_gradebook(&export, |index, student| {
            let name = format!("{}{}", student.last_name, student.first_name).to_lowercase();
            let late = if student.is_late { "LATE_" } else { "" };
            format!(
                "{}_{late}{}_{}_",
                name.replace([' ', '\''], ""),
                1000 + index,
                90_000 + index
            )
        });
        assert!(import.starts_with(&format!(
            "{byte_order_mark}Student{}",
            char::from(separator)
        )));
        assert_contains(&import, &format!("1{mark}79"));
        import_into_canvas(&import, &mut grades);
        assert_eq!(grades, expected);

        let late_section = report.split("Late submissions").nth(1).unwrap();
        let late_section = late_section.split("Files to look at").next().unwrap();
        for (student, id) in STUDENTS.iter().zip(1000..) {
            let is_listed = late_section.contains(&format!("({id})"));
            assert_eq!(
                is_listed,
                student.is_late && student.submission.is_some(),
                "{id}"
            );
        }
    }
}

/// Applies `text` to `state`, which has the grade and the comment of each participant.
fn import_into_moodle(text: &str, state: &mut HashMap<String, (Option<String>, String)>) {
    let rows = parse_csv(text, b',').unwrap();
    let [identifier, grade, modified, comment] = [
        "Identifier",
        "Grade",
        "Last modified (grade)",
        "Feedback comments",
    ]
    .map(|heading| rows[0].iter().position(|cell| cell == heading).unwrap());
    for row in &rows[1..] {
        let (stored_grade, stored_comment) = state.get_mut(&row[identifier]).unwrap();
        let is_stale = stored_grade.is_some() && row[modified] == "-";
        let new_grade = row[grade].parse().ok();
        if let Some(new_grade) =
            new_grade.filter(|grade| (0.0..=MAX_GRADE).contains(grade) && !is_stale)
        {
            *stored_grade = Some(format_grade(new_grade));
        }
        stored_comment.clone_from(&row[comment]);
    }
}

#[test]
fn imports_every_grade_into_moodle() {
    for layout_suffix in ["/", "_/", "_"] {
        let mut rows = vec![split_cells(
            "Identifier|Full name|Email address|Grade|Maximum grade|Grade can be changed|Last modified (grade)|Feedback comments",
        )];
        let (mut state, mut expected) = (HashMap::new(), HashMap::new());
        for (student, number) in STUDENTS.iter().zip(500..) {
            let (identifier, grade) = (
                format!("Participant {number}"),
                student.manual_grade.map(format_grade),
            );
            let comment = ["", "Check the sign,\nthen \"retry\"."][number % 2].to_owned();
            rows.push(split_cells(&format!(
                "{identifier}|{} {}|user{number}@example.edu|{}|12.50|{}|{}|{comment}",
                student.first_name,
                student.last_name,
                grade.as_deref().unwrap_or(""),
                if student.is_protected { "No" } else { "Yes" },
                grade
                    .as_ref()
                    .map_or("-", |_| "Tuesday, 6 October 2026, 9:00 AM"),
            )));
            state.insert(identifier.clone(), (grade, comment.clone()));
            expected.insert(identifier, (student.compute_expected_grade(), comment));
        }
        let export = format!("\u{feff}{}", write_csv(&rows, b','));
        let (report, import) = fill_gradebook(&export, |index, student| {
            let name = format!("{} {}", student.first_name, student.last_name).replace('\'', "");
            format!(
                "{name}_{}_assignsubmission_file{layout_suffix}",
                500 + index
            )
        });
        assert!(import.starts_with("\u{feff}Identifier,"));
        import_into_moodle(&import, &mut state);
        assert_eq!(state, expected);
        assert_contains(&report, "(511) no grade: no submission");
    }
}
