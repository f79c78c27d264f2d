//! `planish subdivide`, `sample` and `info`, as a script meets them.

mod assets;
mod companions;
mod coordinates;
mod folder;
mod formats;
mod leaks;
mod player;
mod rigs;
mod stored;
mod ways_out;
mod wholeness;

use std::fs;
use std::process::Output;

use planish_assets::CUBE;
use serde_json::{Value, json};

use self::folder::{Folder, expect};

#[test]
fn subdividing_writes_the_level_and_times_its_stages() {
    let folder = Folder::new();
    let output = folder.run("subdivide cube.obj -l 2 -o out.obj --timings");
    let said = String::from_utf8(output.stderr).unwrap();
    let [chosen, count, timings] = Vec::from_iter(said.lines())[..] else { panic!("{said}") };
    assert!(chosen.contains("taken for a cage; --as surface"), "{chosen}");
    assert!(count.ends_with("out.obj: 96 faces"), "{count}");
    let timings: serde_json::Map<_, _> = serde_json::from_str(timings).unwrap();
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
    folder.write("odd.obj", format!("{CUBE}vp 1\n"));
    folder.write("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n");
    let cases = [
        ("gone.obj -l 1", 1, "gone.obj: cannot read it"),
        ("bad.obj -l 1", 1, "error: bad.obj:3: this uses vertex 4, but the file has 1"),
        ("nan.obj -l 1", 1, "vertex 2 is not finite"),
        ("odd.obj -l 1 --strict", 1, "--strict"),
        ("cube.obj -l 15", 1, "too many for 32-bit indices"),
        ("cube.obj -l 9 --normals none --max-memory 30MB", 1, "level 8 fits"),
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
    let folder = Folder::new();
    let library = "# mine\nnewmtl clay\nKd 1 0.5 0\n";
    folder.write("skin.mtl", library);
    folder.write("a.obj", format!("mtllib skin.mtl\nusemtl clay\n{CUBE}"));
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
    folder.write("a.obj", format!("g \"a\x1b[2J\u{9b}\n\x1b]0;b\x07 1\n{}", CUBE.replace("\no ", "\n# ")));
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
        ("$0 subdivide jug.obj -l 3 -o - --format obj | head -c 1", 141, ""),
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
            143,
            "",
        ),
    ];
    for (script, status, message) in cases {
        expect(folder.shell(script), status, message);
        assert_eq!(folder.file_count(), 2, "{script}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_behaves_as_a_unix_tool() {
    let folder = Folder::new();
    let signalled = |start: &str| {
        format!(
            "{start} $0 subdivide cube.obj -l 9 -o a.ply & until ls .planish-* || ! kill -0 $!; do :; done; kill -HUP $!; wait $!"
        )
    };
    expect(folder.shell(&signalled("env --default-signal=HUP")), 129, "");
    expect(folder.shell(&(signalled("nohup") + " && test -s a.ply")), 0, "");
    let scripts = [
        "ln -s real.obj link.obj; $0 subdivide cube.obj -l 1 -o link.obj; test -L link.obj && cmp real.obj plain.obj",
        "mkfifo pipe.obj; $0 subdivide cube.obj -l 1 -o pipe.obj & cmp pipe.obj plain.obj && test -p pipe.obj",
        "echo first > log; $0 subdivide cube.obj -l 1 --format obj -o /dev/stdout >> log; (echo first; cat plain.obj) | cmp log",
        "echo first > log; $0 subdivide cube.obj -l 1 --format obj -o /dev/fd/5 5>> log; (echo first; cat plain.obj) | cmp log",
    ];
    expect(folder.run("subdivide cube.obj -l 1 -o plain.obj"), 0, "");
    scripts.into_iter().for_each(|script| expect(folder.shell(script), 0, "24 faces"));
}

#[test]
#[cfg(unix)]
fn whatever_name_is_written_is_read_back() {
    let folder = Folder::new();
    folder.write("red.mtl", "newmtl red\nKd 1 0 0\n");
    folder.write("red.obj", "mtllib red.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for name in [
        "a # b.obj",
        " two  gaps .OBJ",
        "back\\slash.obj",
        "\"q\".obj",
        "a.mtl b.obj",
        "new\nline.obj",
        "named.stl",
        "bare",
    ] {
        let twice = format!(
            "for _ in 1 2; do $0 subdivide red.obj -l 1 --strict --format obj -o '{name}' || exit; done"
        );
        expect(folder.shell(&format!("{twice}; $0 info '{name}' --strict --json | tr -d ' \\n' | grep -F '\"diffuse\":[1.0,0.0,0.0]'")), 0, "");
    }

    expect(folder.run("subdivide cube.obj -l 1 --scale 1e-46 -o tiny.obj"), 1, "too small");
}

#[test]
fn a_refusal_names_a_limit_that_does() {
    let folder = Folder::new();
    let tiles =
        (0..3000).map(|tile| format!("o part{tile}\nv {tile} 0 0\nv {tile} 1 0\nv {tile} 0 1\nf -3 -2 -1\n"));
    folder.write("many.obj", String::from_iter(tiles));
    let commands = [
        "info many.obj",
        "subdivide many.obj -l 0 -o a.glb",
        "subdivide jug.obj -l 4 --limit -o a.usdc",
        "subdivide many.obj -l 1 --sharpen-angle 30 -o a.stl",
        "sample jug.obj --count 50000 -o a.csv",
    ];
    for command in commands {
        let run = |limit: &str| folder.run(&format!("{command} --max-memory {limit}"));
        let said = |output: &Output| String::from_utf8_lossy(&output.stderr).into_owned();
        let needed = |refused: Output| {
            let said = said(&refused);
            expect(refused, 1, "is allowed");
            said.split_once(" needs ").unwrap().1.split_once(" and ").unwrap().0.replace(' ', "")
        };
        // What the job needs is known only once the file has been read.
        let mut refused = run("2MB");
        if said(&refused).contains("reading it needs") {
            refused = run(&needed(refused));
            assert!(!said(&refused).contains("reading it needs"), "{command}");
        }
        expect(run(&needed(refused)), 0, "");
    }
}

/// A flat square of side 2, whose surface is `(2u, 2v, 0)` when its corners stay put.
const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\nt interpolateboundary 1/0/0 1\n";

#[test]
fn a_tolerance_is_in_the_unit_of_the_output() {
    let folder = Folder::new();
    expect(folder.run("subdivide cube.obj --fit 80 --tolerance 0.05 -o fitted.obj"), 0, "triangles");
    let longest = |info: &Value| {
        info["bounds"]["max"][0].as_f64().unwrap() - info["bounds"]["min"][0].as_f64().unwrap()
    };
    let info = folder.info("fitted.obj");
    assert!((longest(&info) - 80.0).abs() < 1e-3 && info["watertight"] == true && info["quads"] == 0);

    // The limit of a deep level, at the same size, stands for the surface.
    expect(folder.run("subdivide cube.obj --fit 80 -l 5 --limit -o deep.obj"), 0, "6,144 faces");
    let rows = folder.table("sample fitted.obj --scheme bilinear --closest-to deep.obj -o -");
    let greatest = rows.iter().map(|row| row[row.len() - 1]).fold(0.0, f64::max);
    assert!(rows.len() == 6146 && (0.02..=0.05).contains(&greatest), "{greatest}");
}

#[test]
fn a_budget_is_nearly_used_and_info_counts_triangles() {
    let folder = Folder::new();
    expect(folder.run("subdivide jug.obj --triangles 5,000 -o out.obj"), 0, "of the limit surface");
    assert!((4750..=5000).contains(&folder.info("out.obj")["triangles"].as_u64().unwrap()));
    assert_eq!(folder.info("cube.obj")["levels"][2]["triangles"], 192);
}

#[test]
fn what_a_refusal_offers_will_do() {
    let folder = Folder::new();
    for (asked, cause, flag) in [
        ("--tolerance 1e-9", "32-bit", "--tolerance"),
        ("--tolerance 0.0005%", "20.0 MB is allowed", "--tolerance"),
        ("--triangles 3", "coarsest", "--triangles"),
    ] {
        let run =
            |flags: &str| folder.run(&format!("subdivide jug.obj {flags} --max-memory 20MB -o out.stl"));
        let refused = run(asked);
        let said = String::from_utf8(refused.stderr.clone()).unwrap();
        expect(refused, 1, cause);
        let offer = said.split_once(flag).unwrap().1.split_whitespace().next().unwrap();
        expect(run(&format!("{flag} {offer}")), 0, "triangles");
    }
    expect(folder.run("subdivide jug.obj -l 2 --tolerance 1 -o out.stl"), 2, "cannot be used with");
    expect(folder.run("subdivide jug.obj -l 2 --max-edge 1 -o out.stl"), 2, "cannot be used with");
}

#[test]
fn places_are_read_however_the_table_was_saved() {
    let folder = Folder::new();
    folder.write("square.obj", SQUARE);
    for text in [
        "face,corner,u,v\n0,0,0.25,0.5\n",
        "\u{feff}Face;Corner;U;V\r\n0;0;0,25;0,5\r\n\r\n",
        "v\tname\tu\tcorner\tface\r0.5\t\"a, b\"\t2.5E-1\t0\t0.0",
        "Places of the scan\n\n\"face\", \"corner\", \"u\", \"v\"\n,,,\n 0 , 0 , .25 , .5 \n",
        "0 0  0.25 0.5\n",
    ] {
        folder.write("places.csv", text);
        let rows = folder.table("sample square.obj --at places.csv -o -");
        let expected = [0.0, 0.0, 0.25, 0.5, 0.5, 1.0, 0.0, 0.0, 0.0, 1.0];
        let is_right = rows[0].iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6);
        assert!(rows.len() == 1 && rows[0].len() == 10 && is_right, "{text:?}: {rows:?}");
    }
}

