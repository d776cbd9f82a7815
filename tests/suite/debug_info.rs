//! Debug information changes no code, and still describes the source afterwards.

use crate::formats::SAMPLES;
use crate::tools::*;
use regex::Regex;

/// The opcodes in the functions, without those that only describe them.
fn executable_code(module: &[u8]) -> Vec<String> {
    let listing = disassemble(module, &["--raw-id"]);
    let code = listing
        .lines()
        .skip_while(|line| !line.contains("OpFunction "));
    let ids = Regex::new("%[0-9]+").unwrap();
    code.filter(|line| !line.contains("Line") && !line.contains("Debug"))
        .map(|line| ids.replace_all(line.trim(), "%").into())
        .collect()
}

#[test]
fn the_code_is_the_same_as_without() {
    for name in SAMPLES {
        for level in ["-O", "-Os"] {
            let code = |flags| executable_code(&optimize(&sample(name, flags), &[level]));
            assert_eq!(code(&["-g"]), code(&[]), "{name}");
            assert_eq!(code(&["-gVS"]), code(&[]), "{name}");
        }
    }
}

const SOURCE: &str = "#version 450
layout(binding = 0) buffer Data { float f[4]; };
float inner(float x) {
    float wave = sin(x);
    return wave * wave;
}
float outer(float x) { return inner(x) + 1.0; }
void main() {
    f[1] = outer(f[0]);
    f[2] = cos(f[3]);
}";

/// The optimized module as text, with ways to find a line in it.
struct Listing(String);

impl Listing {
    fn new(flag: &str) -> Self {
        Self(disassemble(
            &optimize(&compile(SOURCE, "comp", VULKAN, &[flag]), &[]),
            &[],
        ))
    }

    /// The words after the last `marker` that comes before `instruction`.
    fn before(&self, instruction: &str, marker: &str) -> Vec<&str> {
        let (_, rest) = self.0[..self.0.find(instruction).unwrap()]
            .rsplit_once(marker)
            .unwrap();
        rest.lines().next().unwrap().split_whitespace().collect()
    }

    /// The words after the `=` that defines `id`, without those that all extended instructions have.
    fn definition(&self, id: &str) -> Vec<&str> {
        let line = self
            .0
            .lines()
            .find_map(|line| line.trim().strip_prefix(id)?.strip_prefix(" = "))
            .unwrap();
        line.split_whitespace()
            .skip(if line.starts_with("OpExtInst") { 3 } else { 0 })
            .collect()
    }

    fn name_of(&self, id: &str) -> &str {
        self.definition(self.definition(id)[1])[1].trim_matches('"')
    }
}

#[test]
fn lines_point_at_the_source_of_each_instruction() {
    let (plain, rich) = (Listing::new("-g"), Listing::new("-gVS"));
    assert_eq!(
        [
            plain.before(" Sin ", "OpLine")[1],
            plain.before(" Cos ", "OpLine")[1]
        ],
        ["4", "10"]
    );
    assert_eq!(
        [
            rich.before(" Sin ", "DebugLine")[1],
            rich.before(" Cos ", "DebugLine")[1]
        ],
        ["%uint_4", "%uint_10"]
    );
}

#[test]
fn inlined_code_keeps_its_chain_of_scopes() {
    let listing = Listing::new("-gVS");
    let scope = listing.before(" Sin ", "DebugScope");
    let in_outer = listing.definition(scope[1]);
    let in_main = listing.definition(in_outer[3]);
    assert_eq!(
        [scope[0], in_outer[2], in_main[2]].map(|id| listing.name_of(id)),
        ["inner", "outer", "main"]
    );
    assert_eq!([in_outer[1], in_main[1]], ["%uint_7", "%uint_9"]);
    assert_eq!(listing.before(" Cos ", "DebugScope").len(), 1);
}

#[test]
fn promoted_variables_keep_their_values() {
    let listing = Listing::new("-gVS");
    let record = listing.before("OpFMul", "DebugValue");
    assert_eq!(
        (listing.name_of(record[0]), listing.definition(record[1])[0]),
        ("wave", "Sin")
    );
}
