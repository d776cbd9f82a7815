//! Runs `Build` as Cargo would: this program is also the build script, when it is given a folder.

use std::fs;
use std::path::Path;
use std::process::Command;

const FOLDER_VARIABLE: &str = "SHADER_FOLDER";
const EMPTY: &str = "@compute @workgroup_size(1) fn main() {}";

fn main() {
    match std::env::var_os(FOLDER_VARIABLE) {
        Some(folder) => spv_nir_opt::Build::new(folder).run(),
        None => {
            for test in [follows_the_folder, takes_a_folder_as_people_have_it] {
                test(tempfile::tempdir().unwrap().path());
            }
        }
    }
}

fn build(root: &Path, folder: &str) -> String {
    let mut script = Command::new(std::env::current_exe().unwrap());
    let output = script
        .current_dir(root)
        .env(FOLDER_VARIABLE, folder)
        .env("OUT_DIR", root.join("out"))
        .output()
        .unwrap();
    let directives = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && directives.lines().all(|line| line.starts_with("cargo::")),
        "{directives}"
    );
    directives
}

fn follows_the_folder(root: &Path) {
    let (input, output) = (
        |name| root.join("my shaders").join(name),
        |name| root.join("out").join(name),
    );
    fs::create_dir_all(input("deep")).unwrap();
    fs::write(input("deep/a.wgsl"), EMPTY).unwrap();
    fs::write(
        input("b.spv"),
        include_bytes!("../shaders/lighting.frag.spv"),
    )
    .unwrap();
    fs::write(input("notes.txt"), "no shader").unwrap();
    assert_eq!(
        build(root, "my shaders"),
        "cargo::rerun-if-changed=my shaders\n"
    );
    let first = fs::read(output("deep/a.wgsl.spv")).unwrap();

    // Only what has changed is done again.
    fs::write(output("b.spv"), "untouched").unwrap();
    fs::write(input("deep/a.wgsl"), EMPTY.replace('1', "2")).unwrap();
    build(root, "my shaders");
    assert_eq!(fs::read(output("b.spv")).unwrap(), b"untouched");
    assert_ne!(fs::read(output("deep/a.wgsl.spv")).unwrap(), first);

    // An error shows the source, which cannot pass for a directive, and recurs until it is fixed.
    fs::remove_file(input("b.spv")).unwrap();
    fs::write(input("deep/a.wgsl"), "fn f() { oops\rcargo::rustc-cfg=x }").unwrap();
    for _ in 0..2 {
        let directives = build(root, "my shaders");
        let mut errors = directives.lines().skip(1);
        assert!(errors.all(|line| line.starts_with("cargo::error=")) && !directives.contains('\r'));
        assert!(
            directives.contains("a.wgsl") && directives.contains("oops"),
            "{directives}"
        );
    }
    assert!(!output("b.spv").exists());
    assert!(build(root, "missing").contains("cargo::error="));
    assert!(build(root, "a\ncargo::rustc-cfg=x").starts_with("cargo::error=Cargo cannot watch"));
}

fn takes_a_folder_as_people_have_it(root: &Path) {
    let module = include_bytes!("../shaders/lighting.frag.spv");
    fs::create_dir(root.join("shaders")).unwrap();
    for (name, contents) in [
        ("a.frag", &include_bytes!("../shaders/lighting.frag")[..]),
        ("a.frag.spv", module),
        ("._a.frag.spv", b"\0\x05\x16\x07"),
        ("compiled.geom", b"void main() {}"),
        ("compiled.geom.spv", module),
        ("header.glsl", b"float domain;"),
        ("b.geom", b"void main() {}"),
        ("c\x1b.hlsl", b"void PSMain() {}"),
        ("d.glsl", b"void main() {}"),
    ] {
        fs::write(root.join("shaders").join(name), contents).unwrap();
    }
    let mut expected = vec!["b.geom", "c\\u{1b}.hlsl", "d.glsl"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", root.join("shaders/loop")).unwrap();
        std::os::unix::fs::symlink("nowhere", root.join("shaders/lost.spv")).unwrap();
        expected.push("lost.spv");
    }
    let directives = build(root, "shaders");
    let passed_over = directives.lines().skip(1).map(|line| {
        let warning = line.strip_prefix("cargo::warning=shaders/").expect(line);
        warning.split_once(" is passed over").expect(line).0
    });
    assert_eq!(Vec::from_iter(passed_over), expected);
    assert!(fs::read(root.join("out/a.frag.spv")).unwrap().len() < module.len());
}
