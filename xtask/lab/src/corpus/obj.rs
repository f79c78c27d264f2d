//! Reads a folder of real OBJ files and checks their counts, before and after saving them.

use std::io::BufReader;
use std::path::Path;

use anyhow::{Result, ensure};
use obj::raw::object::Polygon;
use planish_mesh::Mesh;

use crate::programs::{output, planish};

/// Vertices, faces and corners, or `None` for an error.
type Counts = Option<[usize; 3]>;

fn counts(mesh: &Mesh) -> Counts {
    Some([mesh.positions().len(), mesh.topology().face_count(), mesh.topology().indices().len()])
}

fn obj_rs_counts(path: &Path) -> Counts {
    let raw = std::panic::catch_unwind(|| {
        obj::raw::parse_obj(BufReader::new(std::fs::File::open(path).ok()?)).ok()
    })
    .ok()??;
    let corners = raw.polygons.iter().map(|polygon| match polygon {
        Polygon::P(corners) => corners.len(),
        Polygon::PT(corners) | Polygon::PN(corners) => corners.len(),
        Polygon::PTN(corners) => corners.len(),
    });
    Some([raw.positions.len(), raw.polygons.len(), corners.sum()])
}

fn check(path: &Path, expected: Counts, note: &str, saved: &Path) -> Result<()> {
    let mesh = match planish_obj::read(path) {
        Ok(obj) => obj.mesh,
        Err(error) => {
            let names_line = error.line.is_some_and(|line| note.contains(&format!("naming line {line} ")));
            ensure!(expected.is_none() && names_line, "{error}");
            return Ok(());
        }
    };
    ensure!(counts(&mesh) == expected, "read {:?}", counts(&mesh));
    match output(planish()?.arg("subdivide").arg(path).args(["-l", "0", "-o"]).arg(saved)) {
        Ok(_) => ensure!(counts(&planish_obj::read(saved)?.mesh) == expected, "the counts changed on saving"),
        Err(error) => ensure!(
            mesh.positions().is_empty() || mesh.positions().as_flattened().iter().any(|x| !x.is_finite()),
            error
        ),
    }
    Ok(())
}

pub fn run(dir: &Path) -> Result<()> {
    let table = std::fs::read_to_string(dir.join("expected.tsv"))?;
    let folder = tempfile::tempdir()?;
    let mut total = 0;
    let mut ours = 0;
    let mut theirs = 0;
    for row in table.lines().skip(1).filter(|row| !row.trim().is_empty()) {
        let fields: Vec<&str> = row.split('\t').collect();
        ensure!(fields.len() >= 4, "expected.tsv needs the columns path, vertices, faces and corners");
        let expected: Counts = fields[1..4]
            .iter()
            .map(|count| count.parse().ok())
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.try_into().ok());
        let path = dir.join(fields[0]);
        match check(&path, expected, &format!("{row} "), &folder.path().join("saved.obj")) {
            Ok(()) => ours += 1,
            Err(error) => println!("{}: {error}", fields[0]),
        }
        total += 1;
        theirs += usize::from(obj_rs_counts(&path) == expected);
    }
    println!("Right, of {total} files: Planish {ours} (read, saved and read again), obj-rs {theirs} (read).");
    ensure!(ours == total, "{} files are wrong", total - ours);
    Ok(())
}