#[test]
fn a_bad_row_is_named() {
    let folder = Folder::new();
    folder.write("square.obj", SQUARE);
    for (row, cause) in [
        ("7,0,0,0", "no face 7"),
        ("0,0,1.5,0", "from 0 to 1"),
        ("0,0,x,0", "not a number"),
        ("0,2,0,0", "corner"),
    ] {
        folder.write("places.csv", format!("face,corner,u,v\n0,0,0,0\n\n{row}\n"));
        for said in ["places.csv:4:", cause] {
            expect(folder.run("sample square.obj --at places.csv -o out.csv"), 1, said);
        }
    }
    assert_eq!(folder.file_count(), 4);
}

#[test]
fn closest_and_scattered_points_lie_on_the_surface() {
    let folder = Folder::new();
    folder.write("square.obj", SQUARE);
    folder.write("scan.csv", "x,y,z\n0.5,1,3\n5,1,4\n");
    let rows = folder.table("sample square.obj --closest-to scan.csv -o -");
    for (row, expected) in rows.iter().zip([[0.5, 1.0, 3.0], [2.0, 1.0, 5.0]]) {
        assert!([4, 5, 10].iter().zip(expected).all(|(&cell, x)| (row[cell] - x).abs() < 1e-5), "{row:?}");
    }
    let cloud = folder.table("sample square.obj --count 4000 --seed 3 -o -");
    let left = cloud.iter().filter(|row| row[4] < 0.5).count();
    assert!(rows.len() == 2 && cloud.len() == 4000 && (900..1100).contains(&left), "{left}");
}

