// Fill in look_at, and then:  rustc FILE -o lookat && lookat-tutor test -- ./lookat

/// The view matrix, as m[row][column].
#[allow(unused_variables)]
fn look_at(eye: [f64; 3], center: [f64; 3], up: [f64; 3]) -> [[f64; 4]; 4] {
    [
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]
}

fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    let n: Vec<f64> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    for [a, b, c, d] in look_at([n[0], n[1], n[2]], [n[3], n[4], n[5]], [n[6], n[7], n[8]]) {
        println!("{a:.6} {b:.6} {c:.6} {d:.6}");
    }
}
