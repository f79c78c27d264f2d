//! Small files, each modelled on a fault that another program's users reported.

use std::path::{Path, PathBuf};

use planish_cages::assert_near;
use planish_mesh::{Code, Material, Mesh, Report, TextureSlot};
use planish_normals::{Options, Source, Weight, vertex_normals};
use planish_obj::Obj;
use planish_subdiv::subdivide;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// Vertices, faces and corners.
fn counts(mesh: &Mesh) -> [usize; 3] {
    [mesh.positions().len(), mesh.topology().face_count(), mesh.topology().indices().len()]
}

#[track_caller]
fn read(name: &str, expected: [usize; 3]) -> Obj {
    let obj = planish_obj::read(path(name)).unwrap();
    assert_eq!(counts(&obj.mesh), expected);
    obj
}

fn first_material(obj: &Obj) -> &Material {
    &obj.mesh.materials()[obj.mesh.parts()[0].labels.material.unwrap() as usize]
}

/// A warning has its first line, and lists them all if there are several.
fn warned_lines(obj: &Obj, code: Code) -> Vec<usize> {
    let warning = obj.warnings.iter().find(|warning| warning.code == code).unwrap();
    match warning.message.rsplit_once("(lines ") {
        Some((_, list)) => {
            list.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect()
        }
        None => Vec::from_iter(warning.line),
    }
}

#[test]
fn a_byte_order_mark_hides_no_statement() {
    let obj = read("01-bom.obj", [4, 1, 4]);
    assert_eq!(
        (&*first_material(&obj).name, first_material(&obj).diffuse),
        ("clay", Some([0.75, 0.5, 0.25]))
    );
}

