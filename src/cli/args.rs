//! The command-line argument definitions and help text.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::convention::ConventionParser;
use crate::input::{self, ParseErrorKind};
use crate::math::Shape;

const EXAMPLES: &str = "\
Examples:
  lookat-tutor                                  the course
  lookat-tutor --eye 3,3,4 --center 1,1,3       the course, on your homework's camera
  lookat-tutor derive --eye 3,3,4 --point 1,0,0 every step worked out, and where a point lands
  ./my-program | lookat-tutor diagnose --eye 2,7,9 --center 1,-3,-4 --up 2,5,1
  lookat-tutor decompose matrix.txt             the camera of a matrix
  lookat-tutor solve --eye 3,3,4 --center 1,1,3 your homework, checked line by line
  lookat-tutor test -- python3 lookat.py        your own lookAt, on two dozen cameras
  lookat-tutor new week3.toml                   a lesson of your own, to edit
  lookat-tutor worksheet quiz --variants 30 --out sheet.html --key key.html
  lookat-tutor report hand-ins --lessons week3.toml --csv scores.csv

Exit status: 0 fine; 1 the answer is not correct, or the lesson has errors; 2 the input cannot be used.";

/// Learn where the view matrix (gluLookAt) comes from, on your own camera.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A lesson file, a directory of them, or a built-in lesson's id [default: the built-in course]
    pub path: Option<PathBuf>,
    /// Extra positional arguments, parsed only to report a specific error.
    #[arg(hide = true)]
    pub other_paths: Vec<PathBuf>,
    #[command(flatten)]
    pub session: SessionArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
}

