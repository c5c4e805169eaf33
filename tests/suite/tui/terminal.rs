//! End-to-end tests of the binary on a pseudo-terminal.

use std::fs;
use std::process::Command;
use std::time::Duration;

use portable_pty::PtySize;
use tempfile::TempDir;

use crate::support::build_lesson_source;
use crate::support::pty::Pty;

const BINARY_PATH: &str = env!("CARGO_BIN_EXE_lookat-tutor");
const PAGE_DOWN: &str = "\x1b[6~";
const IDLE_DURATION: Duration = Duration::from_millis(300);

fn spawn_tutor(arguments: &[&str], environment: &[(&str, &str)]) -> (Pty, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let log_path = directory.path().join("log.jsonl");
    (
        Pty::spawn(
            &[
                &[BINARY_PATH, "--progress", log_path.to_str().unwrap()],
                arguments,
            ]
            .concat(),
            environment,
            (80, 24),
        ),
        directory,
    )
}

fn send_signal(pty: &Pty, name: &str) {
    send_signal_to_pid(pty.child.process_id().unwrap(), name);
}

fn send_signal_to_pid(pid: impl std::fmt::Display, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {pid}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Returns whether the terminal is in canonical mode on the main screen, with the cursor visible
/// and mouse reporting and bracketed paste disabled.
fn is_terminal_restored(pty: &mut Pty) -> bool {
    let screen = pty.parser.screen();
    let is_canonical =
        format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON");
    is_canonical
        && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        && !screen.alternate_screen()
        && !screen.hide_cursor()
        && !screen.bracketed_paste()
}

fn has_exited(pty: &mut Pty) -> bool {
    pty.child.try_wait().unwrap().is_some()
}

#[test]
fn restores_terminal_after_quit_key_or_signal() {
    for key_or_signal in ["q", "\x03", "TERM", "INT", "HUP"] {
        let (mut pty, _directory) = spawn_tutor(&[], &[]);
        assert!(!is_terminal_restored(pty.wait_for_text("quit")));
        if key_or_signal.len() == 1 {
            pty.send_keys(key_or_signal);
        } else {
            send_signal(&pty, key_or_signal);
        }
        pty.wait_until(has_exited).wait_until(is_terminal_restored);
    }
}

#[test]
#[ignore = "panics by design; restores_terminal_and_keeps_message_after_panic runs it on a pty"]
fn panics_in_fullscreen_mode() {
    let _screen = lookat_tutor::TerminalGuard::new().unwrap();
    panic!("on purpose");
}

#[test]
fn restores_terminal_and_keeps_message_after_panic() {
    let test_binary = std::env::current_exe().unwrap();
    let arguments = [
        test_binary.to_str().unwrap(),
        "--ignored",
        "--nocapture",
        "panics_in_fullscreen_mode",
    ];
    let mut pty = Pty::spawn(&arguments, &[("RUST_BACKTRACE", "0")], (120, 50));
    pty.wait_for_text("on purpose")
        .wait_until(has_exited)
        .wait_until(is_terminal_restored)
        .wait_for_text("on purpose");
}

#[test]
fn detects_unbracketed_paste() {
    let (mut pty, _directory) = spawn_tutor(&["--eye", "0,0,5"], &[]);
    pty.wait_for_text("quit")
        .send_keys("15")
        .send_keys("\r")
        .wait_for_text("keep these")
        .send_keys("\r")
        .wait_for_text("Paste the view matrix");
    pty.send_keys(
        "1\t0\t0\t0\r0\t1\t0\t0\r0\t0\t1\t-5\r0\t0\t0\t1\r\rProcess finished with exit code 0\r",
    )
    .wait_for_text("exit code 0")
    .wait_until_idle(IDLE_DURATION);
    pty.send_keys("\r")
        .wait_for_text("✓ Correct")
        .wait_for_text("eye (0, 0, 5)");
}

#[test]
fn moves_cursor_by_word_and_toggles_mouse_capture() {
    let (mut pty, _directory) = spawn_tutor(&["three-steps"], &[]);
    pty.wait_for_text("keep these")
        .send_keys("7 9")
        .wait_for_text("7 9")
        .send_keys("\x1bb")
        .send_keys("8 ")
        .wait_for_text("(7, 8, 9)");
    let is_mouse_captured =
        |pty: &mut Pty| pty.parser.screen().mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    pty.wait_until(is_mouse_captured)
        .send_keys("\x14")
        .wait_until(|pty| !is_mouse_captured(pty));
}

#[test]
fn exits_when_terminal_closes() {
    let directory = tempfile::tempdir().unwrap();
    let pair = portable_pty::native_pty_system()
        .openpty(PtySize::default())
        .unwrap();
    let mut command = portable_pty::CommandBuilder::new(BINARY_PATH);
    command.env("TERM", "xterm");
    command.env("HOME", directory.path());
    command.env("XDG_DATA_HOME", directory.path());
    let mut child = pair.slave.spawn_command(command).unwrap();
    std::io::Read::read_exact(&mut pair.master.try_clone_reader().unwrap(), &mut [0; 300]).unwrap();
    drop(pair);
    let did_exit = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        child.try_wait().unwrap().is_some()
    });
    child.kill().ok();
    assert!(did_exit);
}

