//! A terminal tutor for the derivation of the view matrix.
//!
//! The derivation is defined in `lessons/model/derivation.toml`. The `derivation` module states its
//! three steps and the role of each symbol.
//!
//! Each module imports only from those above it. Only `storage` and those below it do I/O.
//!
//! | module | responsibility |
//! |---|---|
//! | `math` | exact and floating-point scalars, vectors, matrices and notation |
//! | `expr` | the expression language: parse, check shapes, evaluate, explain |
//! | `derivation` | symbol tables, environments, conventions, cameras and known mistakes |
//! | `input` | parses typed values, written working and program output |
//! | `lesson` | loads and validates lessons, and generates seeded variants |
//! | `progress` | log events, and the state replayed from them |
//! | `grading` | verdicts, diagnoses, step errors, points and class results |
//! | `render` | document blocks, text layout, 3D scenes and exports |
//! | `lint` | lesson warnings and trial runs for `check` |
//! | `tutor` | the state machine: takes actions, produces a view and events |
//! | `storage` | files: the progress log, lessons, submissions and outputs |
//! | `app` | connects `tutor` to `storage` |
//! | `tui` | the full-screen front end |
//! | [`cli`] | arguments, subcommands, child processes and the line-mode front end |

mod app;
pub mod cli;
mod derivation;
mod expr;
mod grading;
pub mod input;
mod lesson;
pub mod lint;
mod math;
mod progress;
mod render;
mod storage;
mod tui;
mod tutor;

// Re-exports for the tests, benchmarks and fuzz targets. The binary needs only `cli::main`.
pub use app::{App, ReplayedLog};
pub use derivation::{
    Binding, Camera, Convention, ConventionRegistry, Decomposition, DegenerateCamera, Effect,
    Environment, MatrixKind, find_undetectable_mistakes,
};
pub use expr::{EvalError, Expr, Operation, ParseContext, Scope, SymbolId};
pub use grading::class::{ClassReport, Submission};
pub use grading::{
    FaultCount, Grade, GradingContext, MatrixFormat, MatrixOrder, Observation, OutputDiagnosis,
    SearchDepth, TolerancePolicy, Verdict,
};
pub use lesson::variant::{SeededRng, VariantGenerator};
pub use lesson::{
    Course, FeedbackTiming, InstanceTask, Lesson, LoadResult, QuestionInstance, Source, Task,
    add_convention, load_conventions, load_lesson,
};
pub use math::{Float, Number, NumberStyle, Scalar, Shape, Value};
pub use progress::{Event, Origin, Progress};
pub use render::export;
pub use render::scene::{
    FloatCamera, Panel, Picture, Raster, TransformOrder, Viewpoint, interpolate_pose, project_point,
};
pub use render::{Block, Glyphs, Visibility};
pub use storage::{Log, load_course};
pub use tui::{TerminalGuard, Theme, Ui};
pub use tutor::{Action, Command, Settings, Tutor};
