//! Shows each pass alone: a file in `tests/snapshots` holds a shader, and its IR before and after.

use crate::cases::PRELUDE;
use crate::tools::{VULKAN, compile, disassemble, files_in, validate};
use regex::{Captures, Regex};
use spv_nir_opt::{Optimizer, Output, Pass};
use std::collections::HashMap;
use std::path::Path;

const FOLDER: &str = "tests/snapshots";
/// If this is set, the expected text is rewritten.
const UPDATE: &str = "SPV_UPDATE_SNAPSHOTS";
/// Where the expected text starts. It is a comment, and runs to the end of the file.
const START: &str = "\n/* before\n";

/// Reading one of these takes one instruction, where a buffer takes four.
const FRAGMENT_PRELUDE: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) in vec4 v;
layout(location = 3) flat in int n;
layout(location = 0) out float x;
layout(location = 1) out float y;
layout(location = 2) out vec4 color;
";

fn name_of(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn directive<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    let mut comments = source.lines().filter_map(|line| line.strip_prefix("// "));
    comments.find_map(|comment| comment.strip_prefix(key)?.strip_prefix(": "))
}

fn build(path: &Path, source: &str) -> Vec<u8> {
    let stage = path.extension().unwrap().to_str().unwrap();
    let prelude = match stage {
        _ if source.contains("#version") => "",
        "frag" => FRAGMENT_PRELUDE,
        _ => PRELUDE,
    };
    compile(&format!("{prelude}{source}"), stage, VULKAN, &[])
}

/// The output of some passes, and the IR right after the last.
fn run(input: &[u8], passes: &[&str]) -> Result<(Output, String), String> {
    let last = passes.last().copied().unwrap_or("lift");
    let optimizer = Optimizer::new().passes(passes.to_vec());
    let output = optimizer.print_ir(Some(last)).optimize_bytes(input);
    let output = output.map_err(|error| error.to_string())?;
    if let [warning, ..] = output.warnings() {
        return Err(format!("warning: {warning}"));
    }
    validate(&output.to_bytes(), VULKAN)?;
    // Later dumps are from the cleanup after masked stores.
    let runs = passes.iter().filter(|&&pass| pass == last).count().max(1);
    let heading = format!("; after {last}\n");
    let ir = output.ir().split(&heading).nth(runs);
    let ir = ir.ok_or(format!("{last} has not run"))?.to_string();
    Ok((output, ir))
}

/// Leaves out the global variables that the other text declares alike.
fn without_shared_globals(ir: &str, other: &str) -> String {
    let is_shared = |line: &str| line.starts_with('@') && other.lines().any(|same| same == line);
    Vec::from_iter(ir.lines().filter(|line| !is_shared(line))).join("\n")
}

fn matching_lines(output: &Output, pattern: &str) -> String {
    let regex = Regex::new(pattern).unwrap();
    let listing = disassemble(&output.to_bytes(), &["--no-indent"]);
    Vec::from_iter(listing.lines().filter(|line| regex.is_match(line))).join("\n")
}

/// Numbers globals, and the values and labels of each function, in order of appearance.
fn renumbered(text: &str) -> String {
    let mut seen: HashMap<String, HashMap<String, usize>> = HashMap::new();
    let regex = Regex::new(r"(?m)^fn |(%|@|\bL)(\d+)\b").unwrap();
    let text = regex.replace_all(text.trim(), |found: &Captures| {
        let Some(kind) = found.get(1).map(|kind| kind.as_str()) else {
            seen.retain(|kind, _| kind == "@");
            return found[0].to_string();
        };
        let numbers = seen.entry(kind.into()).or_default();
        let next = numbers.len();
        format!("{kind}{}", numbers.entry(found[2].into()).or_insert(next))
    });
    text.into_owned()
}

/// The text that should follow the source.
fn snapshot(path: &Path, source: &str) -> Result<String, String> {
    let input = build(path, source);
    let prepare = directive(source, "prepare").into_iter();
    let mut passes = Vec::from_iter(prepare.flat_map(|names| names.split(", ")));
    let (old, old_ir) = run(&input, &passes)?;
    passes.push(name_of(path));
    let (new, new_ir) = run(&input, &passes)?;
    let texts = match directive(source, "disassembly") {
        Some(pattern) => [&old, &new].map(|output| matching_lines(output, pattern)),
        None => [
            without_shared_globals(&old_ir, &new_ir),
            without_shared_globals(&new_ir, &old_ir),
        ],
    };
    let [before, after] = texts.map(|text| renumbered(&text));
    if before == after {
        return Err(format!("the pass changes nothing in\n{before}"));
    }
    Ok(format!("{START}{before}\n*/\n\n/* after\n{after}\n*/\n"))
}

fn check(path: &Path) -> Result<(), String> {
    let file = std::fs::read_to_string(path).unwrap();
    let (source, expected) = file.split_at(file.find(START).unwrap_or(file.len()));
    let actual = snapshot(path, source)?;
    if actual != expected {
        if std::env::var_os(UPDATE).is_none() {
            return Err(format!("the text differs. {UPDATE}=1 makes it{actual}"));
        }
        std::fs::write(path, format!("{source}{actual}")).unwrap();
    }
    Ok(())
}

#[test]
fn each_pass_does_what_its_snapshot_shows() {
    let failures = Vec::from_iter(files_in(FOLDER).iter().filter_map(|path| {
        let problem = check(path).err()?;
        Some(format!("{}: {problem}", path.display()))
    }));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_pass_has_a_snapshot() {
    let files = files_in(FOLDER);
    let is_missing = |&pass: &&str| files.iter().all(|path| name_of(path) != pass);
    let missing = Vec::from_iter(Pass::all().map(Pass::name).filter(is_missing));
    assert!(missing.is_empty(), "{FOLDER} lacks {missing:?}");
}

#[test]
fn numbers_do_not_depend_on_positions() {
    assert_eq!(
        renumbered("fn @9(%7) L4 %17.L5x %7 @3 8u\nfn @3 %17 L2 @9"),
        "fn @0(%0) L0 %1.L5x %0 @1 8u\nfn @1 %0 L0 @0"
    );
}
