//! Finds what is likely to disappoint in a model, and says what helps.

use glam::{DMat3, Vec3};
use planish_mesh::{
    Alpha, Asset, Code, EdgeKind, Mesh, Problem, Prototype, Report, Scheme, area_and_volume, is_closed,
    signed_hash, vector_area, weld, weld_positions,
};
use rustc_hash::FxHashSet;

use crate::grouped;

fn counted(code: Code, count: usize, message: impl FnOnce(String) -> String) -> Option<Problem> {
    let mut problem = Problem::new(code, message(grouped(count as u64)));
    problem.count = count;
    (count > 0).then_some(problem)
}

/// The ends of each edge that has one face.
fn open_edges(mesh: &Mesh) -> Vec<[[f32; 3]; 2]> {
    let topology = mesh.topology();
    let Ok(adjacency) = topology.adjacency() else { return Vec::new() };
    let open = adjacency.edges.iter().zip(&adjacency.kinds).filter(|edge| *edge.1 == EdgeKind::Boundary);
    let ends = |corner: usize| {
        [corner, topology.layout().next(corner)]
            .map(|corner| mesh.positions()[topology.indices()[corner] as usize])
    };
    open.map(|(&corner, _)| ends(corner as usize)).collect()
}

/// A warning if a cage has cuts whose two lips lie on each other, as exporters leave at UV seams.
pub fn split_vertices(asset: &Asset) -> Option<Problem> {
    let cuts = |prototype: &Prototype| {
        let open = open_edges(&prototype.mesh)
            .into_iter()
            .map(|ends| ends.map(|end| end.map(|x| (x + 0.0).to_bits())));
        let (rising, falling): (Vec<_>, Vec<_>) = open.partition(|[a, b]| a < b);
        let mut rising = FxHashSet::from_iter(rising);
        falling.into_iter().filter(|&[a, b]| rising.remove(&[b, a])).count()
    };
    let count = asset.prototypes.iter().filter(|prototype| !prototype.is_polygonal).map(cuts).sum();
    counted(Code::SplitVertices, count, |count| {
        format!(
            "{count} edges are cut, with separate vertices at the same places, so the surface will come apart there; --weld joins them"
        )
    })
}

/// Whether welding could make the longest of some open edges vanish, or join it to another. That is far quicker to ask
/// than whether all pair up, and a mesh that is meant to be open seldom passes.
fn longest_may_close(open: &[[[f32; 3]; 2]], distance: f32) -> bool {
    let gap = |a: [f32; 3], b: [f32; 3]| Vec3::from(a).distance(b.into());
    // Two points that are joined may each have moved by the distance.
    let may_join = |a, b| gap(a, b) <= 2.01 * distance;
    let longest = open.iter().max_by(|a, b| gap(a[0], a[1]).total_cmp(&gap(b[0], b[1])));
    longest.is_none_or(|&[from, to]| {
        may_join(from, to) || open.iter().any(|other| may_join(other[0], to) && may_join(other[1], from))
    })
}

/// The least power of ten that closes every mesh, up to about a thousandth of its size.
pub fn closing_distance(asset: &Asset) -> Option<f32> {
    let mut exponent = None;
    for prototype @ Prototype { mesh, .. } in &asset.prototypes {
        let open = open_edges(mesh);
        let Some([low, high]) = mesh.bounds().filter(|_| !open.is_empty()) else { continue };
        let distance = |exponent: i32| (10f64.powi(exponent) / prototype.stretch()) as f32;
        let pairs_up = |distance: f32| {
            let numbers = weld_positions(open.as_flattened(), distance);
            numbers.chunks(2).map(|ends| signed_hash(ends[0], ends[1])).fold(0, u64::wrapping_add) == 0
        };
        let size = f64::from(Vec3::from(low).distance(high.into())) * prototype.stretch();
        let top = Some((1e-3 * size).log10().floor().clamp(-30.0, 30.0) as i32)
            .filter(|&top| longest_may_close(&open, distance(top)) && pairs_up(distance(top)))?;
        if pairs_up(0.0) {
            continue;
        }
        let closes = |distance| {
            weld(mesh, distance)
                .and_then(|welded| Report::new(&welded.mesh))
                .is_ok_and(|report| report.watertight)
        };
        exponent = exponent.max(Some(
            (top - 5..=top).find(|&exponent| pairs_up(distance(exponent)) && closes(distance(exponent)))?,
        ));
    }
    format!("1e{}", exponent?).parse().ok()
}

/// What to say of a file that has a skeleton or a clip, and nothing for those to move.
pub fn only_a_rig(asset: &Asset) -> Option<&'static str> {
    let has_joints = asset.markers.iter().any(|marker| marker.details().is_joint);
    let what = if has_joints {
        "it has only a skeleton, and no mesh"
    } else {
        "it has only nodes that move, and no mesh"
    };
    (asset.prototypes.is_empty() && asset.hidden.is_empty() && (has_joints || !asset.clips.is_empty()))
        .then_some(what)
}

