//! Runs the Khronos tools and the program under test.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The environment of the modules in `shaders/` and of those that tests write inline.
pub const VULKAN: &str = "vulkan1.1";

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files in a folder of the project, sorted. There must be some.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(in_project(folder)).unwrap();
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    files.sort();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}

pub fn program() -> Command {
    Command::new(env!("CARGO_BIN_EXE_spv-nir-opt"))
}

/// Runs a command to its end, with `input` on its standard input.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| {
        panic!(
            "cannot run {:?}: {error}. Run tools/test, which installs the tools.",
            command.get_program()
        )
    });
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A program that refuses its arguments never reads.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The standard output of a command that succeeds, or else all that it printed.
pub fn filter(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    let output = feed(command, input);
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(format!(
            "{:?}: {}{}",
            command.get_program(),
            text(&output.stdout),
            text(&output.stderr)
        )),
    }
}

pub fn assemble(source: &str, env: &str) -> Vec<u8> {
    let mut command = Command::new("spirv-as");
    filter(
        command.args(["--target-env", env, "-o", "-", "-"]),
        source.as_bytes(),
    )
    .unwrap()
}

/// Compiles GLSL for a stage such as `comp`.
pub fn compile(source: &str, stage: &str, env: &str, flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let name = format!("shader.{stage}");
    std::fs::write(folder.path().join(&name), source).unwrap();
    let mut command = Command::new("glslang");
    command
        .current_dir(&folder)
        .args(flags)
        .args([&name, "-o", "shader.spv"]);
    if env.starts_with("opengl") {
        // By default glslang allows one binding of atomic counters.
        let limits = text(&filter(Command::new("glslang").arg("-c"), &[]).unwrap());
        std::fs::write(
            folder.path().join("limits.conf"),
            limits + "\nMaxAtomicCounterBindings 8\n",
        )
        .unwrap();
        command.args(["-G", "limits.conf"]);
    } else {
        command.args(["--target-env", env]);
    }
    filter(&mut command, &[]).unwrap_or_else(|error| panic!("{error}\n{source}"));
    std::fs::read(folder.path().join("shader.spv")).unwrap()
}

/// Compiles one of the project's shaders, by its name in `shaders/`.
pub fn sample(name: &str, flags: &[&str]) -> Vec<u8> {
    let source = std::fs::read_to_string(in_project("shaders").join(name)).unwrap();
    compile(&source, name.rsplit('.').next().unwrap(), VULKAN, flags)
}

pub fn validate(module: &[u8], env: &str) -> Result<(), String> {
    filter(
        Command::new("spirv-val").args(["--target-env", env, "-"]),
        module,
    )
    .map(drop)
}

pub fn disassemble(module: &[u8], flags: &[&str]) -> String {
    text(
        &filter(
            Command::new("spirv-dis")
                .args(flags)
                .args(["--no-header", "-"]),
            module,
        )
        .unwrap(),
    )
}

/// Optimizes with the program, which must stay silent and write a valid module.
pub fn try_optimize(module: &[u8], flags: &[&str], env: &str) -> Result<Vec<u8>, String> {
    let output = feed(program().args(flags).args(["-", "-o", "-"]), module);
    if !output.status.success() || !output.stderr.is_empty() {
        return Err(format!("{}: {}", output.status, text(&output.stderr)));
    }
    validate(&output.stdout, env).map(|()| output.stdout)
}

pub fn optimize(module: &[u8], flags: &[&str]) -> Vec<u8> {
    try_optimize(module, flags, VULKAN).unwrap_or_else(|error| panic!("{flags:?}: {error}"))
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&chunk| u32::from_le_bytes(chunk))
        .collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The index of the first word of each instruction with this opcode.
pub fn find(words: &[u32], op: spirv::Op) -> Vec<usize> {
    let starts = std::iter::successors(Some(5), |&start| {
        Some(start + (*words.get(start)? >> 16) as usize)
    });
    starts
        .filter(|&start| {
            words
                .get(start)
                .is_some_and(|word| word & 0xffff == op as u32)
        })
        .collect()
}