#[test]
fn a_folder_converts_in_one_command_and_a_failure_stops_no_other_file() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("in")).unwrap();
    planish_cages::files::all()
        .into_iter()
        .for_each(|(name, bytes)| fs::write(folder.0.path().join("in").join(name), bytes).unwrap());
    folder.write("in/broken.PLY", "ply\nformat ascii 1.0\n");
    folder.write("in/notes.txt", "not a model");
    expect(folder.run("subdivide in cube.obj --quads -l 1 -o out --format obj"), 1, "1 of 11 files failed");
    assert_eq!(
        [
            &folder.info("out/binary.stl.obj")["quads"],
            &folder.info("out/stage.obj")["quads"],
            &folder.info("out/cube.obj")["quads"]
        ],
        [24, 48, 24]
    );
    let described = folder.run("info in --json");
    let all: Vec<Value> = serde_json::from_slice(&described.stdout).unwrap();
    assert_eq!(
        (described.status.code(), all.len(), &all[3]["error"]["code"]),
        (Some(1), 10, &json!("malformed"))
    );
    assert_eq!([&all[6]["faces"], &all[6]["meshes"], &all[6]["instances"]], [12, 1, 2]);
    expect(folder.run("subdivide in -l 1 -o out.glb"), 2, "--format");
    expect(folder.run("subdivide cube.obj jug.obj -l 1 -o . --format obj"), 1, "--force");
}

#[test]
#[cfg(unix)]
fn any_format_comes_through_standard_input_and_what_stl_never_holds_is_no_failure() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("nodes.glb"), planish_cages::files::glb()).unwrap();
    expect(
        folder.shell(r#""$0" subdivide - --object right -l 0 --strict -o out.stl < nodes.glb"#),
        0,
        "the UVs are left out",
    );
    assert_eq!(folder.info("out.stl")["bounds"], json!({ "min": [2e3, -1e3, -1e3], "max": [4e3, 1e3, 1e3] }));
}
