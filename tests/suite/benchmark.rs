//! `tools/benchmark` on a user's folder. Its times are not judged.

use crate::tools::*;
use std::process::Command;

#[test]
fn a_folder_of_modules_gives_a_table_and_a_chart() {
    let folder = tempfile::tempdir().unwrap();
    let (set, chart) = (folder.path().join("a <b>"), folder.path().join("chart.svg"));
    std::fs::create_dir(&set).unwrap();
    std::fs::write(set.join("lighting.spv"), sample("lighting.frag", &[])).unwrap();
    std::fs::write(set.join("broken.spv"), "text").unwrap();
    let mut benchmark = Command::new(in_project("tools/benchmark"));
    benchmark
        .arg(&set)
        .arg("--program")
        .arg(program().get_program())
        .arg("--chart")
        .arg(&chart);
    let table = text(&filter(&mut benchmark, &[]).unwrap());
    let rows: Vec<Vec<_>> = (table.lines().filter(|line| line.starts_with("| a <b>")))
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    assert_eq!(rows.len(), 2, "{table}");
    for row in rows {
        assert!(
            row[2] == "1" && row[3].parse::<f64>().unwrap() < 1.0,
            "{table}"
        );
    }
    assert!(
        std::fs::read_to_string(chart)
            .unwrap()
            .contains("a &lt;b&gt;")
    );
}