#[test]
fn negative_indices_count_from_where_they_stand() {
    assert_eq!(read("03-relative-indices.obj", [7, 2, 7]).mesh.topology().indices(), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_librarys_name_may_have_spaces() {
    let obj = read("05-mtllib-spaces.obj", [4, 1, 4]);
    assert_eq!(obj.libraries, [path("05-mtllib-spaces garden shed.mtl")]);
    assert_eq!(first_material(&obj).diffuse, Some([0.25, 0.5, 0.0]));
}

#[test]
fn a_textures_path_may_have_spaces_and_backslashes() {
    let obj = read("06-texture-path.obj", [4, 1, 4]);
    let texture = &first_material(&obj).textures[&TextureSlot::Diffuse].path;
    assert_eq!(
        (texture, image::image_dimensions(texture).unwrap()),
        (&path("06 maps/oak plank.png"), (2, 2))
    );
}

#[test]
fn a_name_in_latin_1_finds_its_material() {
    assert_eq!(first_material(&read("08-latin1.obj", [4, 1, 4])).diffuse, Some([0.0, 1.0, 0.0]));
}

#[test]
fn uvs_that_are_not_finite_only_warn() {
    let obj = read("09-nan-uv.obj", [4, 1, 4]);
    assert_eq!(obj.mesh.uvs().unwrap().values().len(), 4);
    assert_eq!(Report::new(&obj.mesh).unwrap().area, 6.0);
    assert_eq!(warned_lines(&obj, Code::NonFiniteAttribute), [6, 7]);
}

#[test]
fn decimal_commas_are_read_with_a_warning() {
    let obj = read("11-decimal-comma.obj", [3, 1, 3]);
    assert_eq!(obj.mesh.positions()[0], [0.5, 0.25, 0.0]);
    assert!(!warned_lines(&obj, Code::DecimalComma).is_empty());
}

#[test]
fn index_zero_is_an_error_with_its_line() {
    let error = planish_obj::read(path("12-zero-index.obj")).unwrap_err();
    assert_eq!((error.code, error.line), (Code::BadIndex, Some(5)));
}

#[test]
fn short_faces_and_polylines_are_not_faces() {
    assert_eq!(warned_lines(&read("14-short-faces.obj", [4, 1, 3]), Code::ShortFace), [6, 7]);
}

#[test]
fn a_concave_face_leaves_its_notch_open() {
    let mesh = read("16-concave.obj", [8, 1, 8]).mesh;
    let point = |corner: u32| mesh.positions()[mesh.topology().indices()[corner as usize] as usize];
    let area =
        |[a, b, c]: [[f32; 3]; 3]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0;
    let triangles: Vec<_> = mesh.triangles().into_iter().map(|corners| corners.map(point)).collect();
    assert_eq!((triangles.len(), triangles.iter().copied().map(area).sum()), (6, 7.0));
    for [a, b, c] in triangles {
        let notch = [1.5, 2.0, 0.0];
        assert!(area([a, b, c]) > 0.0);
        assert!([[a, b, notch], [b, c, notch], [c, a, notch]].into_iter().any(|part| area(part) < 0.0));
    }
}

#[test]
fn uv_seams_do_not_open_a_mesh() {
    let report = Report::new(&read("17-seams-watertight.obj", [8, 6, 24]).mesh).unwrap();
    assert_eq!((report.edges, report.boundary_edges, report.euler_characteristic), (12, 0, 2));
    assert_eq!(report.volume, 8.0);
}

#[test]
fn georeferenced_vertices_survive_saving() {
    let mut saved = Vec::new();
    planish_obj::write(&read("19-georeferenced.obj", [3, 1, 3]).mesh, &mut saved).unwrap();
    let [before, after] = [std::fs::read(path("19-georeferenced.obj")).unwrap(), saved].map(|bytes| {
        let text = String::from_utf8(bytes).unwrap();
        let numbers = text.lines().filter_map(|line| line.strip_prefix("v ")).flat_map(str::split_whitespace);
        numbers.map(|number| number.parse().unwrap()).collect::<Vec<f64>>()
    });
    assert_eq!(after.len(), 9);
    assert!(before.iter().zip(&after).all(|(a, b)| (a - b).abs() < 1e-6), "{after:?}");
}

#[test]
fn smoothing_groups_part_normals() {
    let mesh =
        Source::Auto.apply(&read("20-smoothing-groups.obj", [4, 2, 6]).mesh, &Options::default()).unwrap();
    for corner in 0..6 {
        let expected = if corner < 3 { [0.0, 0.0, 1.0] } else { [1.0, 0.0, 0.0] };
        assert_near(mesh.normals().unwrap().at(mesh.topology(), corner).unwrap(), expected, 1e-6);
    }
}

#[test]
fn angle_weights_ignore_how_a_cube_is_triangulated() {
    let mesh = read("21-cube-normals.obj", [8, 12, 36]).mesh;
    for (normal, point) in vertex_normals(&mesh, Weight::Angle).unwrap().into_iter().zip(mesh.positions()) {
        assert_near(normal, point.map(|x| x / 3f32.sqrt()), 2e-5);
    }
}

#[test]
fn a_cube_from_a_file_takes_catmull_and_clarks_step() {
    let refined = subdivide(&read("23-catmull-clark-cube.obj", [8, 6, 24]).mesh, 1).unwrap();
    assert_eq!(counts(&refined), [26, 24, 96]);
    refined.positions()[..8]
        .iter()
        .for_each(|corner| assert_near(corner.map(f32::abs), [5.0 / 9.0; 3], 1e-6));
    assert!([[0.75, 0.75, 0.0], [1.0, 0.0, 0.0]].iter().all(|point| refined.positions().contains(point)));
}

#[test]
fn a_non_manifold_edge_with_uvs_stays_sharp() {
    let cage = read("24-non-manifold-uv.obj", [8, 3, 12]).mesh;
    let report = Report::new(&cage).unwrap();
    let refined = subdivide(&cage, 1).unwrap();
    assert_eq!((report.edges, report.non_manifold_edges, counts(&refined)), (10, 1, [21, 12, 48]));
    let values =
        refined.positions().as_flattened().iter().chain(refined.uvs().unwrap().values().as_flattened());
    assert!(values.copied().all(f32::is_finite));
    assert!(refined.positions().contains(&[0.0, 0.0, 1.0]));
}

#[test]
fn free_form_statements_only_warn() {
    assert_eq!(warned_lines(&read("26-free-form-statement.obj", [4, 1, 4]), Code::Unsupported), [6]);
}
