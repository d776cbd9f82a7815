//! WGSL and GLSL as input.

use crate::command_line::Workspace;
use crate::tools::*;
use crate::vulkan::{Work, device};
use spv_nir_opt::{Optimizer, SourceOptions};
use std::fs;

pub const WGSL: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
var<workgroup> untouched: u32;
override scale: u32 = 3;
@compute @workgroup_size(1) fn main() {
    data[0] = data[1] * scale + untouched;
    data[2] = data[1] / data[2];
    data[1] = data[data[3]];
}
";

const GLSL: &str = "#version 450
#define HALF 0.5
layout(location = 0) in vec4 position;
void main() { gl_Position = position * HALF; }
";

fn compiled(name: &str, source: &str, flags: &[&str]) -> Vec<u8> {
    let workspace = Workspace::new();
    fs::write(workspace.path(name), source).unwrap();
    workspace.run(&[&[name, "--out-dir", "out"], flags].concat(), 0);
    let output = workspace.read(&format!("out/{name}.spv"));
    validate(&output, VULKAN).unwrap();
    output
}

fn complaint(name: &str, source: &[u8]) -> String {
    let workspace = Workspace::new();
    fs::write(workspace.path(name), source).unwrap();
    text(&workspace.run(&[name, "-o", "out.spv"], 1).stderr)
}

