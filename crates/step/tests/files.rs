//! Reads our own files back with a parser and an evaluator of its own, and holds their faces to the limit surface.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use planish_cages::{Trouble, cube, mesh, random, spindle};
use planish_mesh::{Crease, Mesh, Scheme, SharpVertex, Topology};
use planish_step::Part;
use planish_surface::{Error, LimitSurface};

const TOLERANCE: f64 = 2e-5;

/// Each entity's type and arguments.
struct File(HashMap<usize, (String, String)>);

/// The items of a list, whose own lists and strings stay whole.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut is_in_string = false;
    let parts = |letter: char| {
        is_in_string ^= letter == '\'';
        depth += i32::from(letter == '(' && !is_in_string) - i32::from(letter == ')' && !is_in_string);
        letter == ',' && depth == 0 && !is_in_string
    };
    list[1..list.len() - 1].split(parts).collect()
}

fn knots(counts: &str, values: &str) -> Vec<f64> {
    let pairs = items(counts).into_iter().zip(items(values));
    pairs.flat_map(|(count, value)| vec![value.parse().unwrap(); count.parse().unwrap()]).collect()
}

/// De Boor's algorithm, for a cubic.
fn on_curve(knots: &[f64], point: impl Fn(usize) -> DVec3, t: f64) -> DVec3 {
    let span = (3..knots.len() - 4).rfind(|&span| knots[span] <= t).unwrap_or(3);
    let mut points = [0, 1, 2, 3].map(|k| point(span - 3 + k));
    for round in 1..4 {
        for k in (round..4).rev() {
            let [low, high] = [knots[span - 3 + k], knots[span + 1 + k - round]];
            points[k] = points[k - 1].lerp(points[k], (t - low) / (high - low));
        }
    }
    points[3]
}

struct Face {
    knots: [Vec<f64>; 2],
    points: Vec<Vec<DVec3>>,
    is_turned: bool,
    /// Each edge's number, and whether it is used forward.
    edges: Vec<(String, bool)>,
}

impl Face {
    fn at(&self, [u, v]: [f64; 2]) -> DVec3 {
        on_curve(&self.knots[0], |row| on_curve(&self.knots[1], |column| self.points[row][column], v), u)
    }

    fn normal(&self, [u, v]: [f64; 2]) -> DVec3 {
        let step = 1e-4
            * self
                .knots
                .iter()
                .flat_map(|knots| knots.windows(2))
                .map(|pair| pair[1] - pair[0])
                .filter(|&gap| gap > 0.0)
                .fold(1.0, f64::min);
        let normal = (self.at([u + step, v]) - self.at([u - step, v]))
            .cross(self.at([u, v + step]) - self.at([u, v - step]));
        normal.normalize() * if self.is_turned { -1.0 } else { 1.0 }
    }

    /// Its knots each way, and the middles between them.
    fn lattice(&self) -> Vec<[f64; 2]> {
        let [us, vs] = self.knots.each_ref().map(|knots| {
            let mut places: Vec<f64> =
                knots.windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]).collect();
            places.dedup();
            places
        });
        us.iter().flat_map(|&u| vs.iter().map(move |&v| [u, v])).collect()
    }

    fn is_on_outline(&self, place: [f64; 2]) -> bool {
        (0..2).any(|axis| place[axis] == 0.0 || Some(&place[axis]) == self.knots[axis].last())
    }
}

impl File {
    fn of(parts: &[Part]) -> Self {
        let mut bytes = Vec::new();
        planish_step::write(parts, 0.001, &mut bytes).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        assert!(
            text.is_ascii() && text.starts_with("ISO-10303-21;") && text.ends_with("END-ISO-10303-21;\n")
        );
        let entity = |line: &str| {
            let (number, rest) = line.strip_prefix('#')?.strip_suffix(';')?.split_once('=')?;
            let (kind, arguments) = rest.split_at(rest.find('(')?);
            Some((number.parse().unwrap(), (kind.to_owned(), arguments.to_owned())))
        };
        Self(text.lines().filter_map(entity).collect())
    }

    fn of_cage(cage: &Mesh) -> Self {
        Self::of(&[part(cage)])
    }

    fn all(&self, kind: &str) -> Vec<Vec<&str>> {
        self.0.values().filter(|entity| entity.0 == kind).map(|entity| items(&entity.1)).collect()
    }

    fn get(&self, reference: &str) -> Vec<&str> {
        items(&self.0[&reference[1..].parse().unwrap()].1)
    }

    fn point(&self, reference: &str) -> DVec3 {
        DVec3::from_slice(&Vec::from_iter(
            items(self.get(reference)[1]).iter().map(|number| number.parse().unwrap()),
        ))
    }

