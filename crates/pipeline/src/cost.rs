//! What each stage takes at its peak, in bytes, from counts alone. `cargo xtask stress` holds these figures to the truth.

use std::collections::HashSet;

use planish_export::internal::{Map, Needs, Recipe};
use planish_mesh::{Assembly, Material, Mesh, Texture};
use planish_normals::{Shading, Source};
use planish_subdiv::Size;
use planish_surface::internal::surface_bytes;

use crate::{Format, Normals, Reading, Subdivision};

/// For each corner of a cage, to find its edges.
pub(crate) const ADJACENCY: u64 = 26;
/// For each corner, to make a `Report` or give advice once the edges are known.
const REPORT: u64 = 24;

fn count<T>(items: &[T]) -> u64 {
    items.len() as u64
}

fn corners(mesh: &Mesh) -> u64 {
    count(mesh.topology().indices())
}

fn each_once(assembly: &Assembly, bytes: impl Fn(&Mesh) -> u64) -> u64 {
    assembly.prototypes.iter().map(|own| bytes(&own.mesh)).sum()
}

fn materials(assembly: &Assembly) -> impl Iterator<Item = &Material> {
    assembly.prototypes.iter().flat_map(|own| own.mesh.materials())
}

/// The threads' buffers, for a stage that goes through so many bytes a piece at a time.
pub(crate) fn buffers(bytes: u64) -> u64 {
    bytes.min((6 << 20) * planish_mesh::internal::thread_count() as u64)
}

/// All of a mesh but its arrays. A smooth mesh has its own copy of this.
fn labels(mesh: &Mesh) -> u64 {
    let material = |own: &Material| 500 + if own.textures.is_empty() { 0 } else { 1500 };
    let (topology, elements) =
        (mesh.topology(), mesh.elements().iter().map(|own| 130 + 4 * count(&own.vertices)));
    let tags = count(topology.creases()) + count(topology.sharp_vertices());
    900 + 130 * count(mesh.parts())
        + 12 * tags
        + elements.sum::<u64>()
        + mesh.materials().iter().map(material).sum::<u64>()
}

/// What some cages take once they have been read.
pub(crate) fn held(assembly: &Assembly) -> u64 {
    let contents = materials(assembly)
        .flat_map(|own| own.textures.values())
        .flat_map(|own| &own.packed)
        .map(|tile| &*tile.bytes);
    let packed: HashSet<_> = contents.map(|bytes| (bytes.as_ptr(), count(bytes))).collect();
    // The allocator keeps some of what reading has freed.
    let meshes = each_once(assembly, |mesh| mesh.bytes() + mesh.bytes() / 2 + labels(mesh));
    meshes + 400 * assembly.instances().count() as u64 + packed.iter().map(|own| own.1).sum::<u64>()
}

/// Welding and joining quads.
pub(crate) fn mending(assembly: &Assembly, reading: &Reading) -> u64 {
    let per_corner = if reading.quads { 120 } else { 0 } + if reading.weld.is_some() { 20 } else { 0 };
    let per_vertex = if reading.weld.is_some() { 56 } else { 0 };
    each_once(assembly, |mesh| {
        per_corner * corners(mesh)
            + per_vertex * count(mesh.positions())
            + if per_corner > 0 { mesh.bytes() + labels(mesh) } else { 0 }
    })
}

/// A `Report`, and a description with every name.
pub(crate) fn describing(assembly: &Assembly) -> u64 {
    each_once(assembly, |mesh| {
        (ADJACENCY + REPORT) * corners(mesh)
            + 56 * count(mesh.positions())
            + 2 * labels(mesh)
            + 2000 * count(mesh.materials())
    }) + 300 * assembly.instances().count() as u64
}

/// Giving a cage its creases and shared UVs, moving it, and looking it over.
pub(crate) fn preparing(cage: &Mesh, subdivision: &Subdivision, is_smoothed: bool) -> u64 {
    let is_sharpened = subdivision.sharpen.is_active();
    let per_corner = [
        (is_smoothed || is_sharpened || subdivision.interpolate, ADJACENCY),
        (is_sharpened, 28),
        (cage.uvs().is_some(), 16),
    ];
    corners(cage) * per_corner.iter().filter(|own| own.0).map(|own| own.1).sum::<u64>()
        + labels(cage)
        + if subdivision.interpolate {
            surface_bytes(cage) + planish_surface::LimitSurface::interpolating_bytes(cage)
        } else {
            0
        }
}

