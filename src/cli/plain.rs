//! The line-mode front end, for screen readers and pipes.

mod printer;

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use super::LINE_WIDTH;
use crate::app::App;
use crate::math::VectorLayout;
use crate::render::{Block, Glyphs, Layout};
use crate::tutor::{Action, Command, ExpectedInput, Location, View};
use printer::{Printer, is_step_dialog};

const COMMANDS: [(&str, Command, &str); 16] = [
    (
        ":steps",
        Command::Steps,
        "go through your working line by line, to find the first slip",
    ),
    (
        ":hint",
        Command::Hint,
        "the next hint; the last is the worked solution",
    ),
    (":show", Command::Reveal, "the worked solution"),
    (":skip", Command::Skip, "on to the next question or page"),
    (
        ":back",
        Command::PreviousPage,
        "the page before, or out of the steps",
    ),
    (
        ":camera",
        Command::EditCamera,
        "change the camera; its nine numbers, or a notation such as glm, may follow",
    ),
    (
        ":retry",
        Command::Retry,
        "after a solution, the question on a new random camera",
    ),
    (
        ":restart",
        Command::Restart,
        "start the lesson again, from its end; at the home screen, give its number",
    ),
    (
        ":new",
        Command::NextProblem,
        "in My homework, after M, the next problem on a new camera",
    ),
    (
        ":skill",
        Command::ChooseSkill,
        "in Practice, choose a skill or a whole exam problem",
    ),
    (
        ":preset",
        Command::Preset(true),
        "in Explore, the next preset camera",
    ),
    (
        ":exact",
        Command::ToggleNumberStyle,
        "switch between decimals and exact values",
    ),
    (
        ":pose",
        Command::TogglePose,
        "in Check my matrix, switch between a view matrix and a pose",
    ),
    (
        ":columns",
        Command::ToggleColumns,
        "in Check my matrix, read the matrix by rows or by columns",
    ),
    (
        ":decompose",
        Command::ToggleDecomposition,
        "in Check my matrix, find the camera of the matrix",
    ),
    (":quit", Command::Quit, "leave; progress is kept"),
];

pub fn run_line_mode(
    app: &mut App,
    mut input: impl BufRead,
    output: impl Write,
    glyphs: Glyphs,
) -> io::Result<()> {
    let (reload_sender, reload_receiver) = mpsc::channel();
    app.watch_lessons(move || reload_sender.send(()).unwrap_or(()));
    let mut printer = Printer {
        output,
        layout: Layout {
            vectors: VectorLayout::Inline,
            ..Layout::new(LINE_WIDTH, glyphs)
        },
        previous_view: View::default(),
    };
    let mut has_answered = false;
    while !app.tutor.has_quit() {
        printer.print_view(app.tutor.build_view(), has_answered)?;
        let mut bytes = Vec::new();
        let is_eof = input.read_until(b'\n', &mut bytes)? == 0;
        writeln!(printer.output)?;
        if reload_receiver.try_iter().count() > 0 {
            app.reload_lessons();
        }
        let text = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
        let line = if is_eof { ":quit" } else { text.trim() };
        has_answered = false;
        match (line, printer.previous_view.expected_input) {
            _ if line.starts_with(':') || ["?", "q", "quit", "help", "hint"].contains(&line) => {
                printer.print_blocks(&execute_command(app, line))?;
            }
            ("", ExpectedInput::Value(_)) if printer.previous_view.has_filled_answer() => {
                has_answered = true;
                app.handle_action(&Action::Command(Command::Enter));
            }
            ("", ExpectedInput::Value(_) | ExpectedInput::Options(_)) => {
                printer.reprint_question()?;
            }
            ("", ExpectedInput::Expression) => {}
            ("", ExpectedInput::Camera | ExpectedInput::ProgramOutput) => {
                app.handle_action(&Action::SubmitLine(String::new()));
            }
            ("", _) => app.handle_action(&Action::Command(Command::Enter)),
            // An answer that follows a correct one is for the next question.
            (_, ExpectedInput::Nothing) if printer.previous_view.advances_on_typing => {
                app.handle_action(&Action::Command(Command::Enter));
                printer.print_view(app.tutor.build_view(), false)?;
                writeln!(printer.output)?;
                has_answered = true;
                app.handle_action(&Action::SubmitLine(line.into()));
            }
            (_, ExpectedInput::Nothing) => {
                // In a lesson, a labelled answer may still jump to another question.
                let location = &printer.previous_view.location;
                if matches!(location, Location::Lesson { .. }) {
                    app.handle_action(&Action::SubmitLine(line.into()));
                }
                has_answered = app.tutor.build_view().location != *location;
                if !has_answered {
                    let message = "Nothing is being asked here. An empty line goes on.";
                    printer.print_blocks(&[Block::Paragraph(message.into())])?;
                }
            }
            _ => {
                has_answered = true;
                app.handle_action(&Action::SubmitLine(line.into()));
            }
        }
    }
    printer.output.flush()
}

