//! Whatever goes wrong while writing, the old output stays whole.
#![cfg(target_os = "linux")]

use crate::command_line::Workspace;
use crate::tools::*;
use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output};

/// Runs the program over an old output, where no file may grow past 512 bytes.
fn with_tiny_quota(workspace: &Workspace, setup: &str) -> Output {
    fs::write(workspace.path("out.spv"), "old").unwrap();
    let script = format!("{setup} ulimit -c 0; ulimit -f 1; exec \"$0\" in.spv -o out.spv");
    let output = feed(
        Command::new("sh")
            .current_dir(workspace.path(""))
            .args(["-c", &script])
            .arg(program().get_program()),
        &[],
    );
    assert_eq!(workspace.read("out.spv"), b"old");
    output
}

#[test]
fn a_full_disk_leaves_the_old_output_and_no_litter() {
    let workspace = Workspace::new();
    let output = with_tiny_quota(&workspace, "trap '' XFSZ;");
    assert!(
        output.status.code() == Some(1) && text(&output.stderr).contains("cannot write out.spv")
    );
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 2);
    assert!(text(&workspace.run(&["in.spv", "-o", "/dev/full"], 1).stderr).contains("No space"));
}

#[test]
fn a_kill_in_the_middle_of_writing_leaves_the_old_output() {
    assert!(
        with_tiny_quota(&Workspace::new(), "")
            .status
            .signal()
            .is_some()
    );
}

#[test]
fn a_read_only_folder_leaves_the_old_output() {
    const NOBODY: u32 = 65534;
    let workspace = Workspace::new();
    fs::write(workspace.path("out.spv"), "old").unwrap();
    // Root may write anywhere, and another user may not be able to reach the build folder.
    filter(
        Command::new("cp")
            .arg(program().get_program())
            .arg(workspace.path("program")),
        &[],
    )
    .unwrap();
    let mut command = Command::new(workspace.path("program"));
    if fs::metadata(workspace.path("out.spv")).unwrap().uid() == 0 {
        command.uid(NOBODY);
    }
    fs::set_permissions(workspace.path(""), Permissions::from_mode(0o555)).unwrap();
    let output = feed(
        command
            .current_dir(workspace.path(""))
            .args(["in.spv", "-o", "out.spv"]),
        &[],
    );
    fs::set_permissions(workspace.path(""), Permissions::from_mode(0o755)).unwrap();
    assert!(
        text(&output.stderr).contains("cannot write out.spv"),
        "{}",
        text(&output.stderr)
    );
    assert_eq!(
        (output.status.code(), &workspace.read("out.spv")[..]),
        (Some(1), &b"old"[..])
    );
}

#[test]
fn links_are_followed_and_permissions_kept() {
    let workspace = Workspace::new();
    let mode = |name| fs::metadata(workspace.path(name)).unwrap().mode() & 0o777;
    symlink("target.spv", workspace.path("link.spv")).unwrap();
    workspace.run(&["in.spv", "-o", "link.spv"], 0);
    fs::write(workspace.path("ordinary"), "").unwrap();
    assert_eq!(mode("target.spv"), mode("ordinary"));
    fs::set_permissions(workspace.path("target.spv"), Permissions::from_mode(0o640)).unwrap();
    workspace.run(&["-O0", "in.spv", "-o", "link.spv"], 0);
    assert!(workspace.path("link.spv").is_symlink() && mode("target.spv") == 0o640);
    assert!(workspace.read("target.spv") == optimize(&workspace.read("in.spv"), &["-O0"]));
}

#[test]
fn dev_null_stays_a_device() {
    Workspace::new().run(&["in.spv", "-o", "/dev/null"], 0);
    assert!(
        fs::metadata("/dev/null")
            .unwrap()
            .file_type()
            .is_char_device()
    );
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let workspace = Workspace::new();
    for args in [
        &["in.spv", "-o", "-"][..],
        &["in.spv", "-o", "out.spv", "--print-ir"],
        &["--list-passes"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = program()
            .current_dir(workspace.path(""))
            .args(args)
            .stdout(writer)
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1))
                && !text(&output.stderr).contains("panicked"),
            "{args:?}"
        );
    }
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let workspace = Workspace::new();
    let full = || fs::File::options().write(true).open("/dev/full").unwrap();
    let command = |args: [&str; 3]| {
        let mut command = program();
        command
            .current_dir(workspace.path(""))
            .arg("in.spv")
            .args(args);
        command
    };
    for flag in ["--stats", "--stats=json", "--print-ir"] {
        let output = command([flag, "-o", "a"]).stdout(full()).output().unwrap();
        let message = text(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains("standard output: No space"),
            "{flag}: {message}"
        );
        let output = command([flag, "-o", "-"]).stderr(full()).output().unwrap();
        assert!(output.status.code() == Some(1) && output.stdout == workspace.read("a"));
    }
}
