//! The `lookat-tutor` program.

fn main() -> std::process::ExitCode {
    lookat_tutor::cli::main()
}