/// Exporters of MTL and FBX disagree on whether zero means clear or solid, and nobody saves a model to not see it.
pub(crate) fn show_invisible_materials(asset: &mut Asset) -> Result<Option<Problem>, Problem> {
    let is_invisible = |material: &planish_mesh::Material| {
        !material.is_literal && material.opacity.is_some_and(|opacity| opacity <= 0.0)
    };
    let mut names = Vec::new();
    for mesh in asset
        .prototypes
        .iter_mut()
        .map(|prototype| &mut prototype.mesh)
        .filter(|mesh| mesh.materials().iter().any(is_invisible))
    {
        let mut materials = mesh.materials().to_vec();
        for material in materials.iter_mut().filter(|material| is_invisible(material)) {
            (material.opacity, material.alpha) =
                (Some(1.0), material.alpha.filter(|&alpha| alpha != Alpha::Blend));
            names.push(material.name.clone());
        }
        *mesh = mesh.clone().with_materials(materials)?;
    }
    Ok(counted(Code::InvisibleMaterial, names.len(), |_| {
        format!(
            "the material {:?} would be wholly invisible, so it is taken to be solid",
            names.first().map_or("", String::as_str)
        )
    }))
}

/// Warnings of meshes that are inside out, and of those whose normals point out of their backs.
pub(crate) fn wrong_ways(asset: &Asset) -> impl Iterator<Item = Problem> {
    let is_inside_out = |mesh: &Mesh| {
        let [area, volume] =
            if is_closed(mesh.topology()) { area_and_volume(mesh, DMat3::IDENTITY) } else { [0.0; 2] };
        // A sheet that is written twice is closed too, and encloses only rounding errors.
        volume < -1e-5 * area.powf(1.5)
    };
    let has_opposed_normals = |mesh: &Mesh| {
        let topology = mesh.topology();
        let count = mesh.topology().face_count();
        let agreement = |face: usize| {
            let normals =
                topology.face_corners(face).filter_map(|corner| mesh.normals()?.at(topology, corner));
            normals
                .map(Vec3::from)
                .sum::<Vec3>()
                .as_dvec3()
                .dot(vector_area(mesh.positions(), topology.face(face)))
        };
        let sample = (0..count).step_by((count / 1000) | 1);
        mesh.normals().is_some()
            && 4 * sample.clone().filter(|&face| agreement(face) < 0.0).count() > 3 * sample.len()
    };
    let warning = |code, test: &dyn Fn(&Mesh) -> bool, [what, result]: [&str; 2]| {
        let found = Vec::from_iter(asset.prototypes.iter().filter(|prototype| test(&prototype.mesh)));
        let name =
            found.first()?.instances.first().map(|instance| instance.path()).filter(|path| !path.is_empty());
        counted(code, found.len(), |_| format!("{} {what}: {result}", name.as_deref().unwrap_or("the mesh")))
    };
    let inside_out = [
        "is inside out",
        "its faces are wound clockwise, so printers and engines will take its outside for its inside",
    ];
    let opposed = [
        "has normals that oppose its winding",
        "it will be lit from behind; --normals reversed or generate mends that",
    ];
    warning(Code::InsideOut, &is_inside_out, inside_out).into_iter().chain(warning(
        Code::OpposedNormals,
        &has_opposed_normals,
        opposed,
    ))
}

/// How many of a level's faces are turned over, in the flat parts of a creased cage. Quads that were modelled are
/// taken to be sound, unlike those that were joined from triangles.
fn folded_faces(cage: &Mesh, refined: &Mesh, level: u32, are_joined: bool) -> Option<usize> {
    let topology = cage.topology();
    let is_loop = cage.rules().scheme == Scheme::Loop;
    if topology.creases().is_empty()
        || !are_joined && topology.faces().all(|face| face.len() == 4)
        || cage.rules().scheme == Scheme::Bilinear
    {
        return None;
    }
    let adjacency = topology.adjacency().ok()?;
    let layout = topology.layout();
    let creased: FxHashSet<usize> = topology.crease_edges(adjacency).into_iter().flatten().collect();
    let normal = |face: usize| vector_area(cage.positions(), topology.face(face)).normalize_or_zero();
    let is_flat = |face: usize| {
        let smooth = layout.corners(face).filter(|&corner| !creased.contains(&adjacency.edge_of(corner)));
        smooth
            .filter_map(|corner| adjacency.across(corner))
            .all(|twin| normal(layout.face_of(twin)).dot(normal(face)) > 0.9999)
    };
    let mut end = 0;
    let mut count = 0;
    for face in
        (0..topology.face_count()).filter(|&face| topology.holes().binary_search(&(face as u32)).is_err())
    {
        let children = (if is_loop { 4 } else { topology.face(face).len() }) << (2 * (level - 1));
        end += children;
        if (are_joined || topology.face(face).len() != 4)
            && end <= refined.topology().face_count()
            && is_flat(face)
        {
            let normal = normal(face);
            let of_face = (end - children..end).map(|child| refined.topology().face(child));
            count +=
                of_face.filter(|child| vector_area(refined.positions(), child).dot(normal) < 0.0).count();
        }
    }
    // The boundary rule can make holes of its own, and then these were not each face's children.
    (end == refined.topology().face_count()).then_some(count)
}

pub(crate) fn folds(cages: &Asset, refined: &Asset, level: u32, are_joined: bool) -> Option<Problem> {
    let pairs = cages
        .prototypes
        .iter()
        .zip(&refined.prototypes)
        .filter(|pair| pair.1.mesh.topology().is_refined() && level > 0);
    let count = pairs
        .filter_map(|(cage, refined)| {
            Some(cage.instances.len() * folded_faces(&cage.mesh, &refined.mesh, level, are_joined)?)
        })
        .sum();
    counted(Code::FoldedFaces, count, |count| {
        format!(
            "a flat creased face that is concave folds over itself, at {count} of the new faces; cut it into faces of about one size"
        )
    })
}
