//! Tests the `new` and `worksheet` subcommands.

use std::fs;

use crate::support::{
    LookupByName, assert_contains, assert_omits, build_environment, build_lesson_source,
    resolve_repository_path, run_cli, run_in_directory,
};

#[test]
fn creates_valid_lesson_without_overwriting_existing_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("Week 3.toml");
    assert_eq!(
        run_in_directory(directory.path(), &["new", "Week 3.toml"], "").status,
        0
    );
    assert_contains(&fs::read_to_string(&path).unwrap(), "id = \"week-3-");
    assert_contains(
        &run_in_directory(directory.path(), &["check", "Week 3.toml"], "").stdout,
        " 0 errors, 0 warnings",
    );
    fs::write(&path, "mine").unwrap();
    assert_eq!(
        run_in_directory(directory.path(), &["new", "Week 3.toml"], "").status,
        2
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
}

fn generate_worksheet_and_key(lesson_source: &str, flags: &[&str]) -> [String; 2] {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.toml"), lesson_source).unwrap();
    let output = run_in_directory(
        directory.path(),
        &[
            &[
                "worksheet",
                "a.toml",
                "--out",
                "out.html",
                "--key",
                "key.html",
            ],
            flags,
        ]
        .concat(),
        "",
    );
    assert_eq!(output.status, 0, "{}", output.stderr);
    ["out.html", "key.html"].map(|name| fs::read_to_string(directory.path().join(name)).unwrap())
}

#[test]
fn renders_each_variant_with_solutions_only_in_key() {
    let quiz = fs::read_to_string(resolve_repository_path("lessons/11-quiz.toml")).unwrap();
    let [worksheet_html, key_html] =
        generate_worksheet_and_key(&quiz, &["--variants", "3", "--seed", "8"]);
    assert_eq!(
        [&worksheet_html, &key_html].map(|html| html.matches("<article>").count()),
        [3, 3]
    );
    for fragment in ["class=\"radicand\"", "<mtable>", "Solution"] {
        assert!(
            key_html.contains(fragment) && !worksheet_html.contains(fragment),
            "{fragment}"
        );
    }
    assert!(!worksheet_html.contains("http") && !worksheet_html.contains("src="));
    let extract_givens = |html: &str, variant| {
        html.split("class=\"givens\"")
            .nth(variant)
            .unwrap()
            .split("</p>")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        extract_givens(&worksheet_html, 2),
        extract_givens(&key_html, 2)
    );
    assert_ne!(
        extract_givens(&worksheet_html, 1),
        extract_givens(&worksheet_html, 2)
    );
    assert_eq!(
        extract_givens(&generate_worksheet_and_key(&quiz, &["--seed", "9"])[0], 1),
        extract_givens(&worksheet_html, 2)
    );
}

#[test]
fn escapes_lesson_text_in_html() {
    let lesson = build_lesson_source(
        "let.n = { is = 1, label = '<img>' }\n[[page]]\ntitle = '<script>x</script>'\ntext = '[a](javascript:x) `n`'\nquestion = { id = 'q', ask = '<iframe>', answer = 'n' }",
    );
    for html in generate_worksheet_and_key(&lesson, &[]) {
        assert_contains(&html, "&lt;script&gt;");
        for active_markup in ["<script", "<img", "<iframe", "href"] {
            assert_omits(&html, active_markup);
        }
    }
}

#[test]
fn rejects_worksheet_path_of_lesson_or_key() {
    assert_eq!(
        run_cli(
            &["worksheet", "quiz", "--out", "a.html", "--key", "./a.html"],
            ""
        )
        .status,
        2
    );
    assert_eq!(
        run_cli(&["worksheet", "quiz", "--out", "lesson.toml"], "").status,
        2
    );
}

#[test]
fn applies_built_in_diagnoses_to_orbiting_camera() {
    let path = resolve_repository_path("lessons/examples/orbit.toml");
    let rotation = build_environment(["2,1,-2", "0,-1,0", "0,2,-1"])
        .lookup_value("R4")
        .to_input_text();
    let output = run_cli(&[path.to_str().unwrap()], &format!("90\n\n\n{rotation}\n"));
    assert_contains(&output.stdout, "eye (2, 1, −2)");
    assert_contains(&output.stdout, "You left out the translation");
}

#[test]
fn gives_new_lesson_unique_id_and_toml_extension() {
    let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [first, second] = directories.each_ref().map(|directory| {
        assert_contains(
            &run_in_directory(directory.path(), &["new", "quiz"], "").stdout,
            "Wrote quiz.toml",
        );
        assert_contains(
            &run_in_directory(directory.path(), &["quiz"], "").stdout,
            "Self-check quiz",
        );
        fs::read_to_string(directory.path().join("quiz.toml")).unwrap()
    });
    assert_ne!(first, second);
}

#[test]
fn overwrites_only_html_output_with_worksheet() {
    let directory = tempfile::tempdir().unwrap();
    let write_worksheet =
        |name| run_in_directory(directory.path(), &["worksheet", "quiz", "--out", name], "").status;
    for name in ["progress.jsonl", "notes.html"] {
        fs::write(directory.path().join(name), "{\"format\":1}").unwrap();
        assert_eq!(write_worksheet(name), 2);
        assert_eq!(
            fs::read(directory.path().join(name)).unwrap(),
            b"{\"format\":1}"
        );
    }
    fs::write(directory.path().join("a.toml"), build_lesson_source("")).unwrap();
    fs::hard_link(
        directory.path().join("a.toml"),
        directory.path().join("link.html"),
    )
    .unwrap();
    assert_eq!(
        [
            write_worksheet("link.html"),
            write_worksheet("a.html"),
            write_worksheet("a.html")
        ],
        [2, 0, 0]
    );
}

#[test]
fn checks_question_with_given_values_of_its_page() {
    let directory = tempfile::tempdir().unwrap();
    let body = "camera = { eye = [3, 3, 4], center = [1, 1, 3] }\n[[page]]\ntitle = 'P'\ngiven = ['M']\nquestion = { id = 'q', ask = '?', bug = 'M' }";
    fs::write(directory.path().join("a.toml"), build_lesson_source(body)).unwrap();
    let output = run_in_directory(directory.path(), &["check", "a.toml"], "");
    assert_eq!(output.status, 1);
    assert_contains(
        &(output.stdout + &output.stderr),
        "question `q` has no answer",
    );
}

#[test]
fn prints_rank_of_each_item_in_key_of_ordering() {
    let directory = tempfile::tempdir().unwrap();
    let body = "[[page]]\ntitle = 'P'\nquestion = { id = 'q', ask = '?', order = ['First', 'Second', 'Third', 'Fourth'] }";
    fs::write(directory.path().join("a.toml"), build_lesson_source(body)).unwrap();
    let read_file = |name| fs::read_to_string(directory.path().join(name)).unwrap();
    for seed in ["1", "2", "3"] {
        let outputs = ["--out=s.html", "--key=k.html", "--answers=a.html"];
        let arguments = ["worksheet", "a.toml", "--variants=1", "--seed", seed];
        run_in_directory(directory.path(), &[&arguments[..], &outputs].concat(), "");
        let sheet = read_file("s.html");
        let mut items = [
            ("First", "1"),
            ("Second", "2"),
            ("Third", "3"),
            ("Fourth", "4"),
        ];
        items.sort_by_key(|(text, _)| sheet.find(text).unwrap());
        let expected = format!("from the top: {}", items.map(|(_, rank)| rank).join(", "));
        assert_contains(&read_file("k.html"), &expected);
        assert_contains(&read_file("a.html"), &expected);
    }
}
