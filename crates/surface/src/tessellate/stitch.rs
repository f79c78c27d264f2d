//! Tiles every face, lets the faces at each edge agree on its points, and mends what then lies badly.
//!
//! Each face is tiled by itself. The corners that its tiles put on an edge of the cage become *marks* of that edge, and
//! every face there uses all the marks, so no crack can open. A mark on a thin tile's side can turn one of its
//! triangles over. Such a tile is halved, which may give its neighbour new marks, so this goes in rounds until no face
//! changes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::IVec2;
use planish_parallel::{for_each, for_each_with, thread_count};
use planish_subdiv::{Endless, Shape};

use super::face::{Domains, FaceMesh, Marks, Round, Scratch};
use super::pinch::Pinches;
use crate::field::Field;
use crate::tessellate::level::Level;
use crate::tessellate::sight::Sight;
use crate::tiling::tile::{ONE, Tile};
use crate::tiling::{Gauged, Tiler};

/// How often the tiles with a triangle turned over are halved. Where the surface itself folds, no number would do.
pub(super) const MENDINGS: usize = 10;

/// When a tile is small enough, in the surface's own units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand<'a> {
    pub tolerance: f32,
    pub max_edge: f32,
    /// Each tile's tolerance is lowered by up to this share, so that equal tiles do not all split at once.
    pub spread: f32,
    pub mendings: usize,
    /// Whether the patches are likely to be wanted again. Making them twice takes less time than finding the memory to keep them.
    pub keeps_patches: bool,
    /// Past this many tiles, the work is given up.
    pub most_tiles: usize,
    /// A picture of a level has its own tolerance everywhere, and then `tolerance` is only the least.
    pub picture: Option<(Level, &'a Sight)>,
}

impl Demand<'_> {
    /// A tile's error, raised by its share of the spread.
    fn spread_error(&self, face: usize, gauged: &Gauged, error: f32) -> f32 {
        error / (1.0 - self.spread * gauged.tile.chance(face))
    }

    #[inline]
    fn axis(&self, tiler: &Tiler, face: usize, gauged: &Gauged, error: f32) -> Option<usize> {
        if let Some((_, sight)) = self.picture {
            return sight.axis(tiler, gauged, error, self.tolerance);
        }

        if error > self.tolerance
            || error > self.tolerance * (1.0 - self.spread)
                && self.spread_error(face, gauged, error) > self.tolerance
        {
            return Some(gauged.axis);
        }
        let (longest, axis) = (self.max_edge < f32::INFINITY).then(|| gauged.measure.longest())?;
        (longest > self.max_edge).then_some(axis)
    }

    /// The corner whose diagonal a tile's triangles must keep to, unless either will do.
    #[inline]
    fn diagonal(&self, rules: &Endless, face: usize, gauged: &Gauged) -> Option<u8> {
        let Tile { origin, size, .. } = gauged.tile;
        let mut tolerance = self.tolerance;
        if let Some((level, sight)) = self.picture {
            if rules.shape == Shape::Quad && size == IVec2::splat(level.step(rules, face)) {
                // As the level cuts it. Where a cage has other faces too, a quad's quarters are each turned.
                let is_turned = !rules.has_only_whole_faces() && rules.domain_count(face) == 1;
                return Some(u8::from(is_turned && (origin.x < ONE / 2) != (origin.y < ONE / 2)));
            }
            tolerance = sight.tolerance(gauged);
        }
        (rules.shape == Shape::Quad && gauged.errors.max_element() > tolerance)
            .then(|| gauged.errors.min_position() as u8)
    }

    fn tiler<'a>(&self, field: &'a Field, face: usize, domain: usize) -> Tiler<'a> {
        let mut tiler = if self.keeps_patches {
            Tiler::new(field, face, domain)
        } else {
            Tiler::passing(field, face, domain)
        };
        if let Some((level, _)) = self.picture {
            tiler.narrowest = level.step(&field.rules, face);
        }
        tiler
    }
}

/// The faces' meshes, each still with its own copy of the points on its edges.
pub(crate) struct Stitched {
    pub faces: Vec<FaceMesh>,
    pub(super) marks: Marks,
    pub(super) level: Option<Level>,
}