#[test]
fn suspends_on_ctrl_z_and_repaints_on_fg_with_or_without_wrapper_script() {
    let directory = tempfile::tempdir().unwrap();
    let log_path = directory.path().join("log.jsonl");
    let command = format!("'{BINARY_PATH}' --progress '{}'", log_path.display());
    for command in [format!("sh -c \"{command}; true\""), command] {
        let mut pty = Pty::spawn(&["bash", "--norc", "-i"], &[("PS1", "ready>")], (80, 24));
        pty.wait_for_text("ready>")
            .send_keys(&format!("{command}\r"));
        for _ in 0..2 {
            pty.wait_for_text("quit").send_keys("\x1a");
            pty.wait_for_text("Stopped")
                .wait_until(|pty| !pty.parser.screen().alternate_screen());
            pty.send_keys("clear; fg\r");
        }
        quit_tutor_and_shell(&mut pty);
    }
}

/// Waits for the home screen to be repainted, then quits the tutor and the shell that started it.
fn quit_tutor_and_shell(pty: &mut Pty) {
    pty.wait_for_text("The three steps").send_keys("q");
    pty.wait_for_text("ready>")
        .send_keys("exit\r")
        .wait_until(has_exited);
}

#[test]
fn keeps_running_on_ctrl_z_without_shell() {
    let (mut pty, _directory) = spawn_tutor(&[], &[]);
    pty.wait_for_text("quit")
        .send_keys("\x1a")
        .wait_until_idle(IDLE_DURATION);
    assert!(!is_terminal_restored(pty.wait_for_text("The three steps")));
    pty.send_keys("q").wait_until(has_exited);
}

#[test]
fn restores_terminal_on_sigtstp_and_repaints_on_fg() {
    let directory = tempfile::tempdir().unwrap();
    let environment = [
        ("PS1", "ready>"),
        ("XDG_DATA_HOME", directory.path().to_str().unwrap()),
    ];
    let mut pty = Pty::spawn(&["bash", "--norc", "-i"], &environment, (80, 24));
    pty.wait_for_text("ready>")
        .send_keys(&format!("'{BINARY_PATH}'\r"));
    for _ in 0..2 {
        let pid = pty.wait_for_text("quit").master.process_group_leader();
        send_signal_to_pid(pid.unwrap(), "TSTP");
        let screen = pty.wait_for_text("Stopped").parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        pty.send_keys("clear; fg\r");
    }
    quit_tutor_and_shell(&mut pty);
}

