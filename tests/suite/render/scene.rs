//! Tests the 3D scene: projection, labels, animation and mouse input.

use std::time::Duration;

use lookat_tutor::{
    FloatCamera, Panel, Picture, Raster, TransformOrder, Viewpoint, Visibility, interpolate_pose,
    project_point,
};
use nalgebra::{Matrix4, Vector3};

use crate::support::{LookupByName, TEST_CAMERA, TuiDriver, build_environment};

const CAMERAS: [[&str; 3]; 7] = [
    TEST_CAMERA,
    ["0,0,5", "0,0,0", "0,1,0"],
    ["0,0,-5", "0,0,0", "0,1,0"],
    ["0.1,6,0", "0,0,0", "0,1,0"],
    ["600,480,640", "0,0,0", "0,1,0"],
    ["3e-9,3e-9,4e-9", "0,0,0", "1,1,0"],
    ["1000,1,1003", "1001,0,1000", "0,0,1"],
];

fn build_picture(camera: [&str; 3]) -> Picture {
    let environment = build_environment(camera);
    Picture::new(
        &Visibility::with_all_shown(&environment),
        &["u", "v", "w"].map(|name| environment.lookup_symbol(name)),
        &[],
    )
    .unwrap()
}

#[test]
fn projects_center_to_origin_and_up_upward_and_clips_points_behind_eye() {
    for FloatCamera {
        eye,
        center,
        up,
        view,
        ..
    } in CAMERAS.map(|camera| build_picture(camera).camera.unwrap())
    {
        let distance = (eye - center).norm();
        let project_point =
            |point: Vector3<f64>| project_point((view * point.push(1.0)).xyz(), distance / 100.0);
        assert!(project_point(center).unwrap().amax() < 1e-9);
        let above = project_point(center + up.normalize() * distance / 10.0).unwrap();
        assert!(above.x.abs() < 1e-9 && above.y > 0.0);
        assert_eq!(project_point(eye * 2.0 - center), None);
    }
}

#[test]
fn draws_both_transform_orders_at_one_scale() {
    let picture = build_picture(TEST_CAMERA);
    let [first, second] = TransformOrder::ALL.map(|order| {
        let panel = Panel::Animation(order);
        picture.render_panel(panel, (38, 12), Viewpoint::default(), 0.0)
    });
    assert_eq!(first.primitives, second.primitives);
}

#[test]
fn draws_nothing_through_matrix_facing_away() {
    let picture = build_picture(TEST_CAMERA);
    let view = picture.camera.unwrap().view;
    let count_dots = |matrix| {
        Raster::from_drawing(&picture.render_panel(
            Panel::CameraView("", matrix),
            (40, 20),
            Viewpoint::default(),
            0.0,
        ))
        .dots
        .len()
    };
    assert!(count_dots(view) > 100);
    assert_eq!(
        count_dots(Matrix4::new_nonuniform_scaling(&Vector3::new(-1.0, 1.0, -1.0)) * view),
        0
    );
}

#[test]
fn animates_identity_to_view_matrix_and_reports_reversed_order_outcome() {
    for camera in CAMERAS.map(|camera| build_picture(camera).camera.unwrap()) {
        assert_eq!(
            interpolate_pose(TransformOrder::TranslateFirst, &camera, 0.0),
            Matrix4::identity()
        );
        assert!(
            (interpolate_pose(TransformOrder::TranslateFirst, &camera, 1.0) - camera.view).amax()
                < 1e-9
        );
    }
    assert!(
        TransformOrder::RotateFirst
            .describe_outcome(&build_picture(CAMERAS[0]).camera.unwrap())
            .contains("misses")
    );
    assert!(
        TransformOrder::RotateFirst
            .describe_outcome(&build_picture(CAMERAS[1]).camera.unwrap())
            .contains("correct too")
    );
}

