//! The commands in the README and the docs, run as they stand.
#![cfg(unix)]

use crate::command_line::Workspace;
use crate::formats::SAMPLES;
use crate::sources::WGSL;
use crate::tools::*;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

fn shell_blocks(page: &str) -> Vec<String> {
    let page = fs::read_to_string(in_project(page)).unwrap();
    let blocks = page.split("```sh\n").skip(1);
    Vec::from_iter(blocks.map(|rest| rest.split_once("```").unwrap().0.into()))
}

/// Runs a script that must succeed, in which `spv-nir-opt` is the program under test.
fn run(workspace: &Workspace, script: &str) -> String {
    let script = script.replace("spv-nir-opt ", "\"$0\" ");
    let mut shell = Command::new("sh");
    shell
        .current_dir(workspace.path(""))
        .args(["-ec", &script])
        .arg(program().get_program());
    text(&filter(&mut shell, &[]).unwrap_or_else(|error| panic!("{script}\n{error}")))
}

#[test]
fn the_commands_of_the_readme_work() {
    let workspace = Workspace::new();
    symlink(in_project("shaders"), workspace.path("shaders")).unwrap();
    fs::write(workspace.path("shader.wgsl"), WGSL).unwrap();
    let script = shell_blocks("README.md").concat();
    // The program is built already, and these are the tests.
    let is_run = |line: &&str| !line.starts_with("cargo install") && *line != "tools/test";
    for line in script.lines().filter(is_run) {
        run(
            &workspace,
            &line.replace("cargo run --release --", "spv-nir-opt"),
        );
    }
    let small = SAMPLES.map(|name| format!("small/{name}.spv"));
    for name in small
        .iter()
        .map(String::as_str)
        .chain(["lighting.spv", "out.spv"])
    {
        validate(&workspace.read(name), VULKAN).unwrap();
    }
}

#[test]
fn the_script_for_bisecting_finds_the_run_at_fault() {
    let workspace = Workspace::new();
    // The fault to find is the loss of the last call.
    let judge = "#!/bin/sh\nspirv-dis \"$1\" | grep -q OpFunctionCall\n";
    fs::write(workspace.path("judge"), judge).unwrap();
    fs::set_permissions(workspace.path("judge"), Permissions::from_mode(0o755)).unwrap();
    // A file that this process has written may still be open in a child, and then cannot be run.
    run(&workspace, "cp judge is-good");
    let report = run(&workspace, &shell_blocks("docs/passes.md").concat());
    assert!(
        report.ends_with(": inline\n") || report.ends_with(": remove-unused\n"),
        "{report}"
    );
    let has_call = |name| disassemble(&workspace.read(name), &[]).contains("OpFunctionCall");
    assert!(has_call("good.spv") && !has_call("bad.spv"));
}
