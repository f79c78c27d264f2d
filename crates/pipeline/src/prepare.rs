//! Gives a model's cages the chosen rules, creases and places for their vertices.

use planish_mesh::internal::{is_mostly_paired, shared};
use planish_mesh::{
    Assembly, Boundary, Crease, INFINITELY_SHARP, Mesh, NO_INDEX, Prototype, Scheme, SharpVertex, Topology,
};
use planish_surface::LimitSurface;

use crate::tessellate::{plain_problem, rounded_up};
use crate::{Journal, Model, Problem, Stage, Subdivision, advice, grouped};

/// Missing a vertex by more than this share of the cage's size is worth a warning.
const VISIBLE_MISS: f32 = 1e-4;

impl Subdivision {
    /// Whether a mesh is left as it is at every level.
    #[doc(hidden)]
    pub fn leaves(&self, prototype: &Prototype) -> bool {
        prototype.is_polygonal && self.scheme.is_none() || prototype.mesh.topology().face_count() == 0
    }
}

/// A file that gives every corner a UV of its own says nothing of seams, so there equal UVs are one.
fn with_shared_uvs(mesh: Mesh) -> Result<Mesh, Problem> {
    let Some(uvs) = mesh.uvs() else { return Ok(mesh) };
    let (mut is_used, indices) = (vec![false; uvs.values().len()], uvs.indices(mesh.topology()).iter());
    if indices
        .filter(|&&index| index != NO_INDEX)
        .any(|&index| std::mem::replace(&mut is_used[index as usize], true))
    {
        return Ok(mesh);
    }
    let uvs = shared(uvs, &mesh);
    Ok(mesh.with_uvs(Some(uvs))?)
}

impl Model {
    /// The cages as they are subdivided. Those that are not are marked as polygonal.
    #[doc(hidden)]
    pub fn prepared(&self, subdivision: &Subdivision, journal: &mut Journal) -> Result<Assembly, Problem> {
        let (mut cages, mut creased, mut miss) = (self.assembly.clone(), [0; 2], 0.0);
        for cage in &mut cages.prototypes {
            cage.is_polygonal = subdivision.leaves(cage);
            let mut mesh =
                with_shared_uvs(cage.mesh.clone().with_rules(subdivision.rules(cage.mesh.rules())))?;
            if subdivision.sharpen.is_active() && !cage.is_polygonal {
                let sharpened = journal.time(Stage::Subdivide, || subdivision.sharpen.apply(&mesh))?;
                (mesh, creased) =
                    (sharpened.mesh, [creased[0] + sharpened.chosen, creased[1] + sharpened.candidates]);
            }
            if subdivision.interpolate && !cage.is_polygonal {
                let solve = || LimitSurface::new(&mesh)?.interpolating();
                let ((positions, own), [low, high]) = (
                    journal.time(Stage::Subdivide, solve).map_err(plain_problem)?,
                    mesh.bounds().unwrap_or_default(),
                );
                if own > VISIBLE_MISS * glam::Vec3::from(low).distance(high.into()) {
                    miss = (f64::from(own) * cage.stretch()).max(miss);
                }
                mesh = mesh.with_positions(positions)?.with_normals(None)?;
            }
            cage.mesh = mesh;
        }
        let mut warn =
            |code, message: String| journal.warnings.push(Problem::new(code, message).in_file(&self.path));
        if miss > 0.0 {
            warn(
                "not-interpolated",
                format!(
                    "no surface passes through all its vertices; the closest misses one by {}",
                    rounded_up(miss)
                ),
            );
        }
        let said = format!("creased {} of {} edges", grouped(creased[0] as u64), grouped(creased[1] as u64));
        match creased {
            _ if !subdivision.sharpen.is_active() => {}
            [0, _] => {
                warn("sharpened-none", format!("{said}, so the surface is as it would be without sharpening"))
            }
            [chosen, all] if chosen == all => {
                warn("sharpened-all", format!("{said}, so no edge is left smooth"))
            }
            _ => journal.notes.push(format!("{}: {said}", self.path.display())),
        }
        Ok(cages)
    }

    /// The prepared cages as one cage that has all their surfaces.
    #[doc(hidden)]
    pub fn as_one(&self, cages: &Assembly) -> Result<Mesh, Problem> {
        match under_one_rule(cages, true)? {
            (alike, true) => {
                let mesh = self.merged(&alike)?;
                mesh.check_positions_hold_detail()?;
                Ok(mesh)
            }
            _ => Err(Problem::new(
                "mixed-rules",
                "its meshes have rules that one surface cannot; choose some with --object, or give --scheme and --boundary",
            )),
        }
    }

