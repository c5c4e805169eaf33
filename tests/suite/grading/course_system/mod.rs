//! Tests `report` on what course systems download, and the files that it writes for them.
//!
//! Every student and archive here is simulated, as are the exports in `tests/cases/gradebooks`.

mod gradebook;
#[cfg(unix)]
mod gradescope;
mod simulated_class;
mod submissions;

use std::fs::{self, File};
use std::io::Write;

use lookat_tutor::{Action, Command, Course, Log, Origin, Progress, Settings, Tutor, load_lesson};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{CONVENTIONS, CliOutput, build_lesson_source, run_in_directory};

/// The questions have 1, 2 and 4 points, so each total from 0 to 7 has one set of correct answers.
const LESSON_BODY: &str = "camera = { center = [1, 1, 3], locked = true }
[[page]]
title = 'P'
question = [
    { id = 'w', ask = '?', answer = 'w' },
    { id = 'u', ask = '?', answer = 'u', points = 2 },
    { id = 'length', ask = '?', answer = 'norm(a)', points = 4 },
]";
const MAX_POINTS: u8 = 7;
/// An incorrect and a correct answer to each question.
const ANSWERS: [[&str; 2]; 3] = [
    ["-2/3 -2/3 -1/3", "2/3 2/3 1/3"],
    ["-0.447 0 0.894", "0.447 0 -0.894"],
    ["9", "3"],
];

/// Returns a hand-in from a new log, in which `answers[index]` are the tries at each question.
fn build_hand_in_with_answers(typed_name: &str, answers: [&[&str]; 3]) -> String {
    let lesson = load_lesson("a.toml", &build_lesson_source(LESSON_BODY), &CONVENTIONS);
    let course = Course::new(vec![lesson], &CONVENTIONS);
    let mut tutor = Tutor::new(course, Progress::default(), Settings::default());
    tutor.open_lesson(0, None).unwrap();
    for tries in answers {
        for answer in tries {
            tutor.handle_action(&Action::SubmitLine((*answer).into()));
        }
        tutor.handle_action(&Action::Command(Command::Skip));
    }
    let directory = tempfile::tempdir().unwrap();
    let log = Log::new(directory.path().join("log"));
    log.append_events(&tutor.take_events(), Origin::File)
        .unwrap();
    let header = json!({ "format": 1, "event": { "student": { "name": typed_name } } });
    format!("{header}\n{}", fs::read_to_string(log.path()).unwrap())
}

fn build_hand_in(typed_name: &str, points: u8) -> String {
    let answers = [0, 1, 2]
        .map(|index| std::slice::from_ref(&ANSWERS[index][usize::from(points >> index & 1)]));
    build_hand_in_with_answers(typed_name, answers)
}

/// An instructor's working directory, which contains the lesson.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        workspace.write_file("a.toml", build_lesson_source(LESSON_BODY));
        workspace
    }

    fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn write_zip(&self, name: &str, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
        let mut writer = zip::ZipWriter::new(File::create(self.0.path().join(name)).unwrap());
        let options = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Deflated);
        for (path, contents) in files {
            writer.start_file(path.as_ref(), options).unwrap();
            writer.write_all(contents.as_ref()).unwrap();
        }
        writer.finish().unwrap();
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn has_file(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    fn try_report(&self, submissions: &str, flags: &[&str]) -> CliOutput {
        let arguments = [&["report", submissions, "--lessons", "a.toml"], flags].concat();
        run_in_directory(self.0.path(), &arguments, "")
    }

    #[track_caller]
    fn run_report(&self, submissions: &str, flags: &[&str]) -> String {
        let output = self.try_report(submissions, flags);
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// Returns the lines of `name`, without the header.
    fn read_rows(&self, name: &str) -> Vec<String> {
        self.read_file(name)
            .lines()
            .skip(1)
            .map(Into::into)
            .collect()
    }
}
