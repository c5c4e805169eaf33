//! The log's event types. Their serialized names are a stored format that later versions must
//! parse.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::derivation::Camera;
use crate::lesson::compute_digest;

/// Values that the student entered, keyed by symbol name, as text that parses without loss.
pub type UserInputs = BTreeMap<String, String>;

/// The `UserInputs` key of the convention id. The parentheses prevent a clash with a symbol name.
pub const CONVENTION_KEY: &str = "(convention)";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Attempt(Attempt),
    #[serde(rename = "place")]
    Checkpoint(Checkpoint),
    Restart {
        lesson: String,
    },
    Help(Help),
    /// The student entered this camera.
    Camera(UserInputs),
    /// The first event in a hand-in file.
    Student {
        name: Option<String>,
        /// The id of the first line of the log that the hand-in was made from.
        #[serde(default, rename = "log", skip_serializing_if = "Option::is_none")]
        log_id: Option<String>,
    },
}

impl Event {
    pub fn get_lesson_id(&self) -> Option<&str> {
        match self {
            Self::Attempt(Attempt { lesson, .. })
            | Self::Checkpoint(Checkpoint { lesson, .. })
            | Self::Restart { lesson }
            | Self::Help(Help { lesson, .. }) => Some(lesson),
            Self::Camera(_) | Self::Student { .. } => None,
        }
    }
}

/// The source of an event's lesson. A lesson file may have the same id as a built-in lesson.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    BuiltIn,
    File,
}

/// The cumulative help used on one question with one set of `parameters`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Help {
    pub lesson: String,
    pub question: String,
    pub skill: Option<String>,
    pub mode: Mode,
    #[serde(rename = "basis")]
    pub parameters: QuestionParameters,
    pub seed: u64,
    #[serde(rename = "hints")]
    pub hint_count: usize,
    /// The latest step dialog.
    #[serde(rename = "steps")]
    pub step_dialog: Option<StepDialogRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepDialogRecord {
    /// The incorrect answer that was searched for a step error; `None` if every step was asked in
    /// order.
    #[serde(rename = "of")]
    pub incorrect_answer: Option<String>,
    pub replies: Vec<StepReply>,
    /// The name of the first incorrect step, once it is found.
    #[serde(rename = "slip")]
    pub first_error_step: Option<String>,
    #[serde(rename = "is_over")]
    pub is_finished: bool,
    /// The lines that were corrected in earlier dialogs of this question.
    #[serde(default, rename = "corrected", skip_serializing_if = "Vec::is_empty")]
    pub corrected_lines: Vec<WorkingLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepReply {
    /// The step's symbol name, or its label if it is an intermediate length or product.
    #[serde(rename = "line")]
    pub step_name: String,
    /// The text as entered; `None` if the student skipped the step.
    pub answer: Option<String>,
}

/// A value that the student has for another line than the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkingLine {
    /// As in [`StepReply::step_name`].
    #[serde(rename = "line")]
    pub name: String,
    pub answer: String,
    /// Whether the value has credit or was shown. If not, it is a reply in the step dialog, or an
    /// incorrect earlier answer.
    #[serde(rename = "accepted")]
    pub is_accepted: bool,
}