/// What a writer takes for the names, materials and images of some cages, however fine their meshes are.
pub(crate) fn writing(assembly: &Assembly, format: Format, texture: Option<&std::path::Path>) -> u64 {
    let instances = assembly.instances().count() as u64;
    let (per_part, per_material, per_instance) = match format {
        Format::Obj | Format::Ply | Format::Stl => (0, 0, 0),
        Format::Glb => (2000, 4500, 1300),
        Format::Usda | Format::Usdc | Format::Usdz => (16_000, 25_000, 6200),
    };
    let named = each_once(assembly, |mesh| {
        per_part * (count(mesh.parts()) + count(mesh.elements())) + per_material * count(mesh.materials())
    });
    let checks = if format == Format::Stl {
        each_once(assembly, |mesh| (ADJACENCY + REPORT) * corners(mesh) + 56 * count(mesh.positions()))
    } else {
        0
    };

    let (mut seen, extra) = (HashSet::new(), texture.map(Texture::new));
    let images = match format {
        Format::Obj | Format::Ply | Format::Stl => Vec::new(),
        Format::Glb => {
            let recipes = materials(assembly)
                .flat_map(|own| Map::ALL.into_iter().filter_map(|map| Recipe::new(own, map, |_| true)));
            recipes
                .filter(|own| seen.insert(own.key()))
                .map(|own| own.needs())
                .chain(extra.iter().map(Needs::of))
                .collect()
        }
        Format::Usda | Format::Usdc | Format::Usdz => {
            let mut seen = HashSet::new();
            let textures = materials(assembly).flat_map(|own| own.textures.values()).chain(&extra);
            textures.filter(|own| seen.insert(&own.path)).map(Needs::of).collect()
        }
    };
    let copies = u64::from(format == Format::Glb) + 3 * u64::from(format == Format::Usdz);
    let images = images.iter().map(|own| copies * own.file).sum::<u64>()
        + images.iter().map(|own| own.peak).max().unwrap_or(0);
    named + per_instance * instances + checks + images
}

/// What a refined mesh is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Staying in memory as it is.
    Keeping,
    /// A file.
    Writing(Format),
    /// Uploading and drawing.
    Drawing,
}

/// A cage that is to be refined.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    /// The cage.
    pub cage: &'a Mesh,
    /// The normals that it will get.
    pub normals: Normals,
    /// How many copies of the result will be merged into one mesh.
    pub copies: u64,
    /// It stays at this level if a higher one is asked for.
    pub highest: u32,
}

impl Load<'_> {
    /// Making its mesh of this size, and using that.
    pub(crate) fn bytes(&self, size: &Size, subdivision: &Subdivision, purpose: Purpose) -> u64 {
        let (Self { cage, normals, copies, .. }, is_refined) = (self, subdivision.level > 0);
        let is_flat = normals.shading == Shading::Flat && normals.source != Source::None;
        let is_copied = !is_refined
            && *normals == Normals::default()
            && !cage.topology().is_refined()
            && !matches!(purpose, Purpose::Drawing | Purpose::Writing(Format::Glb) | Purpose::Keeping);
        let (mut per_vertex, mut per_corner) =
            match (normals.source == Source::None || is_copied, is_flat, normals.splits() || !is_refined) {
                (true, ..) => (0, 0),
                (false, true, _) => (0, 8),
                (false, false, true) => (28, 12 + ADJACENCY),
                // Small grids go the general way, which sums in wide numbers.
                (false, false, false) => (if subdivision.level <= 2 { 60 } else { 28 }, 4),
            };
        per_vertex += if subdivision.limit { 24 } else { 0 };
        let has_seams = cage.uvs().is_some() || per_corner > 4 || cage.normals().is_some() && !is_refined;
        let (copied, arrays) = match purpose {
            Purpose::Keeping | Purpose::Writing(Format::Obj | Format::Stl) => (0, 0),
            Purpose::Writing(Format::Ply) => (if has_seams { 16 + 48 * u64::from(is_flat) } else { 0 }, 0),
            Purpose::Writing(Format::Glb) => (24 + 48 * u64::from(is_flat), 0),
            Purpose::Writing(Format::Usda) => (24, 5),
            Purpose::Writing(Format::Usdc | Format::Usdz) => (24, 4),
            // A software driver keeps the buffers in this memory, and twice.
            Purpose::Drawing => (36 + 40 * u64::from(is_flat), 0),
        };
        per_corner += copied;
        // A cage with other faces than quads is planned from its first level.
        let is_opened = cage.topology().indices().len() != 4 * cage.topology().face_count()
            || cage.topology().triangle_count() != 2 * cage.topology().face_count();
        let planned = u64::from(is_refined)
            * (1 + u64::from(cage.uvs().is_some()))
            * corners(cage)
            * if is_opened { 130 } else { 24 };
        // Cutting a face into triangles takes memory in proportion to its corners.
        let largest = if is_opened { cage.topology().faces().map(count).max().unwrap_or(0) } else { 0 };
        // Merging gives normals their own indices, and its arrays grow as it goes.
        let wholes = u64::from(is_refined) + arrays + 4 * copies;
        let fine = [
            (size.bytes, wholes),
            (size.bytes / 32, 1),
            (size.vertices, per_vertex),
            (size.corners, per_corner),
            (labels(cage), 1 + copies),
            (count(cage.topology().creases()), 300 * u64::from(is_refined)),
        ];
        let fine = fine.into_iter().map(|(count, each)| count.saturating_mul(each));
        fine.fold(planned + 300 * largest + preparing(cage, subdivision, is_refined), u64::saturating_add)
    }
}
