//! Runs seeded random histories of a simulated student, and checks the rules of scoring on each.
//! `HISTORY_COUNT` sets the number of histories.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use lookat_tutor::{
    Action, App, Block, ClassReport, Command, Course, Event, Log, Origin, Progress, SeededRng,
    Settings, Submission, Tutor, export,
};
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::TuiDriver;

const OPERATIONS_PER_HISTORY: usize = 40;
/// Each page has one question, and the page after the last is the closing page.
const PAGE_COUNT: usize = 6;
const HAND_IN_MENU_NUMBER: &str = "5";

/// The parts of the lesson that the instructor edits.
#[derive(Default)]
struct LessonVersion {
    constant: usize,
    /// Changes the formula of the answer that can have follow-through credit.
    factor: usize,
    center_y: usize,
    is_held: bool,
    correct_option: usize,
    /// Changes the range of the pick, and the text of an incorrect option.
    revision: usize,
}

impl LessonVersion {
    fn load_course(&self) -> Course {
        let [first, second] = [0, 1].map(|index| self.correct_option == index);
        let format_page = |(id, keys): (&str, &str)| {
            format!("[[page]]\nid = '{id}'\ntitle = 'P'\nquestion = {{ id = '{id}', {keys} }}\n")
        };
        let choice = format!(
            "ask = '?', shuffle = false, choice = [{{ text = 'A', correct = {first} }}, \
             {{ text = 'B', correct = {second} }}, {{ text = 'C{}' }}]",
            self.revision
        );
        let pages = [
            ("x", "ask = '?', answer = 'x'"),
            ("y", "ask = '?', answer = 'y', points = 2"),
            ("a", "ask = '?', answer = 'a', points = 4"),
            ("choice", &choice),
            ("pick", "ask = 'Add 50 to {{ p }}', answer = 'p + 50'"),
            (
                "random",
                "ask = 'Add 50 to {{ eye.x }}', answer = 'eye.x + 50'",
            ),
        ];
        TuiDriver::load_course(&format!(
            "{}\ncamera = {{ eye = [3, 3, 4], center = [1, {}, 3] }}\n\
             let = {{ k = {}, x = 'k + 2', y = '{} * x', p = 'pick(1, {})' }}\n\
             {}camera.random = 'fractions'",
            if self.is_held { "feedback = 'end'" } else { "" },
            self.center_y,
            self.constant,
            self.factor + 2,
            30 + self.revision,
            pages.map(format_page).concat()
        ))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// Answers correctly most of the time.
    Honest,
    /// Answers correctly only if the solution for those numbers has been shown.
    Copying,
}

struct Simulation {
    directory: TempDir,
    app: App,
    version: LessonVersion,
    rng: SeededRng,
    strategy: Strategy,
    /// The description of each question instance whose solution the student has seen.
    shown_solutions: HashSet<String>,
    copied_count: usize,
}

fn start_session(directory: &TempDir, version: &LessonVersion, seed: usize) -> App {
    let log = Log::new(directory.path().join("data/log.jsonl"));
    let settings = Settings {
        seed: seed as u64,
        is_seed_fixed: true,
        ..Settings::default()
    };
    let lesson_path = Some("test.toml".into());
    let replayed = lookat_tutor::ReplayedLog::new(Ok(log), lookat_tutor::Origin::File);
    let mut app = App::new(
        version.load_course(),
        lesson_path,
        replayed.unwrap(),
        settings,
    );
    app.output_directory = directory.path().into();
    app
}

fn format_paragraphs(blocks: &[Block]) -> String {
    let paragraphs = blocks.iter().filter_map(|block| match block {
        Block::Paragraph(text) => Some(text.to_string().replace('−', "-")),
        _ => None,
    });
    paragraphs.collect()
}

/// Returns the score on the closing page, after submitting a held quiz.
fn read_tutor_score(tutor: &mut Tutor) -> u32 {
    tutor.open_lesson(0, Some(PAGE_COUNT)).unwrap();
    if tutor.build_view().position == "submit" {
        tutor.handle_action(&Action::Command(Command::Enter));
    }
    let text = format_paragraphs(&tutor.build_view().page);
    let (_, score) = text.split_once("Score: ").unwrap();
    score.split(' ').next().unwrap().parse().unwrap()
}

/// Whether `event` is a held answer that is still open at the end of the `earlier` events, and that
/// one of the `later` events changes. Only the last answer counts, even across a restart.
fn is_changed_later(event: &Json, earlier: &[Json], later: &[Json]) -> bool {
    let has_equal = |keys: &[&str], other: &Json| {
        keys.iter()
            .all(|key| other["attempt"][key] == event["attempt"][key])
    };
    let Some(last) = earlier
        .iter()
        .rfind(|other| has_equal(&["question", "basis"], other))
    else {
        return false;
    };
    let is_change = |other: &Json| {
        let answer = &other["attempt"]["answer"];
        has_equal(&["question", "basis", "fingerprint"], other)
            && *answer != last["attempt"]["answer"]
            && answer != ""
    };
    event["attempt"]["verdict"] == "held"
        && has_equal(&["verdict", "fingerprint"], last)
        && later.iter().any(is_change)
}

/// Opens each run of `hand_in` in a new tutor. Returns the scores, keyed by the number of earlier
/// restarts, the seed and the user inputs.
fn read_run_scores(course: &Course, hand_in: &str) -> BTreeMap<String, u32> {
    let parse_event = |line| serde_json::from_str::<Json>(line).unwrap()["event"].take();
    let events: Vec<_> = hand_in.lines().map(parse_event).collect();
    let (mut scores, mut end) = (BTreeMap::new(), 0);
    let segments = events.split(|event| event.get("restart").is_some());
    for (restart_count, segment) in segments.enumerate() {
        end += segment.len() + usize::from(restart_count > 0);
        for event in segment.iter().filter(|event| event.get("place").is_some()) {
            let (seed, user_inputs) = (&event["place"]["seed"], &event["place"]["typed"]);
            let key = format!("{restart_count} {seed} {user_inputs}");
            scores.entry(key).or_insert_with(|| {
                // Drop `finished`, because the tutor prefers a finished run to an empty one.
                let mut progress = Progress::default();
                let is_kept =
                    |event: &&Json| !is_changed_later(event, &events[..end], &events[end..]);
                for event in events[..end].iter().filter(is_kept).chain([event]) {
                    let mut event = serde_json::from_value(event.clone()).unwrap();
                    if let Event::Checkpoint(checkpoint) = &mut event {
                        checkpoint.finished = false;
                    }
                    progress.apply_event(event);
                }
                let settings = Settings {
                    origin: Origin::File,
                    ..Settings::default()
                };
                read_tutor_score(&mut Tutor::new(course.clone(), progress, settings))
            });
        }
    }
    scores
}

fn read_report_score(course: &Course, hand_in: &str) -> u32 {
    let lessons: Vec<_> = course.iter_lessons().map(|lesson| &**lesson).collect();
    let submission = Submission {
        path: "student.jsonl".into(),
        text: Ok(hand_in.into()),
    };
    let report =
        ClassReport::from_submissions([submission], &lessons, Origin::File, export::describe_error);
    let points = report.students[0].lessons[0].sum_points().unwrap_or(0.0);
    points.to_string().parse().unwrap()
}

impl Simulation {
    fn new(seed: u64, strategy: Strategy) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir(directory.path().join("data")).unwrap();
        let version = LessonVersion {
            is_held: seed.is_multiple_of(2),
            ..LessonVersion::default()
        };
        Self {
            app: start_session(&directory, &version, 0),
            directory,
            version,
            rng: SeededRng::new(seed),
            strategy,
            shown_solutions: HashSet::new(),
            copied_count: 0,
        }
    }

