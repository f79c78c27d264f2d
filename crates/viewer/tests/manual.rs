//! The manual is true: its examples run, its links lead somewhere, and its lists are those of the code.
//!
//! The examples in Python and JavaScript are run by those packages' tests.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use planish::Code;
use regex_lite::Regex;
use strum::VariantNames;

const PLANISH: &str = env!("CARGO_BIN_EXE_planish");

/// Opens the viewer on a display of its own, waits until its title counts some faces, and quits it.
const IN_A_WINDOW: &str = r#"xvfb-run --auto-servernum timeout 120 sh -ec '
    "$@" &
    xdotool search --sync --name "faces - planish" windowfocus --sync key ctrl+q
    wait $!' -"#;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn pages() -> Vec<String> {
    let names = in_repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let docs = names.map(|name| format!("docs/{}", name.display())).filter(|name| name.ends_with(".md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(String::from)).collect()
}

/// The first group of each match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|groups| groups[1].to_owned()).collect()
}

fn examples(page: &str, language: &str) -> Vec<String> {
    found(&format!("(?s)```{language}\n(.*?)```"), &read(page))
}

fn printed(arguments: &[&str]) -> String {
    String::from_utf8(Command::new(PLANISH).args(arguments).output().unwrap().stdout).unwrap()
}

/// A folder with the repository's cages, and with the files that examples take their reader to have.
fn workplace() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(in_repository("assets"), folder.path().join("assets")).unwrap();
    fs::write(folder.path().join("hero.usda"), planish_cages::Limb::default().usda()).unwrap();
    fs::write(folder.path().join("part.stl"), planish_cages::files::stl_binary()).unwrap();
    fs::write(folder.path().join("prop.glb"), planish_cages::files::glb()).unwrap();
    folder
}

/// A line that starts with `cargo` builds what this test runs on, and is left out.
#[test]
#[ignore = "needs an adapter, Xvfb and xdotool"]
fn each_pages_commands_run_in_order_with_no_warning() {
    let programs = Path::new(PLANISH).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let folder = workplace();
        for line in examples(&page, "sh").concat().lines().filter(|line| !line.starts_with("cargo ")) {
            let prefix = if line.starts_with("planish assets/") { IN_A_WINDOW } else { "" };
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("{prefix} {line}")]).env("PATH", &path).env_remove("WAYLAND_DISPLAY");
            let output = shell.current_dir(&folder).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !said.contains("warning: "), "{page}: {line}\n{said}");
            count += 1;
        }
    }
    assert!(count > 30);
}

/// Runs some lines of Rust, which must be those of a page's example.
macro_rules! example {
    ($page:literal, $($code:tt)*) => {
        let unspaced = |code: &str| String::from_iter(code.split_whitespace());
        assert_eq!(unspaced(&examples($page, "rust").concat()), unspaced(stringify!($($code)*)));
        $($code)*
    };
}

#[test]
fn the_examples_in_rust_run() -> Result<(), Box<dyn std::error::Error>> {
    let folder = workplace();
    std::env::set_current_dir(&folder)?;
    example! {
        "README.md",
        let cage = planish::read("assets/cages/jug.obj", &Default::default())?;
        let options = planish::Fineness::Triangles(20_000).into();
        planish::write(&cage, "jug.glb", &options)?;
    }
    example! {
        "docs/engines.md",
        let cage = planish_obj::read("assets/cages/jug.obj")?.mesh;
        let smooth = planish_subdiv::subdivide(&cage, 3)?;
        let normals = planish_normals::corner_normals(&smooth, &Default::default())?;
        planish_obj::write(&smooth.with_normals(Some(normals))?, std::fs::File::create("smooth.obj")?)?;
    }
    let faces = |name| planish::read(name, &Default::default()).map(|model| model.asset().face_count());
    assert!((19_000..=20_000).contains(&faces("jug.glb")?));
    assert_eq!(faces("smooth.obj")?, 16 * cage.topology().indices().len() as u64);
    // The other tests start programs, which need a folder to start in.
    std::env::set_current_dir(in_repository(""))?;
    assert_eq!(pages().iter().flat_map(|page| examples(page, "rust")).count(), 2);
    Ok(())
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &String| {
        let heading = heading.to_lowercase().replace(' ', "-");
        heading.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages() {
        for link in found(r"\]\(([^):]+)\)", &read(&page)) {
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let mut path = in_repository(&page);
            if !file.is_empty() {
                path.set_file_name(file);
            }
            assert!(path.exists(), "{page}: {link}");
            if !heading.is_empty() {
                let headings = found("(?m)^#+ (.*)", &fs::read_to_string(path).unwrap());
                assert!(headings.iter().map(anchor).any(|anchor| anchor == heading), "{page}: {link}");
            }
        }
    }
}

#[test]
fn the_listed_codes_are_those_of_the_code() {
    let first_column = found(r"(?m)^\| (`[^|]*)", &read("docs/codes.md")).concat();
    let listed = BTreeSet::from_iter(found("`(.*?)`", &first_column));
    assert_eq!(listed, Code::VARIANTS.iter().map(|&name| name.to_owned()).collect());
}

/// The flags of some commands. An empty name is the viewer's.
fn flags(commands: &[&str]) -> BTreeSet<String> {
    let help = |command: &&str| {
        if command.is_empty() { printed(&["--help"]) } else { printed(&[command, "--help"]) }
    };
    let all = found("(?m)^  (?:-., |    )--([a-z-]+)", &String::from_iter(commands.iter().map(help)));
    all.into_iter().filter(|flag| !["help", "version"].contains(&flag.as_str())).collect()
}

#[test]
fn the_listed_flags_and_keys_are_those_of_the_program() {
    let page = read("docs/command-line.md");
    let mut listed = BTreeSet::from_iter(found("--([a-z][a-z-]*)", &page));
    listed.remove("help");
    assert_eq!(listed, flags(&["", "render", "subdivide", "cage", "sample", "info"]));

    let table = page.split_once("## `info --json`").unwrap().1;
    let listed = BTreeSet::from_iter(found("`(.*?)`", &found(r"(?m)^\| (`[^|]*)", table).concat()));
    let jug = in_repository("assets/cages/jug.obj");
    let info: serde_json::Map<_, _> =
        serde_json::from_str(&printed(&["info", "--json", &jug.to_string_lossy()])).unwrap();
    assert_eq!(listed, info.keys().cloned().collect());
}

#[test]
fn each_flag_is_in_python_and_javascript_unless_their_pages_say_not() {
    let languages = [
        ("docs/python.md", "crates/python/python/planish/_options.py", r"(?m)^    (\w+):", "render"),
        ("docs/javascript.md", "web/src/options.ts", r"(?m)^  (\w+)\?:", "cage"),
    ];
    let letters = |name: &String| name.to_lowercase().replace(['-', '_'], "");
    for (page, source, field, command) in languages {
        let missing = found("--([a-z-]+)", &found(r"There is no \w+ for([^.]*)", &read(page)).concat());
        let named = [found(field, &read(source)), missing, vec!["output".to_owned()]].concat();
        let flags = flags(&["subdivide", command]);
        assert_eq!(
            BTreeSet::from_iter(named.iter().map(letters)),
            flags.iter().map(letters).collect(),
            "{page}"
        );
    }
}