    fn faces(&self) -> Vec<Face> {
        let face = |face: Vec<&str>| {
            let sheet = self.get(face[2]);
            let outline = self.get(self.get(items(face[1])[0])[1]);
            let uses: Vec<Vec<&str>> = items(outline[1]).into_iter().map(|edge| self.get(edge)).collect();
            let end = |edge: &[&str], is_last: bool| {
                self.get(edge[3])[1 + usize::from(is_last == (edge[4] == ".T."))]
            };
            assert!((0..uses.len()).all(|k| end(&uses[k], true) == end(&uses[(k + 1) % uses.len()], false)));
            Face {
                knots: [knots(sheet[8], sheet[10]), knots(sheet[9], sheet[11])],
                points: items(sheet[3])
                    .into_iter()
                    .map(|row| items(row).into_iter().map(|point| self.point(point)).collect())
                    .collect(),
                is_turned: face[3] == ".F.",
                edges: uses.iter().map(|edge| (edge[3].to_owned(), edge[4] == ".T.")).collect(),
            }
        };
        self.all("ADVANCED_FACE").into_iter().map(face).collect()
    }

    fn free_edges(&self) -> usize {
        let uses: Vec<(String, bool)> = self.faces().into_iter().flat_map(|face| face.edges).collect();
        assert_eq!(uses.iter().collect::<std::collections::HashSet<_>>().len(), uses.len());
        uses.iter().filter(|(edge, is_forward)| !uses.contains(&(edge.clone(), !is_forward))).count()
    }

    /// Whether all its faces look away from a point.
    fn faces_away_from(&self, point: DVec3) -> bool {
        self.faces().iter().all(|face| face.normal([0.5; 2]).dot(face.at([0.5; 2]) - point) > 0.0)
    }
}

fn part(cage: &Mesh) -> Part {
    Part::new("part", LimitSurface::new(cage).unwrap().splines(TOLERANCE).unwrap())
}

fn greatest_distance(cage: &Mesh, points: impl Iterator<Item = DVec3>) -> f64 {
    let points: Vec<[f32; 3]> = points.map(|point| point.as_vec3().into()).collect();
    LimitSurface::new(cage)
        .unwrap()
        .closest(&points)
        .unwrap()
        .distances
        .into_iter()
        .fold(0.0, f32::max)
        .into()
}

#[track_caller]
fn assert_follows(cage: &Mesh) -> File {
    let file = File::of_cage(cage);
    let faces = file.faces();
    let points =
        faces.iter().flat_map(|face| face.lattice().into_iter().step_by(3).map(|place| face.at(place)));
    let middles = file.all("B_SPLINE_CURVE_WITH_KNOTS").into_iter().map(|curve| {
        let knots = knots(curve[6], curve[7]);
        on_curve(
            &knots,
            |number| file.point(items(curve[2])[number]),
            0.7 * knots[0] + 0.3 * knots[knots.len() - 1],
        )
    });
    let distance = greatest_distance(cage, points.chain(middles));
    assert!(distance <= TOLERANCE + 1e-6, "{distance}");
    file
}

fn tagged(cage: Mesh, creases: &[(u32, u32, f32)], corners: &[(u32, f32)]) -> Mesh {
    let creases = creases.iter().map(|&(from, to, sharpness)| Crease::new(from, to, sharpness)).collect();
    let corners = corners.iter().map(|&(vertex, sharpness)| SharpVertex::new(vertex, sharpness)).collect();
    let topology =
        Topology::clone(cage.topology()).with_creases(creases).unwrap().with_sharp_vertices(corners).unwrap();
    cage.with_topology(topology).unwrap()
}

#[test]
fn the_jug_is_one_piece_that_lies_on_its_surface() {
    let jug = planish_obj::parse(planish_assets::JUG.as_bytes(), None).unwrap().mesh;
    let file = assert_follows(&jug);
    assert!(file.faces().len() < jug.topology().face_count() / 2);
    assert_eq!(file.free_edges(), 0);
}

#[test]
fn random_cages_with_creases_and_polygons_lie_on_their_surfaces() {
    for seed in 0..6 {
        assert_follows(&random(
            seed,
            if seed == 5 { Scheme::Bilinear } else { Scheme::CatmullClark },
            Trouble::Sharp,
        ));
    }
}

#[test]
fn faces_meet_with_one_tangent_plane_at_poles_of_any_valence() {
    let first = cube().topology().face(0).to_vec();
    let softened =
        tagged(cube(), &[(first[0], first[1], 2.5), (first[1], first[2], 0.5)], &[(first[3], 1.5)]);
    for cage in [cube(), softened, spindle(5), spindle(6), spindle(8), planish_cages::cylinder(7)] {
        let mut normals = HashMap::<_, Vec<DVec3>>::new();
        for face in assert_follows(&cage).faces() {
            for place in face.lattice().into_iter().filter(|&place| face.is_on_outline(place)) {
                normals
                    .entry((face.at(place) * 1e7).round().as_i64vec3())
                    .or_default()
                    .push(face.normal(place));
            }
        }
        let angles = normals
            .values()
            .flat_map(|all| all[1..].iter().map(|normal| normal.angle_between(all[0]).to_degrees()));
        assert!(angles.clone().count() > 100);
        assert!(angles.clone().all(|angle| angle < 0.1), "{}", angles.fold(0.0, f64::max));
    }
}