    fn send_command(&mut self, command: Command) {
        self.app.handle_action(&Action::Command(command));
    }

    fn send_line(&mut self, line: &str) {
        self.app.handle_action(&Action::SubmitLine(line.into()));
    }

    fn open_page(&mut self, page_index: usize) {
        self.app.tutor.open_lesson(0, Some(page_index)).unwrap();
    }

    fn open_home(&mut self) {
        self.open_page(PAGE_COUNT);
        self.send_command(Command::Back);
    }

    /// Returns the correct answer on the open page, and a description of that question instance.
    fn solve_question(&self, page_index: usize) -> (String, String) {
        let view = self.app.tutor.build_view();
        let givens = view.given_values.map_or_default(|text| text.to_string());
        let parse_integers = |text: &str| -> Vec<i32> {
            let text = text.replace('−', "-");
            let words = text.split(|c: char| !c.is_ascii_digit() && c != '-');
            words.filter_map(|word| word.parse().ok()).collect()
        };
        let answer = match page_index {
            0 => (self.version.constant + 2).to_string(),
            1 => ((self.version.factor + 2) * (self.version.constant + 2)).to_string(),
            2 => {
                let camera = parse_integers(&givens);
                let entries = [0, 1, 2].map(|axis| (camera[axis] - camera[axis + 3]).to_string());
                entries.join(", ")
            }
            3 => (self.version.correct_option + 1).to_string(),
            _ => {
                let numbers = parse_integers(&format_paragraphs(&view.question));
                (numbers.last().unwrap() + 50).to_string()
            }
        };
        let description = format!("{page_index} {givens} {answer}");
        (answer, description)
    }

