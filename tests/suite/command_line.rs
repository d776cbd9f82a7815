//! Arguments, files and exit codes.

use crate::formats::SAMPLES;
use crate::tools::*;
use std::fs;
use std::process::Output;

/// A folder that the program runs in, with `in.spv`.
pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        fs::copy(
            in_project("shaders/lighting.frag.spv"),
            workspace.path("in.spv"),
        )
        .unwrap();
        workspace
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs the program, which must exit with `status`.
    #[track_caller]
    pub fn run(&self, args: &[&str], status: i32) -> Output {
        let output = feed(program().current_dir(&self.0).args(args), &[]);
        assert_eq!(
            output.status.code(),
            Some(status),
            "{args:?}: {}",
            text(&output.stderr)
        );
        output
    }
}

#[test]
fn success_is_silent_and_the_default_is_dash_o() {
    let workspace = Workspace::new();
    let output = workspace.run(&["in.spv", "-o", "out.spv"], 0);
    assert!(output.stdout.is_empty() && output.stderr.is_empty());
    workspace.run(&["-O", "in.spv", "-o", "with spaces.spv"], 0);
    let expected = optimize(&workspace.read("in.spv"), &[]);
    assert!(workspace.read("out.spv") == expected && workspace.read("with spaces.spv") == expected);
}

#[test]
fn the_output_may_be_the_input() {
    let workspace = Workspace::new();
    let expected = optimize(&workspace.read("in.spv"), &[]);
    workspace.run(&["in.spv", "-o", "in.spv"], 0);
    assert!(workspace.read("in.spv") == expected);
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 1);
}

#[test]
fn many_inputs_give_the_same_bytes_as_one_at_a_time_and_a_bad_one_stops_nothing() {
    let workspace = Workspace::new();
    fs::write(workspace.path("bad.spv"), "oops").unwrap();
    for name in SAMPLES {
        fs::write(workspace.path(name), sample(name, &[])).unwrap();
    }
    for jobs in ["1", "3"] {
        let folder = format!("new/{jobs}");
        let output = workspace.run(
            &[&["bad.spv", "-j", jobs, "--out-dir", &folder], &SAMPLES[..]].concat(),
            1,
        );
        assert!(text(&output.stderr).contains("bad.spv"));
        assert!(!workspace.path(&folder).join("bad.spv").exists());
        for name in SAMPLES {
            assert!(
                workspace.read(&format!("{folder}/{name}")) == optimize(&workspace.read(name), &[])
            );
        }
    }
}

#[test]
fn bad_usage_exits_with_2_and_writes_nothing() {
    let workspace = Workspace::new();
    for (args, complaint) in [
        (&["in.spv"][..], "required"),
        (
            &["in.spv", "-o", "a", "--out-dir", "b"],
            "cannot be used with",
        ),
        (&["in.spv", "other.spv", "-o", "a"], "--out-dir"),
        (
            &["in.spv", "sub/in.spv", "--out-dir", "a"],
            "would both be written",
        ),
        (&["-", "--out-dir", "a"], "no file name"),
        (&["in.spv", "-O3", "-o", "a"], "-Os"),
        (&["in.spv", "--print-ir=nonsense", "-o", "a"], "nonsense"),
    ] {
        let message = text(&workspace.run(args, 2).stderr);
        assert!(message.contains(complaint), "{args:?}: {message}");
    }
    assert!(!workspace.path("a").exists());
}

#[test]
fn failed_reads_and_writes_exit_with_1_and_name_the_file() {
    let workspace = Workspace::new();
    assert!(
        text(&workspace.run(&["gone.spv", "-o", "a"], 1).stderr).contains("cannot read gone.spv")
    );
    assert!(
        text(&workspace.run(&["in.spv", "-o", "no/a"], 1).stderr).contains("cannot write no/a")
    );
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let message = text(
        &Workspace::new()
            .run(&["\x1b[2Jgone.spv", "-o", "a"], 1)
            .stderr,
    );
    assert!(
        message.contains("gone.spv") && !message.contains('\x1b'),
        "{message:?}"
    );
}