/// Tiles faces as a demand says, and counts the tiles.
struct Tiling<'a> {
    field: &'a Field,
    pinches: &'a Pinches,
    demand: &'a Demand<'a>,
    /// About how many tiles all threads have made.
    count: AtomicUsize,
}

impl Tiling<'_> {
    fn is_hopeless(&self) -> bool {
        self.count.load(Relaxed) > self.demand.most_tiles
    }

    /// Adds the parts of a tile to a face's mesh. `forced` gives the axis of any that must be halved.
    fn cover(
        &self,
        tiler: &Tiler,
        face: usize,
        mesh: &mut FaceMesh,
        tile: Tile,
        forced: &dyn Fn(&Tile) -> Option<usize>,
    ) {
        /// How many visits are counted at once. Half of all visits are to tiles that are kept.
        const BATCH: usize = 2048;

        // A pinched face cannot choose its diagonals.
        let is_pinched = self.pinches.faces[face];
        let mut visits = 0;
        let mut visit = |gauged: &Gauged| {
            visits += 1;
            if visits % BATCH == 0 {
                self.count.fetch_add(BATCH / 2, Relaxed);
            }
            if self.is_hopeless() {
                return None;
            }
            let error = if is_pinched { gauged.errors.max_element() } else { gauged.error() };
            let axis = forced(&gauged.tile).or_else(|| self.demand.axis(tiler, face, gauged, error));
            if axis.is_some() && self.demand.spread > 0.0 {
                mesh.halvings.push(self.demand.spread_error(face, gauged, error));
            }
            axis
        };
        tiler.cover(tile, &mut visit, &mut |gauged| {
            let diagonal = self.demand.diagonal(&self.field.rules, face, gauged).filter(|_| !is_pinched);
            let error = if diagonal.is_some() { gauged.error() } else { gauged.errors.max_element() };
            mesh.tiles.push((gauged.tile, diagonal));
            mesh.error = mesh.error.max(error);
        });
        self.count.fetch_add(visits % BATCH / 2, Relaxed);
    }

    fn cover_faces(&self) -> Vec<FaceMesh> {
        let rules = &*self.field.rules;
        let mut faces: Vec<FaceMesh> = (0..rules.net().face_count()).map(|_| FaceMesh::default()).collect();
        let mut scratch = vec![Vec::new(); thread_count()];
        for_each_with(jobs(rules, &mut faces, |_| true).into_iter(), &mut scratch, |tiles, meshes| {
            for (face, mesh) in meshes {
                // Tiles are gathered in a list that has grown already, and then copied to one of their own size.
                mesh.tiles = std::mem::take(tiles);
                let is_quartered = self.pinches.faces[face] && rules.domain_count(face) == 1;
                let forced = |tile: &Tile| (0..2).find(|&axis| is_quartered && tile.size[axis] == ONE);
                for domain in 0..rules.domain_count(face) {
                    let tiler = self.demand.tiler(self.field, face, domain);
                    self.cover(&tiler, face, mesh, Tile::whole(domain), &forced);
                }
                let exact = mesh.tiles.clone();
                *tiles = std::mem::replace(&mut mesh.tiles, exact);
                tiles.clear();
            }
        });
        faces
    }

    /// Halves the tiles of a face that have a triangle turned over.
    fn mend(&self, face: usize, mesh: &mut FaceMesh) {
        let faults = std::mem::take(&mut mesh.faults).into_iter().rev();
        let faults = Vec::from_iter(faults.map(|(slot, axis)| (mesh.tiles.swap_remove(slot).0, axis)));
        for in_domain in faults.chunk_by(|a, b| a.0.domain == b.0.domain) {
            let tiler = self.demand.tiler(self.field, face, in_domain[0].0.domain as usize);
            for &(faulty, axis) in in_domain {
                self.cover(&tiler, face, mesh, faulty, &|tile| (*tile == faulty).then_some(axis));
            }
        }
    }
}

/// Some faces with their numbers, a few at a time. One that has many domains ends its job.
fn jobs<'a>(
    rules: &Endless,
    faces: &'a mut [FaceMesh],
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Vec<(usize, &'a mut FaceMesh)>> {
    let domains_in_job = (faces.len() / 256).clamp(1, 64);
    let mut jobs = vec![Vec::new()];
    let mut domains = 0;
    for (face, mesh) in
        faces.iter_mut().enumerate().filter(|&(face, _)| is_wanted(face) && !rules.is_hole[face])
    {
        if domains >= domains_in_job {
            jobs.push(Vec::with_capacity(domains_in_job));
            domains = 0;
        }
        domains += rules.domain_count(face);
        let last = jobs.len() - 1;
        jobs[last].push((face, mesh));
    }
    jobs
}

