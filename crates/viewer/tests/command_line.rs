//! `planish subdivide` and `planish info`, as a script meets them.

use std::fs;
use std::process::{Command, Output};

use planish_assets::{CUBE, JUG};
use serde_json::{Value, json};

/// A folder with `cube.obj` and `jug.obj`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("cube.obj", CUBE);
        folder.write("jug.obj", JUG);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
        command.current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.args(arguments.split_whitespace()).output().unwrap()
    }

    /// Runs a script in which `$0` is the command.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let arguments = ["-o", "pipefail", "-c", script, env!("CARGO_BIN_EXE_planish")];
        Command::new("bash").current_dir(&self.0).args(arguments).output().unwrap()
    }

    fn info(&self, name: &str) -> Value {
        serde_json::from_slice(&self.run(&format!("info --json {name}")).stdout).unwrap()
    }
}

#[track_caller]
fn expect(output: Output, status: i32, message: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(message), "{}: {said}", output.status);
}

#[test]
fn subdividing_writes_the_level_and_times_its_stages() {
    let folder = Folder::new();
    let output = folder.run("subdivide cube.obj -l 2 -o out.obj --timings");
    let timings: serde_json::Map<_, _> = serde_json::from_slice(&output.stderr).unwrap();
    assert_eq!(Vec::from_iter(timings.keys()), ["read", "subdivide", "normals", "write"]);
    let info = folder.info("out.obj");
    assert_eq!([&info["vertices"], &info["faces"], &info["edges"], &info["normals"]], [98, 96, 192, 98]);
    assert_eq!((&info["watertight"], &info["levels"][1]["faces"]), (&json!(true), &json!(384)));
}

#[test]
fn every_format_is_the_same_for_any_number_of_threads() {
    let folder = Folder::new();
    for (format, start) in [("obj", "v "), ("stl", "Binary STL"), ("ply", "ply\n"), ("glb", "glTF")] {
        let [one, five] = [1, 5]
            .map(|n| folder.run(&format!("subdivide jug.obj -l 3 -o - --format {format} --threads {n}")));
        assert!(one.stdout.starts_with(start.as_bytes()) && one.stdout == five.stdout, "{format}");
    }
}

#[test]
fn a_model_can_be_fitted_and_turned() {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 4 2\nf 1 2 3\n");
    expect(folder.run("subdivide a.obj -l 0 --fit 100 --output-up +Z -o b.obj"), 0, "");
    assert_eq!(
        folder.info("b.obj")["bounds"],
        json!({ "min": [0.0, -50.0, 0.0], "max": [25.0, 0.0, 100.0] })
    );
    expect(folder.run("subdivide a.obj -l 0 -o b.stl"), 0, "not watertight");
}

#[test]
fn a_failure_gives_one_message_and_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("out.obj", "old");
    folder.write("bad.obj", "v 0 0 0\n\nf 1 1 4\n");
    folder.write("odd.obj", &format!("{CUBE}vp 1\n"));
    folder.write("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n");
    let cases = [
        ("gone.obj -l 1", 1, "gone.obj: cannot read it"),
        ("bad.obj -l 1", 1, "error: bad.obj:3: this uses vertex 4, but the file has 1"),
        ("nan.obj -l 1", 1, "vertex 2 is not finite"),
        ("odd.obj -l 1 --strict", 1, "--strict"),
        ("cube.obj -l 15", 1, "too many for 32-bit indices"),
        ("cube.obj -l 9 --normals none --max-memory 20MB", 1, "level 8 fits"),
        ("cube.obj -l 1 --scheme loop", 1, "face 1 has 4 corners"),
        ("cube.obj -l 0 --limit", 2, "--limit needs"),
        ("cube.obj -l 16", 2, "16"),
        ("cube.obj", 2, "--level"),
    ];
    for (arguments, status, message) in cases {
        expect(folder.run(&format!("subdivide {arguments} -o out.obj")), status, message);
        assert_eq!((folder.read("out.obj").as_str(), folder.file_count()), ("old", 6));
    }
    assert_eq!(folder.info("bad.obj")["error"]["line"], 3);
}

#[test]
fn the_input_and_its_materials_are_never_replaced_unasked() {
    let (folder, library) = (Folder::new(), "# mine\nnewmtl clay\nKd 1 0.5 0\n");
    folder.write("skin.mtl", library);
    folder.write("a.obj", &format!("mtllib skin.mtl\nusemtl clay\n{CUBE}"));
    expect(folder.run("subdivide a.obj -l 1 -o ./a.obj"), 1, "--force");
    fs::create_dir(folder.0.path().join("far")).unwrap();
    for output in ["skin.obj", "far/b.obj", "a.obj"] {
        expect(folder.run(&format!("subdivide a.obj -l 1 --force -o {output}")), 0, "");
        assert_eq!(folder.info(output)["materials"][0]["diffuse"], json!([1.0, 0.5, 0.0]));
        assert_eq!(folder.read("skin.mtl"), library);
    }
}

#[test]
fn names_stay_text_on_the_terminal() {
    let folder = Folder::new();
    folder.write("a.obj", &format!("g \"a\x1b[2J\u{9b}\n\x1b]0;b\x07 1\n{}", CUBE.replace("\no ", "\n# ")));
    for output in [folder.run("info a.obj"), folder.run("info a.obj --json")] {
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    assert_eq!(folder.info("a.obj")["groups"][0], "\"a\x1b[2J\u{9b}");
}

#[test]
fn completions_know_the_flags() {
    assert!(
        String::from_utf8(Folder::new().run("completions bash").stdout).unwrap().contains("--sharpen-angle")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_or_adapter_it_says_what_to_do() {
    expect(Folder::new().run("cube.obj"), 1, "planish render");
    expect(Folder::new().shell("WGPU_BACKEND=metal $0 render -o a.png"), 1, "mesa-vulkan-drivers");
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_is_cut_short_leaves_no_file() {
    let folder = Folder::new();
    let cases = [
        ("$0 subdivide jug.obj -l 3 -o - --format obj | head -c 1", 1, "Broken pipe"),
        ("$0 subdivide jug.obj -l 1 -o /dev/full --format stl", 1, "No space left"),
        ("trap '' XFSZ; ulimit -f 8; $0 subdivide jug.obj -l 3 -o a.glb", 1, "File too large"),
        ("$0 subdivide jug.obj -l 1 -o /proc/a.ply", 1, "cannot write it"),
        (
            "ulimit -v 2000000; $0 subdivide cube.obj -l 13 -o a.ply --threads 2",
            1,
            "fits, or free some memory",
        ),
        (
            "$0 subdivide cube.obj -l 10 -o a.obj & until ls .planish-* || ! kill -0 $!; do :; done; kill $!; wait $!",
            130,
            "",
        ),
    ];
    for (script, status, message) in cases {
        expect(folder.shell(script), status, message);
        assert_eq!(folder.file_count(), 2, "{script}");
    }
}
