//! Runs of a lesson, and the indices that find their attempts in constant time.
//!
//! The log alone decides which attempts count in a run, so editing the lesson cannot remove one.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    Attempt, AttemptScope, CameraText, Checkpoint, Help, LessonRecord, QuestionParameters,
    UserInputs,
};

/// The events of one lesson between two restarts.
#[derive(Debug, Default)]
pub(super) struct Segment {
    /// The last checkpoint for each seed.
    pub checkpoints: HashMap<u64, Checkpoint>,
    pub last_seed: Option<u64>,
    /// The seed of each `finished` checkpoint, in log order.
    pub finished_seeds: Vec<u64>,
    /// The seeds that have an attempt or help.
    pub used_seeds: HashSet<u64>,
    /// The keys of the pages that have been opened.
    pub visited_pages: HashSet<String>,
    /// The seed and user inputs of each run.
    pub run_keys: BTreeSet<(u64, UserInputs)>,
    /// Keyed by question id.
    pub questions: HashMap<String, QuestionRecord>,
    /// The number of attempts and help events.
    event_count: usize,
}

/// For each set of parameters, ascending indices into [`LessonRecord::attempts`].
type AttemptGroups = HashMap<QuestionParameters, Vec<usize>>;

#[derive(Debug, Default)]
pub(super) struct QuestionRecord {
    /// Keyed by the seed and the typed inputs of the attempts' scope.
    groups: HashMap<(Option<u64>, UserInputs), AttemptGroups>,
    /// The names of the typed inputs in each key of `groups`.
    typed_names: BTreeSet<Vec<String>>,
    /// The attempts that store no scope. They also count in every run that has their parameters.
    unscoped_groups: AttemptGroups,
    help: HashMap<QuestionParameters, Help>,
    /// For each seed, the last camera used and the segment's `event_count` at that event.
    cameras: HashMap<u64, (usize, CameraText)>,
}

/// What the tutor shows at one time: a seed and user inputs, between two restarts.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub record: &'a LessonRecord,
    pub(super) segment: &'a Segment,
    pub seed: u64,
    pub user_inputs: &'a UserInputs,
}

impl Segment {
    pub fn has_attempts(&self) -> bool {
        let mut questions = self.questions.values();
        questions.any(|question| !question.groups.is_empty())
    }

    pub fn add_checkpoint(&mut self, checkpoint: Checkpoint) {
        let (seed, user_inputs) = (checkpoint.seed, &checkpoint.user_inputs);
        if checkpoint.finished {
            self.finished_seeds.push(seed);
        }
        self.visited_pages.extend(checkpoint.page.clone());
        self.run_keys.insert((seed, user_inputs.clone()));
        self.last_seed = Some(seed);
        self.checkpoints.insert(seed, checkpoint);
    }

    /// Adds `index`, the index of `attempt` in the record, to its group. An attempt without a scope
    /// gets that of the last checkpoint with `seed`.
    pub fn index_attempt(&mut self, attempt: &mut Attempt, seed: u64, index: usize) {
        let is_unscoped = attempt.scope.is_none();
        let run_inputs = self.checkpoints.get(&seed).map(|last| &last.user_inputs);
        if run_inputs.is_none() {
            self.run_keys.insert((seed, UserInputs::new()));
        }
        let parameters = &attempt.parameters;
        let scope = attempt.scope.get_or_insert_with(|| {
            let typed = run_inputs.cloned().unwrap_or_default();
            AttemptScope::new(Some(seed), parameters.to_user_inputs(), &typed)
        });
        let question = self.record_event(&attempt.question, parameters, seed);
        let typed_names = scope.typed.keys().cloned().collect();
        question.typed_names.insert(typed_names);
        let key = (scope.seed, scope.typed.clone());
        let unscoped_groups = is_unscoped.then_some(&mut question.unscoped_groups);
        for groups in unscoped_groups
            .into_iter()
            .chain([question.groups.entry(key).or_default()])
        {
            groups.entry(parameters.clone()).or_default().push(index);
        }
    }

    /// Returns the index of the last unscoped attempt with the question and parameters of `attempt`.
    pub fn find_last_unscoped_attempt(&self, attempt: &Attempt) -> Option<usize> {
        let groups = &self.questions.get(&attempt.question)?.unscoped_groups;
        groups.get(&attempt.parameters)?.last().copied()
    }

    pub fn set_help(&mut self, help: Help) {
        let question = self.record_event(&help.question, &help.parameters, help.seed);
        question.help.insert(help.parameters.clone(), help);
    }

    fn record_event(
        &mut self,
        question: &str,
        parameters: &QuestionParameters,
        seed: u64,
    ) -> &mut QuestionRecord {
        self.event_count += 1;
        self.used_seeds.insert(seed);
        let question = self.questions.entry(question.into()).or_default();
        if let Some(camera) = parameters.camera.clone() {
            question.cameras.insert(seed, (self.event_count, camera));
        }
        question
    }
}

impl<'a> Run<'a> {
    /// Returns this run's attempts at `question`, as ascending indices into
    /// [`LessonRecord::attempts`]. The attempts of one group have equal parameters, which an edit
    /// or a retry may have made differ from the current `parameters`.
    pub fn find_attempt_groups(
        self,
        question: &str,
        parameters: &QuestionParameters,
    ) -> Vec<&'a [usize]> {
        let Some(question) = self.segment.questions.get(question) else {
            return Vec::new();
        };
        let list_keys = |names: &Vec<String>| {
            let mut typed = self.user_inputs.clone();
            typed.retain(|name, _| names.contains(name));
            [(None, typed.clone()), (Some(self.seed), typed)]
        };
        let has_same_defaults = |indices: &&Vec<usize>| {
            let scope = self.record.attempts[indices[0]].attempt.scope.as_ref();
            scope.is_some_and(|scope| scope.has_same_defaults(self.user_inputs))
        };
        let keys = question.typed_names.iter().flat_map(list_keys);
        keys.filter_map(|key| question.groups.get(&key))
            .flat_map(HashMap::values)
            .filter(has_same_defaults)
            .chain(question.unscoped_groups.get(parameters))
            .map(Vec::as_slice)
            .collect()
    }

    pub fn has_events_for(self, question: &str) -> bool {
        self.segment.questions.contains_key(question)
    }

    pub fn find_help(self, question: &str, parameters: &QuestionParameters) -> Option<&'a Help> {
        self.segment.questions.get(question)?.help.get(parameters)
    }

    /// Finds the camera of the most recent event with this seed for any of `questions`.
    pub fn find_latest_camera(self, questions: &[&str]) -> Option<&'a CameraText> {
        let find_camera = |id: &&str| self.segment.questions.get(*id)?.cameras.get(&self.seed);
        let cameras = questions.iter().filter_map(find_camera);
        let (_, camera) = cameras.max_by_key(|(event_count, _)| *event_count)?;
        Some(camera)
    }
}