    fn record_solution_if_shown(&mut self, page_index: usize) {
        if format_paragraphs(&self.app.tutor.build_view().feedback).contains("Solution") {
            self.shown_solutions
                .insert(self.solve_question(page_index).1);
        }
    }

    fn answer_question(&mut self, page_index: usize) {
        let (answer, description) = self.solve_question(page_index);
        let is_copied = self.shown_solutions.contains(&description);
        self.copied_count += usize::from(is_copied);
        let is_correct =
            is_copied || self.strategy == Strategy::Honest && self.rng.sample_index(3) > 0;
        self.send_line(match page_index {
            _ if is_correct => &answer,
            2 => "777, 5, 9",
            3 => "3",
            _ => "777",
        });
    }

    fn submit_quiz(&mut self) {
        self.open_page(PAGE_COUNT);
        self.send_command(Command::Enter);
        for page_index in 0..PAGE_COUNT {
            self.open_page(page_index);
            self.record_solution_if_shown(page_index);
        }
    }

    /// Replaces the log's directory with a regular file, or restores it.
    fn set_log_writable(&mut self, is_writable: bool) {
        let [data, moved] = ["data", "moved"].map(|name| self.directory.path().join(name));
        if is_writable && moved.exists() {
            fs::remove_file(&data).unwrap();
            fs::rename(moved, data).unwrap();
            self.app.save_events();
        } else if !is_writable && !moved.exists() {
            fs::rename(&data, moved).unwrap();
            fs::write(data, "").unwrap();
        }
    }

    /// Returns the text that Hand in writes, or `None` if nothing has been answered.
    fn write_hand_in(&mut self) -> Option<String> {
        self.open_home();
        self.send_line(HAND_IN_MENU_NUMBER);
        self.send_line("S");
        let path = self.directory.path().join("hand-in-S.jsonl");
        let text = fs::read_to_string(&path).ok()?;
        fs::remove_file(path).unwrap();
        Some(text)
    }

    /// Checks the report against the tutor, and returns the score of each run.
    fn check_scores(&self, hand_in: &str) -> BTreeMap<String, u32> {
        let course = self.version.load_course();
        let (scores, report_score) = (
            read_run_scores(&course, hand_in),
            read_report_score(&course, hand_in),
        );
        assert_eq!(
            scores.values().max(),
            Some(&report_score),
            "{scores:?}\n{hand_in}"
        );
        assert!(
            self.strategy == Strategy::Honest || report_score == 0,
            "{hand_in}"
        );
        scores
    }

