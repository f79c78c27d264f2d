//! Undoes subdivision.
//!
//! Each connected piece goes up a level at a time. `split` finds the coarser faces, `level` their vertices, and `creases` whatever
//! sharpness it takes to give the finer level back. `piece` tries each scheme so, and subdivides the result to measure it.

mod attributes;
mod creases;
mod level;
mod limit;
mod piece;
mod quads;
mod rounding;
mod rows;
mod split;
mod step;

use planish_mesh::{
    Blend, Excerpts, Kind, Mesh, Part, Sets, Topology, Values, close_gaps, part_sheets, part_shells,
};
use planish_parallel::{gathered, stage};
use planish_subdiv::{Shape, check_finite};
use rustc_hash::FxHashMap;

use self::piece::Piece;
use self::rounding::Rounding;
use crate::{Distances, Error, Found, Origin};

/// The most that [`unsubdivide`] holds at once, but for [the cost of many pieces](Pieces::bytes).
pub fn unsubdividing_bytes(mesh: &Mesh) -> u64 {
    /// Its edges and those of its subdivided cage, each way of taking it up, and the equations of one.
    const PER_CORNER: u64 = 200;

    4 * mesh.bytes() + PER_CORNER * mesh.topology().indices().len() as u64
}

/// A mesh with no tags, joined where it was split at seams, in which each fan of faces has a vertex of its own.
pub(crate) fn joined(mesh: &Mesh) -> Result<Mesh, Error> {
    joined_and(part_shells, mesh)
}

fn joined_and(part: fn(&Mesh) -> Result<Mesh, planish_mesh::Error>, mesh: &Mesh) -> Result<Mesh, Error> {
    check_finite(mesh)?;
    let faces =
        mesh.without_holes()?.with_only(|kind| kind.blend != Blend::Never).with_elements(Vec::new())?;
    // Where most corners have values of their own, indices say nothing of seams.
    let says_nothing = |_: &Kind, values: &Values| values.count() > 2 * faces.positions().len();
    let mesh = part(&close_gaps(&faces)?)?.with_shared_values(says_nothing)?;
    Ok(if mesh.used_vertices().contains(&false) { mesh.without_unused_vertices()? } else { mesh })
}

/// A mesh joined and with no tags, and the faces of each of its connected pieces.
fn pieces(mesh: &Mesh) -> Result<(Mesh, Vec<Vec<Part>>), Error> {
    // Subdivision does the same at a non-manifold edge as at an open one.
    let mesh = joined_and(part_sheets, mesh)?;
    let untagged =
        Topology::clone(mesh.topology()).with_creases(Vec::new())?.with_sharp_vertices(Vec::new())?;
    let mesh = mesh.with_topology(untagged)?;
    let topology = mesh.topology();
    let mut sets = Sets::new(topology.vertex_count());
    for face in topology.faces() {
        for &vertex in &face[1..] {
            sets.join(face[0], vertex);
        }
    }
    let mut numbers = FxHashMap::default();
    let mut runs: Vec<Vec<Part>> = Vec::new();
    for part in mesh.parts() {
        for face in part.faces.clone() {
            let number = *numbers.entry(sets.leader(topology.face(face)[0])).or_insert(runs.len());
            runs.resize_with(runs.len().max(number + 1), Vec::new);
            match runs[number].last_mut().filter(|run| run.faces.end == face && face > part.faces.start) {
                Some(run) => run.faces.end += 1,
                None => runs[number].push(Part::new(face..face + 1, part.labels.clone())),
            }
        }
    }
    Ok((mesh, runs))
}

/// Each of those as a mesh. They are made one at a time, since a small one takes many times its share of the whole.
fn meshes_of<'a>(mesh: &'a Mesh, pieces: &'a [Vec<Part>]) -> impl Iterator<Item = Result<Mesh, Error>> {
    let excerpts = (pieces.len() > 1).then(|| Excerpts::new(mesh));
    pieces.iter().map(move |runs| match &excerpts {
        Some(excerpts) => Ok(excerpts.of(&Vec::from_iter(runs), &[])?),
        None => Ok(mesh.clone()),
    })
}

fn has_triangles(mesh: &Mesh) -> bool {
    mesh.topology().faces().any(|face| face.len() == 3)
}

fn tag_count(found: &Found) -> usize {
    found.cage.topology().creases().len() + found.cage.topology().sharp_vertices().len()
}

