//! Colours, textures, attributes and lines come out of each format that can hold them.

mod folder;

use glam::{Vec2, Vec3};
use planish::{Code, Fineness, Model};
use planish_mesh::{ElementKind, Mesh, Report, TextureSlot, srgb_color};

use self::folder::{Folder, level};

/// The middle of each face, with what its first corner has there.
fn of_faces<T>(mesh: &Mesh, value: impl Fn(usize, usize) -> T) -> Vec<(Vec3, T)> {
    let topology = mesh.topology();
    let of_face = |face: usize| {
        let points = topology.face(face).iter().map(|&vertex| Vec3::from(mesh.positions()[vertex as usize]));
        (points.sum::<Vec3>() / topology.face(face).len() as f32, value(face, topology.layout().start(face)))
    };
    (0..topology.face_count()).map(of_face).collect()
}

fn material(mesh: &Mesh, face: usize) -> Option<&planish_mesh::Material> {
    let part = mesh.parts().iter().find(|part| part.faces.contains(&face))?;
    Some(&mesh.materials()[part.labels.material? as usize])
}

/// The sRGB colour that a corner shows, but for textures.
fn color(mesh: &Mesh, face: usize, corner: usize) -> Vec3 {
    let of_corner = mesh.corner_colors().and_then(|colors| colors.at(mesh.topology(), corner));
    let of_vertex = mesh.colors().map(|colors| colors[mesh.topology().indices()[corner] as usize]);
    let of_material = material(mesh, face).and_then(|material| material.diffuse).map(srgb_color);
    Vec3::from(of_corner.or(of_vertex).unwrap_or([1.0; 3])) * Vec3::from(of_material.unwrap_or([1.0; 3]))
}

/// A ball of loose triangles, in shades of red above its equator and of blue below.
fn two_tone_ball() -> String {
    let ball = planish_subdiv::subdivide_to_limit(&planish_cages::cube(), 3).unwrap();
    let mut text = String::new();
    for triangle in ball.triangles() {
        let points =
            triangle.map(|corner| ball.positions()[ball.topology().indices()[corner as usize] as usize]);
        let is_red = points.iter().any(|point| point[2] > 1e-4);
        for [x, y, z] in points {
            let shade = 0.8 + 0.2 * x;
            let [red, blue] = if is_red { [shade, 0.0] } else { [0.0, shade] };
            text += &format!("v {x} {y} {z} {red} 0 {blue}\n");
        }
        text += "f -3 -2 -1\n";
    }
    text
}

#[test]
fn loose_faces_of_two_colours_are_smoothed_as_one_and_keep_their_seam() {
    let folder = Folder::new();
    let model = folder.model("ball.obj", two_tone_ball());
    for fineness in [Fineness::Level(1), Fineness::Triangles(300)] {
        for name in ["a.obj", "a.ply", "a.3mf", "a.glb", "a.usdc"] {
            let (saved, journal) = folder.save_as(&model, name, &fineness.into());
            assert!(journal.warnings.is_empty(), "{name}: {:?}", journal.warnings);
            let mesh = saved.mesh().unwrap();
            let count = mesh.topology().face_count();
            assert!(if fineness == Fineness::Level(1) { count > 2 * 768 } else { count <= 300 }, "{name}");
            let joined = planish_mesh::weld(mesh, 0.0).unwrap().mesh;
            assert!(Report::new(&joined).unwrap().watertight, "{name}");
            for (middle, color) in of_faces(mesh, |face, corner| color(mesh, face, corner)) {
                let [shown, other] = if middle.z > 0.0 { [color.x, color.z] } else { [color.z, color.x] };
                assert!(shown > 0.55 && other < 0.01, "{name} has {color} at {middle}");
            }
        }
    }
}

#[test]
fn a_cage_in_obj_stays_in_one_piece_and_is_warned_of_its_colours() {
    let folder = Folder::new();
    let mut reading = planish::Reading::default();
    reading.weld = true;
    let text = "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 1 1 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3 4\n\
        v 1 0 0 0 0 1\nv 2 0 0 0 0 1\nv 2 1 0 0 0 1\nv 1 1 0 0 0 1\nf 5 6 7 8\n";
    folder.model("a.obj", text);
    let (saved, journal) = folder.save(&planish::read(folder.path("a.obj"), &reading).unwrap(), "b.obj", 0);
    assert_eq!(saved.mesh().unwrap().colors().unwrap()[1], [0.5, 0.0, 0.5]);
    assert_eq!((saved.asset().vertex_count(), journal.warnings[0].code), (6, Code::MixedColors));
}

