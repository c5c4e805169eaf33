//! Tests lesson loading and linting. `tests/broken` has one file for each kind of diagnostic.

use std::fs;

use lookat_tutor::{LoadResult, lint, load_lesson};

use crate::support::{
    CONVENTIONS, assert_contains, build_lesson_source, read_repository_file,
    resolve_repository_path, run_in_directory,
};

fn render_diagnostics(name: &str, source: &str) -> String {
    let loaded = load_lesson(name, source, &CONVENTIONS);
    LoadResult {
        diagnostics: lint::collect_diagnostics(&loaded),
        ..loaded
    }
    .render_diagnostics()
}

#[test]
fn reports_expected_diagnostics_for_each_broken_file() {
    for entry in fs::read_dir(resolve_repository_path("tests/broken")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::assert_snapshot!(
            name,
            render_diagnostics(&format!("{name}.toml"), &fs::read_to_string(&path).unwrap())
        );
    }
}

#[test]
fn loads_lesson_regardless_of_bom_line_endings_or_utf16() {
    let source = read_repository_file("tests/cases/lamp.toml");
    let encode_utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{source}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let encodings: [Vec<u8>; 6] = [
        source.clone().into(),
        format!("\u{feff}{source}").into(),
        source.replace('\n', "\r\n").into(),
        source.replace('\n', "\r").into(),
        encode_utf16(u16::to_le_bytes),
        encode_utf16(u16::to_be_bytes),
    ];
    let outputs = encodings.map(|bytes| {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir(directory.path().join("week")).unwrap();
        fs::write(directory.path().join("week/LAMP.TOML"), bytes).unwrap();
        for ignored_name in ["._LAMP.toml", "~$lamp.toml", "notes.txt", "lamp.toml~"] {
            fs::write(directory.path().join("week").join(ignored_name), [0xff, 0]).unwrap();
        }
        run_in_directory(directory.path(), &["week", "--seed", "1"], "\n\n:show\n").stdout
    });
    assert_contains(&outputs[0], "Solution");
    assert!(
        outputs
            .iter()
            .all(|output| *output == outputs[0] && !output.contains("errors"))
    );
}

#[test]
fn reports_unsupported_encoding_and_oversized_file() {
    let directory = tempfile::tempdir().unwrap();
    for (bytes, cause) in [
        (b"title = 'caf\xe9'".to_vec(), "not UTF-8"),
        (vec![b'#'; 3 << 20], "limit of 2 MiB"),
    ] {
        fs::write(directory.path().join("a.toml"), bytes).unwrap();
        let output = run_in_directory(directory.path(), &["check", "a.toml"], "");
        assert_eq!(output.status, 1);
        assert_contains(&output.stdout, cause);
    }
}

#[test]
fn reports_each_exceeded_expression_limit() {
    let chain: Vec<_> = (0..5000).map(|n| format!("n{n} = 'n{}'", n + 1)).collect();
    for definitions in [
        format!("n = '{}1{}'", "(".repeat(40), ")".repeat(40)),
        format!("n = '{}1'", "1+".repeat(300)),
        format!("n = '{}1'", " ".repeat(3000)),
        format!("n = '{}'", "9".repeat(70)),
        "n = '1e61'".into(),
        format!("{}\nn5000 = 1", chain.join("\n")),
    ] {
        assert_contains(
            &render_diagnostics(
                "a.toml",
                &build_lesson_source(&format!("page.title = 'P'\n[let]\n{definitions}")),
            ),
            "the limit of",
        );
    }
    assert_contains(
        &render_diagnostics(
            "a.toml",
            &build_lesson_source(&format!("let.n = {}", "[".repeat(100_000))),
        ),
        "error",
    );
}

#[test]
fn rejects_duplicate_lesson_id_in_directory() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["2-b.toml", "10-a.toml"] {
        fs::write(
            directory.path().join(name),
            build_lesson_source("page.title = 'P'"),
        )
        .unwrap();
    }
    let output = run_in_directory(directory.path(), &["check", "."], "");
    assert_contains(&output.stdout, "10-a.toml:2:1");
    assert_contains(&output.stdout, "is already used by");
}

#[test]
fn reports_evaluation_error_at_failing_definition() {
    let source = build_lesson_source(
        "[let]\nzero = 0\nbad = '1 / zero'\nworse = 'bad + 1'\n[[page]]\ntitle = 'P'\nshow = ['worse']",
    );
    assert_contains(
        &render_diagnostics("a.toml", &source),
        "`bad` fails with division by zero --> a.toml:6:7",
    );
}

#[test]
fn preserves_semicolon_in_title_within_warning() {
    let source = build_lesson_source(
        "camera = {}\n[[page]]\ntitle = 'One; two'\nshow = ['w']\nquestion = { id = 'q', ask = '?', answer = 'w' }",
    );
    assert_contains(
        &render_diagnostics("a.toml", &source),
        "\"One; two\" reveals the answer to `q`",
    );
}

#[test]
fn rejects_page_over_size_limit() {
    let hints = vec![format!("'{}'", "word ".repeat(1000)); 10].join(", ");
    for page_body in [
        format!("text = '{}'", "word ".repeat(400_000)),
        format!("text = '{}'", "{{M}}".repeat(300)),
        format!("show = [{}]", "'M', ".repeat(200)),
        format!("question = {{ id = 'q', ask = '?', answer = 1, hints = [{hints}] }}"),
    ] {
        let source = build_lesson_source(&format!(
            "camera = {{}}\n[[page]]\ntitle = 'P'\n{page_body}"
        ));
        let report = render_diagnostics("a.toml", &source);
        assert!(report.contains("the limit of") && report.len() < 5000);
    }
}

#[test]
fn suggests_quotes_for_key_outside_ascii() {
    for body in [
        "[let]\nlámpara = [1,2,3]",
        "[let.θ]\nis = 1",
        "let.灯 = '(1/2, 2, 3)'",
        "mistake = { id = 'm', say = 'S', replace = { lámpara = 1 } }",
    ] {
        assert_contains(
            &render_diagnostics("a.toml", &build_lesson_source(body)),
            "put the key in quotes",
        );
    }
    let quoted = build_lesson_source("page.title = '{{ lámpara }}'\n[let]\n\"lámpara\" = 1");
    assert_eq!(render_diagnostics("a.toml", &quoted), "");
}

#[test]
fn omits_only_the_warnings_that_are_allowed() {
    let check_lesson = |top_level: &str, first_question: &str| {
        let body = format!(
            "{top_level}\ncamera.up = [1, 2, 0]\n[[page]]\ntitle = 'P'
            [[page.question]]\nid = 'p'\nask = '$x$'\nanswer = 'w'\n{first_question}
            [[page.question]]\nid = 'q'\nask = '?'\nanswer = 'u'"
        );
        render_diagnostics("a.toml", &build_lesson_source(&body))
    };
    let report = check_lesson("", "");
    assert_contains(
        &report,
        "write allow = [\"center-ignored\"] in the question",
    );
    assert_contains(&report, "write allow = [\"latex\"] in the question");

    let report = check_lesson("", "allow = ['center-ignored', 'latex']");
    assert_eq!(report.matches("warning:").count(), 1, "{report}");
    assert_contains(&report, "`q` is still correct with `center-ignored`");
    assert_eq!(check_lesson("allow = ['center-ignored', 'latex']", ""), "");

    let report = check_lesson("allow = 'centre-ignored'", "");
    assert_contains(&report, "`centre-ignored` matches no warning");
    assert_contains(&report, "`p` is still correct with `center-ignored`");
}
