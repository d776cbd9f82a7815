//! Folders as input.

use crate::command_line::Workspace;
use crate::sources::WGSL;
use crate::tools::*;
use std::fs;

/// The inputs of a run over a folder, which must succeed in silence.
fn inputs(workspace: &Workspace, folder: &str, out_dir: &str) -> Vec<String> {
    let output = workspace.run(&[folder, "--out-dir", out_dir, "--stats=json"], 0);
    assert_eq!(text(&output.stderr), "");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let files = report["files"].as_array().unwrap();
    Vec::from_iter(
        files
            .iter()
            .map(|file| file["input"].as_str().unwrap().replace('\\', "/")),
    )
}

#[test]
fn a_module_stands_for_the_source_beside_it() {
    let workspace = Workspace::new();
    fs::rename(workspace.path("in.spv"), workspace.path("a.frag.spv")).unwrap();
    fs::copy(
        in_project("shaders/lighting.frag"),
        workspace.path("a.frag"),
    )
    .unwrap();
    fs::write(workspace.path("b.wgsl"), WGSL).unwrap();
    let expected = optimize(&workspace.read("a.frag.spv"), &[]);
    for out_dir in ["out", "."] {
        assert_eq!(
            inputs(&workspace, ".", out_dir),
            ["./a.frag.spv", "./b.wgsl"]
        );
        assert!(workspace.read(&format!("{out_dir}/a.frag.spv")) == expected);
        let _ = fs::remove_dir_all(workspace.path("out"));
    }
    // An output of ours is made again, so that it follows its source.
    let first = workspace.read("b.wgsl.spv");
    fs::write(workspace.path("b.wgsl"), WGSL.replace("= 3", "= 5")).unwrap();
    assert_eq!(inputs(&workspace, ".", "."), ["./a.frag.spv", "./b.wgsl"]);
    assert!(workspace.read("b.wgsl.spv") != first);
}

#[test]
fn the_attribute_files_of_macos_are_no_shaders() {
    let workspace = Workspace::new();
    for name in ["._in.spv", "._a.frag"] {
        fs::write(workspace.path(name), b"\0\x05\x16\x07\0\x02\0\0Mac OS X").unwrap();
    }
    assert_eq!(inputs(&workspace, ".", "out"), ["./in.spv"]);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_adds_nothing_and_fails_nothing() {
    let workspace = Workspace::new();
    fs::create_dir_all(workspace.path("shaders/deep")).unwrap();
    for (target, name) in [
        ("../../in.spv", "shaders/deep/a.spv"),
        (".", "shaders/deep/here"),
        ("..", "shaders/deep/up"),
        ("..", "shaders/outside"),
        ("itself.spv", "shaders/itself.spv"),
    ] {
        std::os::unix::fs::symlink(target, workspace.path(name)).unwrap();
    }
    assert_eq!(inputs(&workspace, "shaders", "out"), ["shaders/deep/a.spv"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_does_not_stop_a_folder() {
    let workspace = Workspace::new();
    let link = |name| std::os::unix::fs::symlink("nowhere", workspace.path(name)).unwrap();
    link("notes.txt");
    link(".#a.wgsl");
    workspace.run(&[".", "--out-dir", "out"], 0);
    link("lost.spv");
    assert!(text(&workspace.run(&[".", "--out-dir", "out/2"], 1).stderr).contains("lost.spv"));
    assert!(workspace.read("out/2/in.spv") == workspace.read("out/in.spv"));
}

#[test]
fn a_folder_keeps_its_tree_and_leaves_out_the_outputs() {
    let workspace = Workspace::new();
    fs::create_dir_all(workspace.path("deep/er")).unwrap();
    fs::write(workspace.path("deep/er/a.wgsl"), WGSL).unwrap();
    fs::write(workspace.path("deep/notes.txt"), "no shader").unwrap();
    for out_dir in ["out", "out", "out/", "./out"] {
        let report = workspace
            .run(&[".", "--out-dir", out_dir, "--stats=json"], 0)
            .stdout;
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        assert_eq!(report["files"].as_array().unwrap().len(), 2, "{report}");
        let written =
            workspace.read("out/in.spv").len() + workspace.read("out/deep/er/a.wgsl.spv").len();
        assert_eq!(report["total"]["after"]["bytes"], written);
    }
    for _ in 0..2 {
        workspace.run(&["deep", "--out-dir", "deep"], 0);
    }
    assert!(workspace.read("deep/er/a.wgsl.spv") == workspace.read("out/deep/er/a.wgsl.spv"));
}