    /// Says what will keep the prepared cages from smoothing as expected.
    #[doc(hidden)]
    pub fn advise(&self, cages: &Assembly, journal: &mut Journal) {
        let mut note = |text: String| journal.notes.push(format!("{}: {text}", self.path.display()));
        let left = cages
            .prototypes
            .iter()
            .filter(|cage| cage.is_polygonal && cage.mesh.topology().face_count() > 0)
            .count();
        match left {
            0 => {}
            1 => note(
                "a mesh has no subdivision scheme, and is left as it is; --scheme catmull-clark smooths it"
                    .to_owned(),
            ),
            _ => note(format!(
                "{} meshes have no subdivision scheme, and are left as they are; --scheme catmull-clark smooths them",
                grouped(left as u64)
            )),
        }
        let wants_quads = cages
            .prototypes
            .iter()
            .filter(|cage| !cage.is_polygonal && cage.mesh.rules().scheme == Scheme::CatmullClark);
        if !self.reading.quads
            && wants_quads
                .max_by_key(|cage| cage.mesh.topology().face_count())
                .is_some_and(|cage| is_mostly_paired(&cage.mesh))
        {
            note(
                "most of its faces are halves of quads; --quads joins them, and they smooth better"
                    .to_owned(),
            );
        }
        let rounding = advice::closing_distance(cages).filter(|_| left == 0).map(|distance| {
            Problem::new("split-vertices", format!("it is open only because positions differ by rounding, so the surface will come apart there; --weld-distance {distance} closes it"))
        });
        journal.warnings.extend(
            rounding.or_else(|| advice::split_vertices(cages)).map(|problem| problem.in_file(&self.path)),
        );
    }
}

/// Cages that can be one mesh under one set of rules: what their own rules do at open edges is said by tags instead.
/// With `keeps_flat`, so is that a cage is polygonal or bilinear. Also says whether their surfaces stay as they were.
pub(crate) fn under_one_rule(cages: &Assembly, keeps_flat: bool) -> Result<(Assembly, bool), Problem> {
    let mut cages = cages.clone();
    let smooth = |cages: &Assembly| {
        Vec::from_iter(
            cages
                .prototypes
                .iter()
                .filter(|cage| keeps_flat || !cage.is_polygonal)
                .map(|cage| cage.mesh.rules()),
        )
    };
    for cage in cages.prototypes.iter_mut().filter(|cage| cage.is_polygonal && keeps_flat) {
        let mut rules = cage.mesh.rules();
        (rules.scheme, cage.is_polygonal) = (Scheme::Bilinear, false);
        cage.mesh = cage.mesh.clone().with_rules(rules);
    }
    let all = smooth(&cages);
    let Some(mut common) = all
        .iter()
        .min_by_key(|rules| rules.scheme == Scheme::Bilinear)
        .copied()
        .filter(|_| all.iter().any(|rules| *rules != all[0]))
    else {
        return Ok((cages, true));
    };
    common.boundary = if all.iter().all(|rules| rules.boundary == common.boundary) {
        common.boundary
    } else {
        Boundary::EdgeOnly
    };
    let mut is_exact = true;
    for cage in cages.prototypes.iter_mut().filter(|cage| !cage.is_polygonal) {
        let (own, old) = (cage.mesh.rules(), cage.mesh.topology());
        let (mut creases, mut sharp, adjacency) = (
            old.creases().to_vec(),
            old.sharp_vertices().to_vec(),
            old.adjacency().map_err(planish_mesh::Error::from)?,
        );
        let is_flattened = own.scheme == Scheme::Bilinear && common.scheme == Scheme::CatmullClark;
        let keeps_corners = own.boundary == Boundary::EdgeAndCorner && common.boundary != own.boundary;
        let pinned = (0..old.vertex_count())
            .filter(|&vertex| is_flattened || keeps_corners && adjacency.rings.at(vertex).len() == 1);
        sharp.extend(pinned.map(|vertex| SharpVertex::new(vertex as u32, INFINITELY_SHARP)));
        creases.extend(
            old.edges()
                .filter(|_| is_flattened)
                .map(|edge| Crease::new(edge.vertices[0], edge.vertices[1], INFINITELY_SHARP)),
        );
        is_exact &= is_flattened
            || own.scheme == common.scheme
                && own.triangles == common.triangles
                && (own.boundary != Boundary::None || common.boundary == own.boundary);
        let topology = Topology::clone(old).with_creases(creases)?.with_sharp_vertices(sharp)?;
        cage.mesh = cage.mesh.clone().with_topology(topology)?.with_rules(common);
    }
    Ok((cages, is_exact))
}