#[test]
fn wgsl_gets_its_checks_and_its_zeroed_memory() {
    for (flags, scale) in [(&[][..], 3), (&["-D", "scale=5"], 5)] {
        let mut buffers = [vec![0, 7, 0, 99]];
        device().dispatch(
            &words(&compiled("a b.wgsl", WGSL, flags)),
            Work::Workgroups(1),
            &mut buffers,
            &[0],
            &[],
        );
        assert_eq!(buffers[0], [7 * scale, 99, 7, 99]);
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    for (name, source) in [("a.wgsl", WGSL), ("a.vert", GLSL), ("a.vert.glsl", GLSL)] {
        let saved = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        assert!(
            compiled(name, &saved, &[]) == compiled(name, source, &[]),
            "{name}"
        );
    }
}

#[test]
fn a_glsl_comment_may_be_in_windows_1252() {
    let compile = |source: &[u8]| Optimizer::new().optimize_named("a.vert", source).unwrap();
    let saved = [GLSL.as_bytes(), b"// \xa9 Ren\xe9\n"].concat();
    assert_eq!(compile(&saved).words(), compile(GLSL.as_bytes()).words());
}

#[test]
fn options_that_change_behaviour_are_off_until_asked_for() {
    let has =
        |name, source, flags, what| disassemble(&compiled(name, source, flags), &[]).contains(what);
    assert!(
        !has("a.vert", GLSL, &[], "OpFNegate") && has("a.vert", GLSL, &["--flip-y"], "OpFNegate")
    );
    assert!(
        has("a.wgsl", WGSL, &[], "UMin")
            && !has("a.wgsl", WGSL, &["--bounds-checks=unchecked"], "UMin")
    );
    assert!(
        has("a.wgsl", WGSL, &[], "Barrier")
            && !has(
                "a.wgsl",
                WGSL,
                &["--zero-workgroup-memory=false"],
                "Barrier"
            )
    );
    assert!(!has("a.wgsl", WGSL, &[], "OpLine") && has("a.wgsl", WGSL, &["-g"], "OpLine"));
    let optimizer = Optimizer::new().source_options(SourceOptions::new().spirv_minor_version(5));
    assert_eq!(
        optimizer
            .optimize_named("a.wgsl", WGSL.as_bytes())
            .unwrap()
            .words()[1],
        0x0001_0500
    );
}

#[test]
fn errors_show_the_line_and_stay_text() {
    let message = complaint("bad.wgsl", b"fn f() {\n  let x = missing; // \x1b[2J\n}");
    assert!(
        message.contains("bad.wgsl:2")
            && message.contains("let x = missing")
            && !message.contains('\x1b'),
        "{message}"
    );
    let message = complaint("bad.frag", b"#version 450\nvoid main() { oops }");
    assert!(
        message.contains("void main() { oops }") && message.contains("glslang"),
        "{message}"
    );
    assert!(complaint("wide.wgsl", b"\xff\xfef\0n\0").contains("UTF-8"));
    assert!(complaint("common.glsl", b"void f() {}").contains("no stage"));
    assert!(complaint("empty.wgsl", b"").contains("no entry point"));
}

#[test]
fn a_source_is_never_written_over() {
    let workspace = Workspace::new();
    for (name, source) in [("a.wgsl", WGSL), ("a.glsl", GLSL), ("a.geom", GLSL)] {
        fs::write(workspace.path(name), source).unwrap();
        for input in [name, "in.spv"] {
            assert!(
                text(
                    &workspace
                        .run(&[input, "-o", &format!("./{name}")], 2)
                        .stderr
                )
                .contains("is a source")
            );
        }
        assert_eq!(workspace.read(name), source.as_bytes());
    }
    // An empty file, and then a module, are no sources whatever their name.
    fs::write(workspace.path("a.frag"), "").unwrap();
    for _ in 0..2 {
        workspace.run(&["in.spv", "-o", "a.frag"], 0);
    }
}

#[test]
fn what_naga_would_lose_or_panic_on_is_an_error() {
    let constant = GLSL.replace(
        "#define HALF 0.5",
        "layout(constant_id = 0) const float HALF = 0.5;",
    );
    assert!(complaint("a.vert", constant.as_bytes()).contains("constant_id"));
    for (name, source, key, value) in [("a.vert", GLSL, "A", "@"), ("a.wgsl", WGSL, "scale", "2.7")]
    {
        let optimizer = Optimizer::new().source_options(SourceOptions::new().define(key, value));
        let message = optimizer
            .optimize_named(name, source.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(key) && message.contains(value),
            "{message}"
        );
    }
}

#[test]
fn an_override_needs_no_value_where_its_entry_point_goes() {
    let source = format!(
        "{}@compute @workgroup_size(1) fn other() {{ data[0] = 1; }}",
        WGSL.replace("u32 = 3", "u32")
    );
    assert!(complaint("a.wgsl", source.as_bytes()).contains("-D NAME=VALUE"));
    compiled("a.wgsl", &source, &["--entry-point", "other"]);
}

#[test]
fn a_long_expression_fits_the_stack_of_any_thread() {
    let source = GLSL.replace(
        "position * HALF",
        &format!("position{}", " + position".repeat(2_000)),
    );
    let output = Optimizer::new().optimize_named("a.vert", source.as_bytes());
    assert!(output.unwrap().size().instructions > 2_000);
}

/// If this fails, naga has caught up, and `docs/usage.md` may promise more.
#[test]
fn naga_departs_from_wgsl_where_the_docs_say() {
    let source = "@group(0) @binding(0) var<storage, read_write> d: array<u32, 4>;
        @fragment fn main() { d[0] = d[1] << d[2]; if d[3] == 0 { discard; } }";
    let listing = disassemble(&compiled("a.wgsl", source, &[]), &[]);
    assert!(listing.contains("OpKill") && listing.contains("OpShiftLeftLogical"));
    assert!(!listing.contains("OpBitwiseAnd") && !listing.contains("OpUMod"));
}

#[cfg(unix)]
#[test]
fn where_naga_fails_the_error_ends_with_a_command_that_works() {
    let sampler = "layout(binding = 0) uniform sampler2D s; layout(location = 0) out vec4 o;
        void main() { o = texture(s, AT); }";
    let constant = "layout(constant_id = 0) const float z = 0; void main() { gl_Position = vec4(AT, z, 1) * gl_VertexIndex; }";
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; void main() { AT; }";
    for (name, source) in [
        ("it's $HOME; a.frag", sampler),
        ("-a.frag.glsl", sampler),
        ("A.VERT", constant),
        ("a.geom", geometry),
    ] {
        let workspace = Workspace::new();
        fs::write(workspace.path(name), format!("#version 450\n{source}")).unwrap();
        let flags = ["-DAT=vec2(0, 1)", "--spirv-version=1.2", "--flip-y", "-g"];
        let failure = workspace.run(&[&flags[..], &["-o", "a", "--", name]].concat(), 1);
        let message = text(&failure.stderr);
        let mut shell = std::process::Command::new("sh");
        shell
            .current_dir(workspace.path(""))
            .args(["-c", message.lines().last().unwrap()]);
        filter(&mut shell, &[]).unwrap_or_else(|error| panic!("{message}{error}"));
        workspace.run(&[".", "--out-dir", "out"], 0);
        let module = workspace.read(&format!("out/{name}.spv"));
        validate(&module, VULKAN).unwrap();
        let listing = disassemble(&module, &[]);
        assert!(words(&module)[1] == 0x0001_0200 && listing.contains("OpString"));
        assert_eq!(
            listing.contains("OpFNegate"),
            source == constant,
            "{listing}"
        );
    }
}

#[test]
fn no_command_is_given_that_could_not_be_run_or_shown() {
    let message = complaint("\x1b[2J.geom", b"#version 450");
    assert!(
        message.contains("`glslang -V`") && !message.contains('\x1b'),
        "{message:?}"
    );
    let mut without_glslang = program();
    without_glslang
        .env("PATH", "")
        .arg(in_project("shaders/lighting.frag"))
        .arg("--stats");
    let message = filter(&mut without_glslang, &[]).unwrap_err();
    assert!(
        message.contains("Install glslang") && !message.contains("this command"),
        "{message}"
    );
}