#[test]
fn stats_show_both_sizes_and_stay_out_of_a_piped_module() {
    let workspace = Workspace::new();
    let report = text(
        &workspace
            .run(&["in.spv", "-o", "out.spv", "--stats"], 0)
            .stdout,
    );
    let sizes = format!(
        "{} -> {}",
        workspace.read("in.spv").len(),
        workspace.read("out.spv").len()
    );
    assert!(report.contains(&sizes), "{report}");
    let piped = workspace.run(&["in.spv", "-o", "-", "--stats"], 0);
    assert!(piped.stdout == workspace.read("out.spv") && text(&piped.stderr) == report);
}

#[test]
fn print_ir_shows_one_pass_or_all() {
    let workspace = Workspace::new();
    let all = text(
        &workspace
            .run(&["--print-ir", "in.spv", "-o", "a"], 0)
            .stdout,
    );
    assert!(all.contains("; after lift") && all.contains("; after to-ssa") && all.contains("Loop"));
    let one = text(
        &workspace
            .run(&["--print-ir=inline", "in.spv", "-o", "a"], 0)
            .stdout,
    );
    assert!(one.contains("; after inline") && !one.contains("; after to-ssa"));
}

#[test]
fn help_is_short_and_there_are_completions_and_a_version() {
    let printed = |args| text(&Workspace::new().run(args, 0).stdout);
    let help = printed(&["--help"]);
    assert!(
        help.contains("Examples:") && help.lines().count() < 35,
        "{help}"
    );
    assert!(printed(&["--help-all"]).contains("--legalize-hlsl"));
    assert!(printed(&["--completions", "bash"]).contains("--out-dir"));
    assert!(printed(&["--version"]).contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn json_keeps_a_name_as_text_and_lists_failures() {
    let workspace = Workspace::new();
    let name = "a\"\\\x1b.spv";
    let report = workspace
        .run(&["in.spv", name, "--out-dir", "out", "--stats=json"], 1)
        .stdout;
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert!(report["files"][1]["input"] == name && report["files"][1]["error"].is_string());
    assert_eq!(
        report["files"][0]["before"]["bytes"],
        workspace.read("in.spv").len()
    );
}

#[test]
fn quiet_drops_warnings_but_not_errors_or_reports() {
    let workspace = Workspace::new();
    let mut module = words(&workspace.read("in.spv"));
    let at = find(&module, spirv::Op::FMul)[0];
    module[at] = module[at] & 0xffff_0000 | 7777;
    fs::write(workspace.path("new.spv"), bytes(&module)).unwrap();
    let loud = workspace.run(&["new.spv", "-o", "a"], 0);
    assert!(text(&loud.stderr).starts_with("warning: new.spv"));
    let quiet = workspace.run(&["--quiet", "new.spv", "-o", "b", "--stats=json"], 0);
    assert!(quiet.stderr.is_empty() && text(&quiet.stdout).contains("7777"));
    assert!(workspace.read("a") == workspace.read("b"));
    let failed = workspace.run(&["-q", "new.spv", "gone.spv", "--out-dir", "out"], 1);
    let message = text(&failed.stderr);
    assert!(
        message.contains("gone.spv") && !message.contains("new.spv"),
        "{message}"
    );
}

#[test]
fn stats_need_no_output() {
    let workspace = Workspace::new();
    let alone = workspace.run(&["in.spv", "--stats"], 0).stdout;
    let several = workspace.run(&[".", "in.spv", "--stats=json"], 0).stdout;
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 1);
    assert!(alone == workspace.run(&["in.spv", "-o", "a", "--stats"], 0).stdout);
    let report: serde_json::Value = serde_json::from_slice(&several).unwrap();
    assert_eq!(
        report["total"]["after"]["bytes"],
        2 * workspace.read("a").len()
    );
    assert_eq!(
        report["files"][1].get("output"),
        Some(&serde_json::Value::Null)
    );
    let piped = filter(program().arg("--stats"), &workspace.read("in.spv"));
    assert!(text(&piped.unwrap()).contains("standard input"));
}