fn of_piece(mesh: &Mesh, roundings: &[Rounding]) -> Result<Found, Error> {
    let shape = if has_triangles(mesh) { Shape::Triangle } else { Shape::Quad };
    let as_it_is = Piece::new(mesh, shape, roundings)?;
    let exact = as_it_is.exact()?;
    // Loop's scheme with enough creases can pass for another.
    let is_plain = |found: &Found| {
        found.cage.topology().creases().is_empty() && mesh.topology().face_count() > piece::SMALL
    };
    if let Some(found) = exact.as_ref().filter(|found| shape == Shape::Quad || is_plain(found)) {
        return Ok(found.clone());
    }
    let mut joinings = Vec::new();
    for quads in (shape == Shape::Triangle).then(|| quads::joinings(mesh)).transpose()?.into_iter().flatten()
    {
        let quads = quads?;
        if joinings.iter().any(|tried: &Mesh| tried.topology().indices() == quads.topology().indices()) {
            continue;
        }
        if let Some(found) = Piece::new(&quads, Shape::Quad, roundings)?.exact()? {
            return Ok(exact
                .filter(|by_loop| {
                    by_loop.levels > found.levels
                        || by_loop.levels == found.levels && tag_count(by_loop) < tag_count(&found)
                })
                .unwrap_or(found));
        }
        joinings.push(quads);
    }
    if let Some(found) = exact {
        return Ok(found);
    }
    let mut nearest = Vec::from_iter(as_it_is.nearest()?);
    for quads in &joinings {
        nearest.extend(Piece::new(quads, Shape::Quad, roundings)?.nearest()?);
    }
    let unchanged = || Found {
        cage: mesh.clone(),
        origin: Origin::Unchanged,
        levels: 0,
        is_on_limit: false,
        distances: Distances::default(),
        changed: Vec::new(),
    };
    Ok(nearest
        .into_iter()
        .min_by(|a, b| a.distances.rms().total_cmp(&b.distances.rms()))
        .unwrap_or_else(unchanged))
}

/// For each connected piece of a mesh, the coarsest cage that it is a subdivision of.
///
/// Its vertices and faces may be in any order, cut into triangles, split at seams and rounded. Its own tags, normals, lines and
/// points are not looked at.
pub fn unsubdivide(mesh: &Mesh) -> Result<Vec<Found>, Error> {
    Pieces::new(mesh)?.unsubdivide()
}

/// The first step of [`unsubdivide`], after which it is known how many cages there will be.
#[derive(Debug)]
pub struct Pieces {
    roundings: Vec<Rounding>,
    joined: Mesh,
    /// The faces of each.
    runs: Vec<Vec<Part>>,
}

impl Pieces {
    /// Those of a mesh that has faces.
    pub fn new(mesh: &Mesh) -> Result<Self, Error> {
        if mesh.topology().face_count() == 0 {
            return Err(Error::NoFaces);
        }
        stage(mesh.topology().indices().len(), || {
            let roundings = Rounding::likely(mesh);
            let (joined, runs) = pieces(mesh)?;
            Ok(Self { roundings, joined, runs })
        })
    }

    /// What their meshes and cages take, however small they are, on top of [`unsubdividing_bytes`].
    pub fn bytes(&self) -> u64 {
        const PER_PIECE: u64 = 6000;
        PER_PIECE * self.runs.len() as u64
    }

    /// The cage of each.
    pub fn unsubdivide(&self) -> Result<Vec<Found>, Error> {
        stage(self.joined.topology().indices().len(), || {
            let pieces: Vec<Mesh> = meshes_of(&self.joined, &self.runs).collect::<Result<_, _>>()?;
            let one =
                |piece: &Mesh| stage(piece.topology().face_count(), || of_piece(piece, &self.roundings));
            gathered(pieces.chunks(pieces.len().div_ceil(256).max(1)), |pieces, found| {
                found.extend(pieces.iter().map(one))
            })
            .into_iter()
            .collect()
        })
    }
}

/// By its faces alone: how many levels a mesh looks to have been subdivided by, and how many faces its cage would have.
pub fn likely_cage(mesh: &Mesh) -> Result<Option<(u32, usize)>, Error> {
    let of_piece = |piece: &Mesh, shape: Shape| -> Result<(u32, usize), Error> {
        let mut top = piece.topology().clone();
        let mut levels = 0;
        let is_odd = |face: &&[u32]| face.len() != shape.sides();
        while let Some(split) = split::splits(shape, &top)?
            .into_iter()
            .min_by_key(|split| split.coarse.faces().filter(is_odd).count())
        {
            top = split.coarse;
            levels += 1;
        }
        Ok((levels, top.face_count()))
    };
    let mut most_levels = 0;
    let mut faces = 0;
    let (joined, pieces) = pieces(mesh)?;
    for piece in meshes_of(&joined, &pieces) {
        let piece = piece?;
        let mut found = of_piece(&piece, if has_triangles(&piece) { Shape::Triangle } else { Shape::Quad })?;
        // Quads that are all cut the same way can pass for a level of triangles too.
        if planish_mesh::is_mostly_paired(&piece)
            && let Some(quads) = quads::joinings(&piece)?.next()
        {
            let as_quads = of_piece(&quads?, Shape::Quad)?;
            if as_quads.0 > 0 && as_quads.1 < found.1 {
                found = as_quads;
            }
        }
        most_levels = most_levels.max(found.0);
        faces += found.1;
    }
    Ok((2 * faces < mesh.topology().face_count()).then_some((most_levels, faces)))
}