/// Executes the command in `line`, such as `:hint`, and returns any message to print.
fn execute_command(app: &mut App, line: &str) -> Vec<Block> {
    let (name, argument) = line.split_once(' ').unwrap_or((line, ""));
    let name = match name.to_lowercase().trim_start_matches(':') {
        "?" => ":hint".into(),
        "q" => ":quit".into(),
        other => format!(":{other}"),
    };
    let table_entry = COMMANDS.iter().find(|entry| entry.0 == name);
    if table_entry.is_none() && name != ":home" {
        return render_command_list(&name);
    }
    let send_command = |app: &mut App, command| app.handle_action(&Action::Command(command));
    let is_offered = |app: &App, command| app.tutor.list_commands().find_purpose(command).is_some();
    if app.tutor.build_view().expected_input == ExpectedInput::Camera {
        send_command(app, Command::Back);
    }
    let is_in_lesson = is_offered(app, Command::NextPage) || is_offered(app, Command::PreviousPage);
    match table_entry.map(|(_, command, _)| *command) {
        // In the step dialog, `:back` returns to the question.
        Some(Command::PreviousPage) if is_step_dialog(&app.tutor.build_view()) => {
            send_command(app, Command::Back);
        }
        Some(Command::PreviousPage) if !is_in_lesson => return execute_command(app, ":home"),
        // An explicit lesson number counts as confirmation, so `Restart` is sent twice.
        Some(Command::Restart) if let Some(index) = parse_entry_index(app, argument) => {
            send_command(app, Command::Select(index));
            if !is_offered(app, Command::Restart) {
                let message = "That is not a lesson that you have started.";
                return vec![Block::Paragraph(message.into())];
            }
            send_command(app, Command::Restart);
            send_command(app, Command::Restart);
        }
        Some(command) if !is_offered(app, command) => {
            let message = format!("{name} does not apply here.");
            return vec![Block::Paragraph(message.into())];
        }
        Some(command) => {
            send_command(app, command);
            if command == Command::EditCamera && !argument.trim().is_empty() {
                app.handle_action(&Action::SubmitLine(argument.into()));
            }
        }
        None => {
            while is_offered(app, Command::Back) {
                send_command(app, Command::Back);
            }
        }
    }
    Vec::new()
}

/// Lists the commands, in reply to `:help` or to the unknown command `name`.
fn render_command_list(name: &str) -> Vec<Block> {
    let heading = match name {
        ":help" => "An empty line turns the page. The commands:",
        _ => &format!("{name} is not a command. These are:"),
    };
    let mut blocks = vec![Block::Paragraph(heading.into())];
    let entries = COMMANDS.map(|(name, _, description)| (name, description));
    let other_entries = [(":home", "the list of lessons"), (":help", "this list")];
    for (name, description) in entries.into_iter().chain(other_entries) {
        blocks.push(Block::Item(format!("{name:11}").into(), description.into()));
    }
    blocks
}

/// Converts the one-based number in `text` to an entry index. Returns `None` outside the home
/// screen.
fn parse_entry_index(app: &App, text: &str) -> Option<usize> {
    let index = text.trim().parse::<usize>().ok()?.checked_sub(1)?;
    (app.tutor.build_view().location == Location::Home).then_some(index)
}