    fn edit_lesson(&mut self) {
        let hand_in = self.write_hand_in();
        let scores_before = hand_in.as_ref().map(|text| self.check_scores(text));
        let edit = self.rng.sample_index(6);
        match edit {
            0 => self.version.constant ^= 1,
            1 => self.version.center_y ^= 1,
            2 => self.version.is_held ^= true,
            3 => self.version.correct_option ^= 1,
            4 => self.version.factor ^= 1,
            _ => self.version.revision += 1,
        }
        self.app.tutor.reload_course(&self.version.load_course());
        if let Some((hand_in, scores_before)) = hand_in.zip(scores_before) {
            let scores = self.check_scores(&hand_in);
            for (run, score) in scores {
                assert!(
                    score >= scores_before[&run],
                    "edit {edit} lowered run {run}:\n{hand_in}"
                );
            }
        }
    }

    fn apply_random_operation(&mut self) {
        let page_index = self.rng.sample_index(PAGE_COUNT);
        self.open_page(page_index);
        match self.rng.sample_index(20) {
            0 | 1 => self.edit_lesson(),
            2 => self.send_command(Command::Hint),
            3..=5 => {
                self.send_command(Command::Reveal);
                self.record_solution_if_shown(page_index);
                self.send_command(Command::Retry);
                self.answer_question(page_index);
            }
            6 => {
                // The tutor never shows points for a quiz that is restarted before it is submitted.
                self.submit_quiz();
                self.open_home();
                self.send_command(Command::Restart);
                self.send_command(Command::Restart);
            }
            7 => {
                self.set_log_writable(true);
                self.app = start_session(&self.directory, &self.version, self.rng.sample_index(3));
            }
            8 => {
                self.open_page(2);
                if self
                    .app
                    .tutor
                    .list_commands()
                    .find_purpose(Command::EditCamera)
                    .is_some()
                {
                    self.send_command(Command::EditCamera);
                    let eye_x = 3 + self.rng.sample_index(2);
                    self.send_line(&format!("{eye_x} 3 4 1 0 3 0 1 0"));
                }
            }
            9 => {
                let is_writable = self.rng.sample_index(2) == 0;
                self.set_log_writable(is_writable);
            }
            10 => self.submit_quiz(),
            11 if self.strategy == Strategy::Honest => {
                // y follows from x, which is incorrect. The student enters either one first.
                let mut answers = [(0, 21), (1, 21 * (self.version.factor + 2))];
                answers.rotate_left(self.rng.sample_index(2));
                for (page_index, answer) in answers {
                    self.open_page(page_index);
                    self.send_line(&answer.to_string());
                }
            }
            _ => self.answer_question(page_index),
        }
    }

    /// Simulates one history, and returns the best score.
    fn simulate_history(&mut self) -> u32 {
        for _ in 0..OPERATIONS_PER_HISTORY {
            self.apply_random_operation();
        }
        let live_score = read_tutor_score(&mut self.app.tutor);
        let Some(hand_in) = self.write_hand_in() else {
            return 0;
        };
        let scores = self.check_scores(&hand_in);
        assert!(
            scores.values().any(|score| *score == live_score),
            "{hand_in}"
        );
        scores.into_values().max().unwrap()
    }
}

fn iter_seeds() -> impl Iterator<Item = u64> {
    0..std::env::var("HISTORY_COUNT").map_or(30, |count| count.parse().unwrap())
}

#[test]
fn reports_best_tutor_score_and_never_lowers_it_on_edit() {
    let simulate_history = |seed| Simulation::new(seed, Strategy::Honest).simulate_history();
    let distinct_scores: HashSet<_> = iter_seeds().map(simulate_history).collect();
    assert!(distinct_scores.len() > 4, "{distinct_scores:?}");
}

#[test]
fn gives_no_points_for_copied_solutions() {
    let simulate_history = |seed| {
        let mut simulation = Simulation::new(seed, Strategy::Copying);
        assert_eq!(simulation.simulate_history(), 0);
        simulation.copied_count
    };
    assert!(iter_seeds().map(simulate_history).sum::<usize>() > 50);
}
