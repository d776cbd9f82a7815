use std::process::Command;

#[test]
fn the_optimized_shader_counts_the_steps() {
    let output = Command::new(env!("CARGO_BIN_EXE_compute-example"))
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "[0, 1, 7, 8, 16, 111]\n",
        "{output:?}"
    );
}