#[test]
fn keeps_running_on_sigtstp_without_shell() {
    let (mut pty, _directory) = spawn_tutor(&[], &[]);
    send_signal(pty.wait_for_text("quit"), "TSTP");
    pty.wait_until_idle(IDLE_DURATION);
    assert!(!is_terminal_restored(pty.wait_for_text("The three steps")));
    pty.send_keys("q").wait_until(has_exited);
}

#[test]
fn kills_tested_program_on_ctrl_c_and_ctrl_backslash() {
    for key in ["\x03", "\x1c"] {
        let directory = tempfile::tempdir().unwrap();
        let pid_path = directory.path().join("pid");
        let script = format!("echo $$ > '{}'; exec sleep 60", pid_path.display());
        // The limit keeps SIGQUIT from writing a core file.
        let command = [
            "sh",
            "-c",
            r#"ulimit -c 0; exec "$0" test -- sh -c "$1""#,
            BINARY_PATH,
            &script,
        ];
        let mut pty = Pty::spawn(&command, &[], (80, 24));
        let read_pid = || {
            fs::read_to_string(&pid_path)
                .ok()
                .filter(|pid| pid.ends_with('\n'))
        };
        pty.wait_until(|_| read_pid().is_some())
            .send_keys(key)
            .wait_until(has_exited);
        assert!(!fs::exists(format!("/proc/{}", read_pid().unwrap().trim())).unwrap());
    }
}

#[test]
fn handles_ctrl_h_line_feed_bracketed_paste_and_wide_characters() {
    let (mut pty, _directory) = spawn_tutor(&[], &[]);
    pty.wait_for_text("quit")
        .send_keys("\n")
        .wait_for_text("keep these")
        .send_keys("7 8 99\x08")
        .wait_for_text("(7, 8, 9) ");
    pty.send_keys("\x15\x1b[200~4\r5\r6 q\x1b[201~")
        .wait_for_text("6 q");
    pty.send_keys("\x15界界")
        .wait_for_text("`界界` is a name")
        .wait_until_idle(IDLE_DURATION);
    let (row, column) = pty.parser.screen().cursor_position();
    assert_eq!(
        pty.parser
            .screen()
            .cell(row, column - 2)
            .unwrap()
            .contents(),
        "界"
    );
    assert!(!pty.parser.screen().hide_cursor());
}