#[test]
fn a_torus_is_four_faces_and_exact() {
    let point = |number: u32| {
        let [a, b] = [f64::from(number / 6) / 8.0, f64::from(number % 6) / 6.0]
            .map(|share| std::f64::consts::TAU * share);
        [(2.0 + b.cos()) * a.cos(), (2.0 + b.cos()) * a.sin(), b.sin()].map(|x| x as f32)
    };
    let quad = |number: u32| {
        [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[i, j]| (number / 6 + i) % 8 * 6 + (number + j) % 6)
    };
    let torus = mesh((0..48).map(point).collect(), (0..48).map(quad));
    let file = File::of_cage(&torus);
    assert_eq!([file.faces().len(), file.free_edges(), file.all("MANIFOLD_SOLID_BREP").len()], [4, 0, 1]);
    assert!(
        greatest_distance(
            &torus,
            file.faces().iter().flat_map(|face| face.lattice().into_iter().map(|place| face.at(place)))
        ) < 2e-6
    );
}

fn inside_out(cage: &Mesh, scale: f32) -> (Vec<[f32; 3]>, Vec<Vec<u32>>) {
    let positions = cage.positions().iter().map(|point| point.map(|x| x * scale)).collect();
    (positions, cage.topology().faces().map(|face| face.iter().rev().copied().collect()).collect())
}

#[test]
fn a_solid_faces_outward_however_it_was_wound_or_mirrored() {
    let (positions, faces) = inside_out(&cube(), 1.0);
    assert!(File::of_cage(&mesh(positions, faces)).faces_away_from(DVec3::ZERO));
    let mut mirrored = part(&cube());
    mirrored.places[0].1 = DAffine3::from_scale(DVec3::new(-1.0, 2.0, 1.0));
    assert!(File::of(&[mirrored]).faces_away_from(DVec3::ZERO));
}

#[test]
fn a_shell_that_faces_inward_in_another_is_its_cavity() {
    let (positions, inner) = inside_out(&cube(), 0.5);
    let outer = cube()
        .topology()
        .faces()
        .map(|face| face.iter().map(|vertex| vertex + 8).collect())
        .collect::<Vec<_>>();
    let file = File::of_cage(&mesh([&positions, cube().positions()].concat(), [inner, outer].concat()));
    assert_eq!([file.all("BREP_WITH_VOIDS").len(), file.all("MANIFOLD_SOLID_BREP").len()], [1, 0]);
}

#[test]
fn a_hole_makes_an_open_shell() {
    let open = cube().with_topology(Topology::clone(cube().topology()).with_holes(vec![0]).unwrap()).unwrap();
    let file = assert_follows(&open);
    assert_eq!([file.all("OPEN_SHELL").len(), file.faces().len(), file.free_edges()], [1, 5, 4]);
}

#[test]
fn places_that_only_move_and_turn_share_a_shape_and_names_stay_text() {
    let mut part = part(&cube());
    part.name = "it's\\ é\n');#1=".to_owned();
    part.colors = vec![Some([1.0, 0.5, 0.0]); 6];
    let turned = DAffine3::from_rotation_z(1.0) * DAffine3::from_translation(DVec3::X * 5.0);
    part.places.extend([
        ("turned".to_owned(), turned),
        ("large".to_owned(), DAffine3::from_scale(DVec3::splat(2.0))),
    ]);
    let file = File::of(&[part]);
    assert_eq!(
        [file.all("NEXT_ASSEMBLY_USAGE_OCCURRENCE").len(), file.all("MANIFOLD_SOLID_BREP").len()],
        [3, 2]
    );
    assert_eq!(file.all("MANIFOLD_SOLID_BREP")[0][0], r"'it''s\\ \X2\00E9\X0\\X2\000A\X0\'');#1='");
    assert_eq!(file.all("COLOUR_RGB"), [["''", "1.", "0.5", "0."]]);
    assert!(
        file.all("AXIS2_PLACEMENT_3D").iter().any(|place| file
            .point(place[1])
            .abs_diff_eq(5.0 * DVec3::new(1f64.cos(), 1f64.sin(), 0.0), 1e-9))
    );
}

#[test]
fn a_band_with_a_twist_is_refused_by_where_it_turns_over() {
    let point = |number: u32| [(number / 2) as f32, (number % 2) as f32, (number / 2 % 2) as f32];
    let band = mesh((0..6).map(point).collect(), [[0, 2, 3, 1], [2, 4, 5, 3], [4, 1, 0, 5]]);
    let error = LimitSurface::new(&band).unwrap().splines(TOLERANCE).unwrap_err();
    assert_eq!(error, Error::Tangled { count: 1, ends: [point(1), point(0)] });
}