#[test]
fn merging_keeps_the_seam_of_one_mesh_beside_the_plain_colours_of_another() {
    let green = planish_cages::cube().with_colors(Some(vec![[0.0, 1.0, 0.0]; 8])).unwrap();
    let [red, blue] = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let halves =
        planish_mesh::Attribute::indexed(vec![red, blue], (0..24).map(|corner| corner / 12).collect());
    let seamed =
        green.clone().with_attribute(planish_mesh::Kind::corner_colors(), Some(halves.unwrap().into()));
    let merged = planish_mesh::Asset::from(vec![seamed.unwrap(), green]).merged().unwrap();
    let shown = Vec::from_iter((0..48).map(|corner| merged.color_at(corner).unwrap()));
    assert_eq!(shown, [[red; 12], [blue; 12], [[0.0, 1.0, 0.0]; 12], [[0.0, 1.0, 0.0]; 12]].concat());
}

/// Three squares in a row: with an image of four colours, with that image moved and dimmed, and plain green.
fn squares(folder: &Folder) -> Model {
    let pixels = [255, 0, 0, 0, 0, 255, 255, 255, 0, 255, 255, 255];
    image::RgbImage::from_raw(2, 2, pixels.into()).unwrap().save(folder.path("four.png")).unwrap();
    let materials = "newmtl a\nmap_Kd four.png\nnewmtl b\nKd 0.2158605 1 1\nmap_Kd -o 0.5 0.5 four.png\nnewmtl c\nKd 0 1 0\n";
    std::fs::write(folder.path("a.mtl"), materials).unwrap();
    let mut text = "mtllib a.mtl\nvt 0.1 0.1\nvt 0.4 0.1\nvt 0.4 0.4\nvt 0.1 0.4\n".to_owned();
    for (x, name) in [(0, "a"), (2, "b"), (4, "c")] {
        text += &format!(
            "v {x} 0 0\nv {x}.9 0 0\nv {x}.9 1 0\nv {x} 1 0\nusemtl {name}\nf -4/1 -3/2 -2/3 -1/4\n"
        );
    }
    folder.model("a.obj", text)
}

#[test]
fn ply_and_three_mf_keep_colour_textures_as_they_lie() {
    let folder = Folder::new();
    let from_glb = folder.save(&squares(&folder), "a.glb", 0).0;
    for (model, name) in
        [squares(&folder), from_glb].iter().flat_map(|model| [(model, "b.ply"), (model, "b.3mf")])
    {
        let saved = folder.save(model, name, 0).0;
        let mesh = saved.mesh().unwrap();
        let shown = |face: usize, corner: usize| {
            let texture =
                material(mesh, face).and_then(|material| material.textures.get(&TextureSlot::Diffuse));
            let pixel = texture.map(|texture| {
                let uv = Vec2::from(texture.place(mesh.uvs().unwrap().at(mesh.topology(), corner).unwrap()))
                    .fract_gl();
                let image = planish_export::Image::read(texture).unwrap().pixels;
                let [red, green, blue, _] = image[(u32::from(uv.x > 0.5), u32::from(uv.y < 0.5))].0;
                Vec3::new(red.into(), green.into(), blue.into()) / 255.0
            });
            color(mesh, face, corner) * pixel.unwrap_or(Vec3::ONE)
        };
        let faces = of_faces(mesh, shown);
        assert!(faces.len() >= 3);
        for (middle, color) in faces {
            let square = (middle.x / saved.asset().sides().x as f32 * 4.9 / 2.0) as usize;
            let expected = [Vec3::new(1.0, 1.0, 0.0), Vec3::Z, Vec3::Y][square];
            assert!(color.distance(expected) < 0.01, "{name} shows {color} on square {square}");
        }
    }
}