fn tile_count(faces: &[FaceMesh]) -> usize {
    faces.iter().map(|face| face.tiles.len()).sum()
}

impl Stitched {
    /// `None` if there would be too many tiles.
    pub(super) fn new(field: &Field, pinches: &Pinches, demand: &Demand) -> Option<Self> {
        let rules = &*field.rules;
        let level = demand.picture.map(|(level, _)| level);
        let tiling = Tiling { field, pinches, demand, count: AtomicUsize::new(0) };
        let mut faces = tiling.cover_faces();
        // Pleats that are far finer than the tolerance would take several times the tiles to lie well.
        let most_to_mend = tile_count(&faces) * 6 / 5 + 20_000;
        let mut marks = vec![Vec::new(); rules.net().edge_count()];
        let mut scratch = Vec::from_iter((0..thread_count()).map(|_| Scratch::default()));
        let mut is_stale = vec![true; faces.len()];
        for round in 0.. {
            if tiling.is_hopeless() {
                return None;
            }
            mark_edges(rules, &faces, &mut is_stale, &mut marks);

            let fold = (round > 1).then_some(demand.tolerance);
            let shared = Round { field, marks: &marks, is_shared: &pinches.corners, fold, level };
            let stale = jobs(rules, &mut faces, |face| is_stale[face]);
            for_each_with(stale.into_iter(), &mut scratch, |scratch, meshes| {
                for (face, mesh) in meshes {
                    mesh.build(face, &shared, scratch);
                    // Halving in a fold would double the faults each time, to no end.
                    let is_folded = round > 2 && mesh.faults.len() > 16 + (mesh.tiles.len() >> (round - 1));
                    if is_folded {
                        mesh.faults.clear();
                    }
                }
            });
            let faults: usize = faces.iter().map(|mesh| mesh.faults.len()).sum();
            if faults == 0 || round == demand.mendings || tile_count(&faces) + 2 * faults > most_to_mend {
                break;
            }
            is_stale = faces.iter().map(|mesh| !mesh.faults.is_empty()).collect();
            for_each(jobs(rules, &mut faces, |face| is_stale[face]).into_iter(), |meshes| {
                for (face, mesh) in meshes {
                    tiling.mend(face, mesh);
                }
            });
        }
        Some(Self { faces, marks, level })
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.faces.iter().map(|face| face.triangles.len()).sum()
    }

    pub(super) fn error(&self) -> f32 {
        self.faces.iter().map(|face| face.error).fold(0.0, f32::max)
    }
}

/// Adds the points of the stale faces' tiles to their edges. Each face at an edge that gains one goes stale too.
fn mark_edges(rules: &Endless, faces: &[FaceMesh], is_stale: &mut [bool], marks: &mut Marks) {
    let net = rules.net();
    let mut touched = Vec::new();
    let mut counts = vec![usize::MAX; marks.len()];
    for (face, mesh) in faces.iter().enumerate().filter(|&(face, _)| is_stale[face]) {
        let domains = Domains::of(rules, face);
        let first = net.faces.start(face);
        for (tile, _) in mesh.tiles.iter().filter(|(tile, _)| tile.borders(rules.shape) != [0; 4]) {
            let borders = tile.borders(rules.shape).into_iter().enumerate();
            for (side, way) in borders
                .filter_map(|(side, border)| domains.border_of(tile, side, border))
                .filter(|mark| mark.1 > 0)
            {
                let spoke = net.adjacency.spokes[first + side];
                let edge = spoke as usize / 2;
                if counts[edge] == usize::MAX {
                    counts[edge] = marks[edge].len();
                    touched.push(edge);
                    marks[edge].reserve(8);
                }
                marks[edge].push(if spoke.is_multiple_of(2) { way } else { ONE - way });
            }
        }
    }
    for edge in touched {
        marks[edge].sort_unstable();
        marks[edge].dedup();
        if marks[edge].len() > counts[edge] {
            net.adjacency.sides(edge).for_each(|corner| is_stale[net.faces.face_of(corner)] = true);
        }
    }
}