impl Cli {
    /// Returns the `--convention` flag, if the command has one.
    pub fn get_notation(&self) -> Option<&NotationArgs> {
        match &self.command {
            None => Some(&self.camera.notation),
            Some(
                Command::Solve { camera, .. }
                | Command::Derive(DeriveArgs { camera, .. })
                | Command::Diagnose(DiagnoseArgs { camera, .. }),
            ) => Some(&camera.notation),
            Some(
                Command::Decompose(DecomposeArgs { notation, .. })
                | Command::Test(TestArgs { notation, .. }),
            ) => Some(notation),
            Some(_) => None,
        }
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Check your homework a line at a time, and find where it slipped
    #[command(after_help = "Example:\n  lookat-tutor solve --eye 3,3,4 --center 1,1,3")]
    Solve {
        #[command(flatten)]
        camera: CameraArgs,
        #[command(flatten)]
        session: SessionArgs,
    },
    /// Answer endless questions, weakest skill first
    Practice {
        /// A lesson file, a directory of them, or a built-in lesson's id [default: the built-in course]
        path: Option<PathBuf>,
        #[command(flatten)]
        session: SessionArgs,
    },
    /// Print every step of the derivation for one camera
    #[command(
        after_help = "Example:\n  lookat-tutor derive --eye 3,3,4 --center 1,1,3 --point 1,0,0"
    )]
    Derive(DeriveArgs),
    /// Say which step or convention differs in the matrix that your program printed
    #[command(
        after_help = "Example:\n  ./my-program | lookat-tutor diagnose --eye 2,7,9 --center 1,-3,-4 --up 2,5,1"
    )]
    Diagnose(DiagnoseArgs),
    /// Find the camera of a matrix: its eye, gaze and up
    #[command(
        after_help = "Example:\n  lookat-tutor decompose pose.txt --convention opencv --pose"
    )]
    Decompose(DecomposeArgs),
    /// Run your own lookAt on two dozen cameras, and say what it gets wrong
    #[command(
        after_help = "Your program reads eye, center and up as nine numbers on one line, and prints the matrix.\n\nExample:\n  lookat-tutor new lookat.py\n  lookat-tutor test -- python3 lookat.py"
    )]
    Test(TestArgs),
    /// Write a lesson (.toml) or a program (.py .c .cpp .js .rs) to start from; never overwrites
    New {
        file: PathBuf,
        /// Copy this built-in lesson to edit; with `course`, FILE is a directory for them all
        #[arg(long, value_name = "ID")]
        from: Option<String>,
    },
    /// Write your answers to a file for your instructor
    HandIn(HandInArgs),
    /// Report on a class: what to teach again, each question, and each student's score
    Report(ReportArgs),
    /// Report every problem in lesson files and convention files
    Check {
        /// Lesson files or directories [default: the built-in course]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Write a lesson's questions as a printable HTML file
    Worksheet(WorksheetArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(mut_arg("eye", |eye| eye.required(true)))]
pub struct DeriveArgs {
    #[command(flatten)]
    pub camera: CameraArgs,
    /// Also show where this point of the world lands
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub point: Option<String>,
    /// Work in fractions and roots instead of decimals
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
#[command(mut_arg("eye", |eye| eye.required(true)))]
pub struct DiagnoseArgs {
    #[command(flatten)]
    pub camera: CameraArgs,
    /// What was printed, if not M: another name of the derivation such as u, R or t
    #[arg(long, value_name = "NAME", conflicts_with = "pose")]
    pub quantity: Option<String>,
    /// Allow for rounding at every step; without this the printed digits are trusted
    #[arg(long)]
    pub by_hand: bool,
    /// Which matrix of the text is yours, counting from 1
    #[arg(long, value_name = "N")]
    pub matrix: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    pub listing: ListingArgs,
    #[command(flatten)]
    pub format: Format,
    /// The printed text [default: standard input]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
pub struct DecomposeArgs {
    #[command(flatten)]
    pub notation: NotationArgs,
    #[command(flatten)]
    pub listing: ListingArgs,
    #[command(flatten)]
    pub format: Format,
    /// The printed text [default: standard input]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub notation: NotationArgs,
    #[command(flatten)]
    pub listing: ListingArgs,
    #[command(flatten)]
    pub format: Format,
    /// Also write a Gradescope autograder's results, with 8 points for each of the three steps
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    /// The command that runs your program
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct SessionArgs {
    /// Lines of text in place of the full screen, for screen readers and pipes
    #[arg(long)]
    pub plain: bool,
    /// Use only ASCII characters
    #[arg(long)]
    pub ascii: bool,
    /// Fix the random cameras and the order of choices
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Keep progress in this file, not in the data directory
    #[arg(long, value_name = "FILE")]
    pub progress: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct CameraArgs {
    /// Where the camera is, such as 3,3,4
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub eye: Option<String>,
    /// The point that it looks at [default: 0,0,0]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    #[arg(visible_alias = "target")]
    pub center: Option<String>,
    /// The direction that it looks in, in place of --center
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    #[arg(conflicts_with = "center", requires = "eye")]
    pub gaze: Option<String>,
    /// Roughly which way is up [default: 0,1,0]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub up: Option<String>,
    #[command(flatten)]
    pub notation: NotationArgs,
}

#[derive(Args, Default)]
pub struct NotationArgs {
    /// Your course's convention: a name, or a .toml file [default: the one last chosen in the tutor, or opengl]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = ConventionParser)]
    pub convention: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct ListingArgs {
    /// The matrix is camera-to-world, the inverse of the view matrix
    #[arg(long)]
    pub pose: bool,
    /// A matrix without labels is listed column by column, or is for row vectors
    #[arg(long)]
    pub columns: bool,
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Use only ASCII characters
    #[arg(long)]
    pub ascii: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct WorksheetArgs {
    /// A lesson file, a directory of them, or a built-in lesson's id [default: the built-in course]
    pub path: Option<PathBuf>,
    /// How many variants
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=2000))]
    pub variants: u64,
    /// The first variant's seed; each next one has the next
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Where to write the questions
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Where to write the worked solutions
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Where to write a key of answers only, a line for each question
    #[arg(long, value_name = "FILE")]
    pub answers: Option<PathBuf>,
}

#[derive(Args)]
pub struct HandInArgs {
    /// A lesson file, a directory of them, or a built-in lesson's id [default: the built-in course]
    pub path: Option<PathBuf>,
    /// Where to write the hand-in
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Your name in the report [default: the file's name]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub name: Option<String>,
    /// Take the progress from this file, not from the data directory
    #[arg(long, value_name = "FILE")]
    pub progress: Option<PathBuf>,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The hand-ins: a directory, searched recursively, or the zip from Canvas or Moodle
    pub submissions: PathBuf,
    /// A lesson file, a directory of them, or a built-in lesson's id [default: the built-in course]
    #[arg(long, value_name = "PATH")]
    pub lessons: Option<PathBuf>,
    /// Also write the scores for a gradebook
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Also write the report as a page with charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Fill in this Canvas gradebook export or Moodle grading worksheet
    #[arg(long, value_name = "EXPORT", requires = "out")]
    pub gradebook: Option<PathBuf>,
    /// Where to write the file to import into Canvas or Moodle
    #[arg(long, value_name = "FILE", requires = "gradebook")]
    pub out: Option<PathBuf>,
    /// The title or id of the Canvas assignment, if the export has several
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    pub assignment: Option<String>,
    /// Replace the numeric grades that the assignment already has
    #[arg(long, requires = "gradebook")]
    pub replace_grades: bool,
    /// Also write a Gradescope autograder's results for one student's hand-in
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    #[command(flatten)]
    pub scoring: ScoringArgs,
    /// Use only ASCII characters
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Args)]
pub struct ScoringArgs {
    /// Give points only for first tries without a hint or steps
    #[arg(long)]
    pub first_try: bool,
    /// Add a column for each question to the CSV
    #[arg(long, requires = "csv")]
    pub by_question: bool,
}

/// Rejoins a vector argument, such as `--eye 1, 2, 3`, that the shell split at spaces.
pub fn join_vector_arguments(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    while let Some(argument) = arguments.next() {
        // The arguments after `--` belong to the student's program.
        if argument == "--" {
            joined.push(argument);
            joined.extend(arguments);
            break;
        }
        let is_continuation = argument
            .to_str()
            .is_some_and(|text| !text.starts_with("--") && !text.starts_with(char::is_alphabetic));
        match joined.as_mut_slice() {
            [.., flag, vector]
                if is_continuation && is_vector_flag(flag) && is_incomplete_vector(vector) =>
            {
                vector.push(" ");
                vector.push(argument);
            }
            _ => joined.push(argument),
        }
    }
    joined
}

/// Moves a subcommand that follows its options, as in `--ascii derive`, before them.
pub fn move_subcommand_first(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_option = |argument: &OsString| argument.as_encoded_bytes().starts_with(b"--");
    if !arguments.get(1).is_some_and(is_option) {
        return arguments;
    }
    let cli = Cli::command();
    let takes_value = |flag: &OsString| {
        let long = flag.to_str().and_then(|flag| flag.strip_prefix("--"));
        let mut options = cli
            .get_arguments()
            .filter(|option| option.get_action().takes_values());
        long.is_some() && options.any(|option| option.get_long() == long)
    };
    let is_command = |&index: &usize| {
        cli.find_subcommand(&arguments[index]).is_some() && !takes_value(&arguments[index - 1])
    };
    let mut own_indices = (2..arguments.len()).take_while(|&index| arguments[index] != "--");
    if let Some(index) = own_indices.find(is_command) {
        arguments[1..=index].rotate_right(1);
    }
    arguments
}

fn is_vector_flag(flag: &OsString) -> bool {
    let known_flags = ["--eye", "--center", "--target", "--gaze", "--up", "--point"];
    known_flags.iter().any(|known| flag == known)
}

fn is_incomplete_vector(vector: &OsString) -> bool {
    input::parse_value(&vector.to_string_lossy(), Shape::Vector3)
        .is_err_and(|error| error.kind == ParseErrorKind::Incomplete)
}