#[test]
fn three_mf_multiplies_a_texture_and_vertex_colours_by_their_materials() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(1, 1, image::Rgb([255; 3])).save(folder.path("white.png")).unwrap();
    // That is the linear light of sRGB's 128.
    std::fs::write(
        folder.path("a.mtl"),
        "newmtl a\nKd 0.2158605 1 1\nnewmtl b\nKd 0.2158605 1 1\nmap_Kd white.png\n",
    )
    .unwrap();
    let triangle = "mtllib a.mtl\nvt 0 0\nv 0 0 0 1 1 0\nv 1 0 0 1 1 0\nv 0 1 0 1 1 0\n";
    let saved = folder.save(&folder.model("a.obj", format!("{triangle}usemtl a\nf 1 2 3\n")), "a.3mf", 0).0;
    assert_eq!(saved.mesh().unwrap().colors().unwrap()[0], [128.0 / 255.0, 1.0, 0.0]);
    let saved =
        folder.save(&folder.model("b.obj", format!("{triangle}usemtl b\nf 1/1 2/1 3/1\n")), "b.3mf", 0).0;
    let texture = &saved.mesh().unwrap().materials()[0].textures[&TextureSlot::Diffuse];
    assert_eq!(planish_export::Image::read(texture).unwrap().pixels[(0, 0)].0, [128, 255, 255, 255]);
}

const SCAN: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\nproperty float quality\n\
    element face 2\nproperty list uchar int vertex_indices\nproperty int segment\n\
    element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n\
    0 0 0 9 9 9 51 0.25\n1 0 0 9 9 9 102 1.25\n1 1 0 9 9 9 153 2.25\n0 1 0 9 9 9 255 3.25\n\
    3 0 1 2 7\n3 0 2 3 -8\n1 3\n";

#[test]
fn ply_keeps_the_properties_of_its_vertices_and_faces_and_its_edges() {
    let folder = Folder::new();
    let saved = folder.save(&folder.model("a.ply", SCAN), "b.ply", 0).0;
    let mesh = saved.mesh().unwrap();
    let at_corners = |label: &str| {
        let (_, values) = mesh.attributes().iter().find(|(kind, _)| kind.label() == label).unwrap();
        Vec::from_iter(values.indices(mesh.topology()).iter().map(|&index| values.get(index).unwrap()[0]))
    };
    assert_eq!(at_corners("quality"), [0.25, 1.25, 2.25, 0.25, 2.25, 3.25]);
    assert_eq!(at_corners("opacity"), [0.2, 0.4, 0.6, 0.2, 0.6, 1.0]);
    assert_eq!(at_corners("segment"), [7.0, 7.0, 7.0, -8.0, -8.0, -8.0]);
    assert_eq!(mesh.elements()[0].vertices, [1, 3]);
}

#[test]
fn the_name_of_an_attribute_stays_one_word_of_a_ply_header() {
    let folder = Folder::new();
    let attribute = |name: &str| {
        let kind = planish_mesh::Kind::new(name, planish_mesh::Role::Other, planish_mesh::Blend::AsPositions);
        (kind, planish_mesh::Values::new(1, vec![5.0; 8], None).unwrap())
    };
    let cube = planish_cages::cube().with_attributes(["X", "a\nend_header\n"].map(attribute)).unwrap();
    let saved = folder.save(&Model::new("cube", cube.clone(), &Default::default()), "a.ply", 0).0;
    let mesh = saved.mesh().unwrap();
    assert_eq!(
        Vec::from_iter(mesh.attributes().iter().map(|(kind, _)| kind.label())),
        ["X_", "a_end_header_"]
    );
    assert_eq!(mesh.positions(), cube.positions());
}

#[test]
fn usd_keeps_lines_points_and_clouds() {
    let folder = Folder::new();
    let vertices = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nv 5 5 5 1 1 0\n";
    for name in ["a.usda", "a.usdc"] {
        let model = folder.model("a.obj", format!("{vertices}f 1 2 3\nl 1 4 2\np 4\n"));
        let (saved, journal) = folder.save_as(&model, name, &level(0));
        assert!(journal.warnings.is_empty() && saved.journal().warnings.is_empty());
        let meshes = Vec::from_iter(saved.asset().prototypes.iter().map(|prototype| &prototype.mesh));
        let [faces, point, line] = meshes[..] else { panic!("{name} has {} meshes", meshes.len()) };
        assert_eq!((faces.topology().face_count(), point.positions()), (1, &[[5.0; 3]][..]));
        assert_eq!(
            (line.elements()[0].kind, &line.elements()[0].vertices[..]),
            (ElementKind::Line, &[0, 1, 2][..])
        );
        assert_eq!(line.positions(), [[0.0; 3], [5.0; 3], [1.0, 0.0, 0.0]]);

        let cloud = folder.save(&folder.model("cloud.obj", vertices), name, 0).0;
        let cloud = cloud.mesh().unwrap();
        assert!(cloud.is_cloud() && cloud.positions().len() == 4);
        assert!(Vec3::from(cloud.colors().unwrap()[3]).distance(Vec3::new(1.0, 1.0, 0.0)) < 1e-6);
    }
}