#[test]
fn labels_every_arrow_without_overlap() {
    for (camera, size) in CAMERAS
        .into_iter()
        .flat_map(|camera| [(50, 16), (48, 20), (100, 28)].map(|size| (camera, size)))
    {
        let labels = Raster::from_drawing(&build_picture(camera).render_panel(
            Panel::World,
            size,
            Viewpoint::default(),
            0.0,
        ))
        .labels;
        for name in ["u", "v", "w", "eye", "center"] {
            assert!(
                labels.iter().any(|label| label.text == name),
                "{name} on {camera:?}"
            );
        }
        let mut cells: Vec<_> = labels
            .iter()
            .flat_map(|label| {
                (label.column..)
                    .take(label.text.len())
                    .map(|column| (label.row, column))
            })
            .collect();
        cells.sort_unstable();
        assert!(cells.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn reaches_each_step_diagram_with_enter() {
    let mut driver = TuiDriver::new();
    let screens: String = (0..40)
        .map(|_| driver.press_keys("Enter").render_screen())
        .collect();
    for title in [
        "The world",
        "Normalizing a",
        "u is normal to up and w",
        "v is normal to w and u",
        "up is 37° from v",
    ] {
        assert!(screens.contains(title), "{title}");
    }
    let environment = build_environment(TEST_CAMERA);
    let collect_titles = |name| {
        Picture::from_formula(&environment, environment.lookup_symbol(name))
            .unwrap()
            .diagrams
            .into_iter()
            .map(|diagram| diagram.title.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        collect_titles("t"),
        ["u · eye ≈ −2.333", "v · eye ≈ 2.333", "w · eye ≈ 3.333"]
    );
    assert_eq!(collect_titles("R"), ["R rotates the axes"]);
}

#[test]
fn draws_v_upward_in_y_up_and_z_up_worlds() {
    for camera in [
        ["3,3,4", "1,1,3", "0,1,0"],
        ["0,3,4", "0,0,0", "0,0,1"],
        ["5,-2,-1", "0,0,0", "0,0,1"],
    ] {
        let drawing =
            build_picture(camera).render_panel(Panel::World, (60, 24), Viewpoint::default(), 0.0);
        let labels = Raster::from_drawing(&drawing).labels;
        let find_label_row = |name| labels.iter().find(|label| label.text == name).unwrap().row;
        assert!(find_label_row("v") < find_label_row("eye"), "{camera:?}");
    }
}

#[test]
fn opens_selects_scrolls_and_orbits_with_mouse() {
    use crossterm::event::{
        Event, KeyModifiers, MouseButton::Left, MouseEvent, MouseEventKind as Kind,
    };
    let send_mouse_event = |driver: &mut TuiDriver, anchor_text: &str, kind, row_offset: u16| {
        let screen = driver.render_screen();
        let (row, line_prefix) = screen
            .lines()
            .enumerate()
            .find_map(|(row, line)| Some((row, line.split_once(anchor_text)?.0)))
            .unwrap();
        let [column, row] =
            [line_prefix.chars().count(), row].map(|coordinate| u16::try_from(coordinate).unwrap());
        driver.ui.handle_event(
            Event::Mouse(MouseEvent {
                kind,
                column: column + 3 * row_offset,
                row: row + row_offset,
                modifiers: KeyModifiers::NONE,
            }),
            &mut driver.app,
        );
    };
    let mut driver = TuiDriver::from_lesson(
        "camera = {}\n[[page]]\ntitle = 'P'\ndraw = []\nquestion = [{ id = 'a', ask = '?', choice = [{ text = 'Yes', correct = true }, { text = 'Never' }] }, { id = 'b', ask = '?', answer = 'R' }]",
    );
    send_mouse_event(&mut driver, "Yes", Kind::Down(Left), 0);
    driver
        .press_keys("Enter")
        .assert_screen_contains("Correct")
        .press_keys("Enter");
    send_mouse_event(&mut driver, "____", Kind::Down(Left), 1);
    driver.assert_screen_contains("Row 2, column 1");
    let mut driver = TuiDriver::new();
    send_mouse_event(&mut driver, "1. The three steps", Kind::Down(Left), 0);
    let before = driver
        .assert_screen_contains("page 1 of")
        .press_keys("Esc|p")
        .render_screen();
    send_mouse_event(&mut driver, "The world", Kind::Down(Left), 1);
    send_mouse_event(&mut driver, "The world", Kind::Drag(Left), 3);
    assert_ne!(driver.render_screen(), before);
    assert_eq!(driver.press_keys("0").render_screen(), before);
    send_mouse_event(&mut driver, "The world", Kind::ScrollUp, 1);
    assert_ne!(driver.render_screen(), before);
    driver
        .press_keys("Esc|PgDn")
        .resize(80, 14)
        .assert_screen_contains("The plan");
    send_mouse_event(&mut driver, "The plan", Kind::ScrollDown, 0);
    driver.assert_screen_contains("↑ more");
}

#[test]
fn plays_animation_only_while_visible_and_supports_pause_and_seek() {
    let mut driver = TuiDriver::new();
    assert!(
        !driver
            .resize(80, 14)
            .press_keys("Enter")
            .repeat_keys("PgDn", 10)
            .ui
            .is_playing()
    );
    driver.resize(80, 24);
    assert!(
        driver
            .press_keys("p")
            .assert_screen_contains("1. translating")
            .ui
            .is_playing()
    );
    assert!(!driver.press_keys(" ").ui.is_playing());
    driver
        .repeat_keys("Right", 12)
        .assert_screen_contains("2. translating")
        .press_keys(" ")
        .ui
        .advance_animation(Duration::from_secs(9));
    assert!(
        !driver
            .assert_screen_contains("the eye misses the origin")
            .ui
            .is_playing()
    );
}

#[test]
fn updates_values_and_scene_on_camera_change_and_resets_orbit() {
    let mut driver = TuiDriver::new();
    let before = driver
        .open_entry_by_title("Explore")
        .press_keys("p")
        .render_screen();
    assert_ne!(driver.press_keys("a|w|+").render_screen(), before);
    assert_eq!(driver.press_keys("0").render_screen(), before);
    let rolled = driver
        .press_keys("Tab|Tab|x")
        .assert_screen_contains("(0.5, 1, 0)")
        .render_screen();
    assert_ne!(
        rolled.split("Through").nth(1),
        before.split("Through").nth(1)
    );
}

#[test]
fn resets_zoom_on_new_page_and_redraws_on_camera_change() {
    let mut drivers = [TuiDriver::new(), TuiDriver::new()];
    let [zoomed, unzoomed] = drivers
        .each_mut()
        .map(|driver| driver.resize(120, 40).press_keys("Enter"));
    assert_ne!(
        zoomed.press_keys("+++").render_screen(),
        unzoomed.render_screen()
    );
    assert_eq!(
        zoomed.press_keys("PgDn").render_screen(),
        unzoomed.press_keys("PgDn").render_screen()
    );
    let extract_braille = |driver: &mut TuiDriver| {
        driver
            .render_screen()
            .matches(|c| ('⠁'..='⣿').contains(&c))
            .collect::<String>()
    };
    let mut explore_driver = TuiDriver::new();
    let before = extract_braille(
        explore_driver
            .resize(120, 40)
            .open_entry_by_title("Explore"),
    );
    assert_ne!(extract_braille(explore_driver.press_keys("x")), before);
    assert_eq!(extract_braille(explore_driver.press_keys("X")), before);
}