impl WorkingLine {
    pub fn new_accepted(name: &str, answer: &str) -> Self {
        Self {
            name: name.into(),
            answer: answer.into(),
            is_accepted: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub lesson: String,
    pub question: String,
    pub skill: Option<String>,
    pub mode: Mode,
    #[serde(rename = "basis")]
    pub parameters: QuestionParameters,
    /// The variant's seed. If absent, the seed of the last checkpoint applies.
    #[serde(default)]
    pub seed: Option<u64>,
    /// Absent in practice, and in logs from 0.1.0 and 0.2.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<AttemptScope>,
    /// The text as entered; for a choice or an ordering, the selected option texts, one per line.
    pub answer: String,
    /// The texts of all the options that were offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    pub verdict: Outcome,
    /// Sets of mistake ids that each reproduce the answer, most likely first.
    pub causes: Vec<Vec<String>>,
    /// The position, from 1, of this attempt among those with these `parameters`.
    #[serde(rename = "tries")]
    pub ordinal: u32,
    #[serde(rename = "hints")]
    pub hint_count: usize,
    /// Whether the student has used the step dialog.
    #[serde(default, rename = "steps")]
    pub has_used_steps: bool,
    pub revealed: bool,
    /// Whether the attempt was logged by submitting a held quiz.
    #[serde(
        default,
        rename = "submitted",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub is_submitted: bool,
    /// The digest of the question's definition; absent in logs from 0.1.0 and 0.2.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The digest of the expected answer, which identifies a solution that has been shown.
    #[serde(default, rename = "solution", skip_serializing_if = "Option::is_none")]
    pub solution_digest: Option<String>,
    /// The result of [`Self::compute_grade_digest`] for a held answer.
    #[serde(default, rename = "grade", skip_serializing_if = "Option::is_none")]
    pub grade_digest: Option<String>,
    /// The lines with which the answer was graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub working: Vec<WorkingLine>,
    /// For an answer with follow-through credit, the earlier answers in its quiz.
    #[serde(default, rename = "follows", skip_serializing_if = "Vec::is_empty")]
    pub followed_lines: Vec<WorkingLine>,
}

impl Attempt {
    /// Whether the answer was given in a held quiz.
    pub fn is_deferred(&self) -> bool {
        self.verdict == Outcome::Held || self.is_submitted
    }

    /// Whether the answer had credit when it was logged.
    pub fn had_credit(&self) -> bool {
        let has_credit = |digest: &String| *digest == self.compute_grade_digest(true);
        self.verdict.has_credit() || self.grade_digest.as_ref().is_some_and(has_credit)
    }

    /// Encodes a withheld grade, so that it survives an edit but cannot be read in the log.
    pub fn compute_grade_digest(&self, has_credit: bool) -> String {
        let fingerprint = self.fingerprint.as_deref().unwrap_or_default();
        compute_digest([&has_credit.to_string(), fingerprint, &self.answer])
    }

    pub fn is_correct_unaided(&self) -> bool {
        self.verdict == Outcome::Correct
            && self.ordinal == 1
            && self.hint_count == 0
            && !self.has_used_steps
    }
}

/// The values with which a question was instantiated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QuestionParameters {
    pub camera: Option<CameraText>,
    /// The inputs and picks that the question uses.
    pub values: UserInputs,
}

impl QuestionParameters {
    /// Returns the camera and the values, as if the student had typed them.
    pub fn to_user_inputs(&self) -> UserInputs {
        let mut user_inputs = self
            .camera
            .as_ref()
            .map_or_default(CameraText::to_user_inputs);
        user_inputs.extend(self.values.clone());
        user_inputs
    }
}

/// What determined the parameters of an attempt. The attempt counts in each run that agrees with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptScope {
    /// `None` if every seed gives the same parameters.
    pub seed: Option<u64>,
    /// The parameters that the student had typed.
    #[serde(default, skip_serializing_if = "UserInputs::is_empty")]
    pub typed: UserInputs,
    /// The parameters that the student could have typed, and had not.
    #[serde(default, skip_serializing_if = "UserInputs::is_empty")]
    pub defaults: UserInputs,
}

impl AttemptScope {
    /// Divides the `editable` parameters into those that `user_inputs` set, and the others.
    pub fn new(seed: Option<u64>, editable: UserInputs, user_inputs: &UserInputs) -> Self {
        let is_typed = |(name, text): &(String, String)| user_inputs.get(name) == Some(text);
        let (typed, mut defaults): (_, UserInputs) = editable.into_iter().partition(is_typed);
        // An input that was typed with another value did not apply to this question.
        defaults.retain(|name, _| !user_inputs.contains_key(name));
        Self {
            seed,
            typed,
            defaults,
        }
    }

    /// Whether `user_inputs` leaves each of `defaults` at its value.
    pub fn has_same_defaults(&self, user_inputs: &UserInputs) -> bool {
        let mut defaults = self.defaults.iter();
        defaults.all(|(name, text)| user_inputs.get(name).is_none_or(|typed| typed == text))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CameraText {
    pub eye: String,
    pub center: String,
    pub up: String,
}

impl CameraText {
    /// Returns `None` unless `user_inputs` contains eye, center and up.
    pub fn from_user_inputs(user_inputs: &UserInputs) -> Option<Self> {
        let get_part = |name| user_inputs.get(name).cloned();
        Some(Self {
            eye: get_part("eye")?,
            center: get_part("center")?,
            up: get_part("up")?,
        })
    }

    pub fn to_user_inputs(&self) -> UserInputs {
        let texts = [&self.eye, &self.center, &self.up].map(String::clone);
        Camera::PARAMETER_NAMES
            .map(String::from)
            .into_iter()
            .zip(texts)
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Lesson,
    Practice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Correct,
    Followed,
    Diagnosed,
    Wrong,
    /// The student revealed the solution, or submitted a quiz without an answer.
    Unanswered,
    /// Saved, with the grade withheld until the student submits the quiz.
    Held,
}

impl Outcome {
    pub fn has_credit(self) -> bool {
        matches!(self, Self::Correct | Self::Followed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub lesson: String,
    /// The page's key; `None` after the last page.
    pub page: Option<String>,
    pub seed: u64,
    #[serde(rename = "typed")]
    pub user_inputs: UserInputs,
    /// The student reached the end or, if feedback is deferred, submitted the answers.
    pub finished: bool,
}