#[test]
fn redraws_on_resize_from_zero_size() {
    let (mut pty, _directory) = spawn_tutor(&["frame"], &[]);
    pty.wait_for_text("F1 help");
    for (cols, rows, expected) in [(0, 0, ""), (1, 1, ""), (20, 5, "Too small"), (120, 40, "│")] {
        pty.parser.screen_mut().set_size(
            rows.max(24).try_into().unwrap(),
            cols.max(80).try_into().unwrap(),
        );
        pty.master
            .resize(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        pty.wait_for_text(expected)
            .wait_until_idle(Duration::from_millis(30));
    }
}

#[test]
fn sleeps_when_idle_and_after_animation_ends() {
    let (mut pty, _directory) = spawn_tutor(&["three-steps"], &[]);
    pty.wait_for_text("keep these")
        .send_keys(&PAGE_DOWN.repeat(8))
        .wait_for_text("A translation needs")
        .wait_until_idle(IDLE_DURATION);
    assert_eq!(pty.count_context_switches(IDLE_DURATION), 0);
    pty.send_keys(&PAGE_DOWN.repeat(2))
        .send_keys("p")
        .wait_for_text("1. translating")
        .send_keys(&".".repeat(17))
        .send_keys(" ")
        .wait_for_text("misses the origin")
        .wait_until_idle(IDLE_DURATION);
    assert_eq!(pty.count_context_switches(IDLE_DURATION), 0);
}

#[test]
fn omits_colors_but_highlights_selection_with_no_color() {
    let (mut pty, _directory) = spawn_tutor(&[], &[("NO_COLOR", "1")]);
    assert!(
        pty.wait_for_text("quit")
            .parser
            .screen()
            .cell(3, 4)
            .unwrap()
            .inverse()
    );
    pty.send_keys("\r\r\r\rp")
        .wait_for_text("Through the camera");
    assert!(!String::from_utf8_lossy(&pty.bytes).contains("[38;"));
}

#[test]
fn honors_dumb_terminal_and_ascii_flag() {
    let (mut pty, _directory) = spawn_tutor(&[], &[("TERM", "dumb")]);
    assert!(
        !pty.wait_for_text("A number, or Enter")
            .bytes
            .contains(&0x1b)
    );
    let (mut pty, _directory) = spawn_tutor(&["--ascii"], &[]);
    assert!(
        pty.wait_for_text("quit")
            .send_keys("\r\r\r\x1b[6~")
            .wait_for_text("Normalizing a")
            .send_keys("p")
            .wait_for_text("zoom")
            .bytes
            .is_ascii()
    );
}

#[test]
fn reloads_lesson_after_write_or_atomic_rename() {
    let directory = tempfile::tempdir().unwrap();
    let [path, draft_path] = ["a.toml", "draft"].map(|name| directory.path().join(name));
    let build_source = |text| {
        build_lesson_source(&format!(
            "page = [{{ title = 'One' }}, {{ title = 'Two', text = '{text}' }}]"
        ))
    };
    fs::write(&path, build_source("before")).unwrap();
    let (mut pty, _directory) = spawn_tutor(&[path.to_str().unwrap()], &[]);
    pty.wait_for_text("One")
        .send_keys("\r")
        .wait_for_text("before");
    fs::write(&path, build_source("{{ oops }}")).unwrap();
    pty.wait_for_text("`oops` is not defined")
        .wait_for_text("before");
    fs::write(&draft_path, build_source("after")).unwrap();
    fs::rename(&draft_path, &path).unwrap();
    pty.wait_for_text("after").wait_until_idle(IDLE_DURATION);
    assert_eq!(pty.count_context_switches(IDLE_DURATION), 0);
}

#[test]
fn reloads_lesson_after_directory_is_recreated() {
    let home = tempfile::tempdir().unwrap();
    let directory = home.path().join("week");
    let save_lesson = |text| {
        fs::create_dir_all(&directory).unwrap();
        fs::write(
            directory.join("a.toml"),
            build_lesson_source(&format!("page = {{ title = 'P', text = '{text}' }}")),
        )
        .unwrap();
    };
    save_lesson("first");
    let (mut pty, _log_directory) = spawn_tutor(&[directory.join("a.toml").to_str().unwrap()], &[]);
    pty.wait_for_text("first");
    fs::remove_dir_all(&directory).unwrap();
    pty.wait_for_text("could not be reloaded");
    for text in ["second", "third"] {
        save_lesson(text);
        pty.wait_for_text(text);
    }
}

#[test]
fn persists_progress_when_file_locking_is_unsupported() {
    const FAILING_FLOCK_SOURCE: &str = r#"
        #[no_mangle]
        pub extern "C" fn flock(_: i32, _: i32) -> i32 {
            std::fs::write("refused", "").ok();
            -1
        }"#;
    let directory = tempfile::tempdir().unwrap();
    let run_program = |program: &str, arguments: &[&str], input: &str, preload: &str| {
        let mut command = assert_cmd::Command::new(program);
        command
            .current_dir(directory.path())
            .args(arguments)
            .env("LD_PRELOAD", preload);
        String::from_utf8(command.write_stdin(input).unwrap().stdout).unwrap()
    };
    run_program(
        "rustc",
        &["-", "--crate-type=cdylib", "-o", "no-locks.so"],
        FAILING_FLOCK_SOURCE,
        "",
    );
    let run_tutor = |input| {
        run_program(
            BINARY_PATH,
            &["solve", "--eye=3,3,4", "--progress=log"],
            input,
            "./no-locks.so",
        )
    };
    run_tutor("3 3 4\n");
    assert!(directory.path().join("refused").exists());
    crate::support::assert_contains(&run_tutor(""), "What is w");
}
