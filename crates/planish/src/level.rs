//! Takes cages to a level, and works out beforehand whether that fits in memory.

use planish_mesh::{Asset, Blend, Boundary, Code, Counts, Kind, Mesh, Problem, Triangulator};
use planish_normals::Source;
use planish_subdiv::{Size, subdivide, subdivide_to_limit};

use crate::budget::{Budget, size_text};
use crate::journal::{Journal, Stage, grouped};
use crate::options::{Normals, Subdivision};
use crate::prepare::preparing_bytes;

/// Takes a prepared cage to a level above 0. A caller with a GPU may have its own.
pub type Refine<'a> = &'a dyn Fn(&Mesh, &Subdivision) -> Result<Mesh, Problem>;

/// The usual way to refine, whatever the backend. A mesh that the rules take for a surface only loses its facets.
pub fn on_cpu(cage: &Mesh, subdivision: &Subdivision) -> Result<Mesh, Problem> {
    if subdivision.rules.treat_as == Some(crate::TreatAs::Surface) {
        return Ok(crate::unfacet::shape_of(cage)?.at_level(subdivision.level)?);
    }
    let refine = if subdivision.refining.limit { subdivide_to_limit } else { subdivide };
    Ok(refine(cage, subdivision.level)?)
}

/// Prepared cages at their level. Nothing is left to do to those that are then marked as polygonal.
pub(crate) fn refined(
    cages: &Asset,
    subdivision: &Subdivision,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    let mut refined = cages.clone();
    for cage in refined.prototypes.iter_mut().filter(|cage| !cage.is_polygonal) {
        // Where holes have been cut, going on would round off their new borders.
        let has_holes =
            !cage.mesh.topology().holes().is_empty() || cage.mesh.rules().boundary == Boundary::None;
        cage.is_polygonal = subdivision.refining.limit || has_holes;
        cage.mesh = journal.time(Stage::Subdivide, || refine(&cage.mesh, subdivision))?;
    }
    Ok(refined)
}

/// A cage that is to be refined.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    /// The cage.
    pub cage: &'a Mesh,
    /// The normals that it will get.
    pub normals: Normals,
    /// Whether at level 0 it keeps the normals that it has, and gets no others.
    pub keeps_normals: bool,
    /// How many copies of the result will be merged into one mesh.
    pub copies: u64,
    /// It stays at this level if a higher one is asked for.
    pub highest: u32,
}

impl Load<'_> {
    /// The size of its mesh. That is exact if `may_find_edges`, and otherwise no less.
    pub(crate) fn size(&self, subdivision: &Subdivision, may_find_edges: bool) -> Result<Size, Problem> {
        let cage = self.cage.clone().with_rules(subdivision.rules.over(self.cage.rules()));
        let size_of = if may_find_edges { Size::of } else { Size::at_most };
        Ok(size_of(&cage, subdivision.level.min(self.highest))?)
    }

    /// The sum of what each stage says that it takes, up to and with the one that uses the mesh.
    fn bytes(&self, size: &Size, subdivision: &Subdivision, use_bytes: &dyn Fn(&Counts) -> u64) -> u64 {
        let Self { cage, normals, copies, .. } = *self;
        let level = subdivision.level.min(self.highest);
        let gets_normals = normals.source != Source::None && !(level == 0 && self.keeps_normals);
        let has_hard_edges = gets_normals && (normals.is_flat() || normals.splits() || level == 0);
        let has_seams = |(kind, _): &(Kind, _)| match kind.blend {
            Blend::AsUvs | Blend::Inherited => true,
            Blend::Never => level == 0,
            Blend::AsPositions => false,
        };
        let counts = Counts {
            vertices: size.vertices,
            corners: size.corners,
            bytes: size.bytes,
            has_seams: cage.attributes().iter().any(has_seams) || has_hard_edges,
            is_flat: normals.is_flat(),
        };
        let stages = [
            preparing_bytes(cage, &subdivision.rules, level > 0),
            if level > 0 { size.peak_bytes(cage, subdivision.refining.limit) } else { 0 },
            if gets_normals { normals.generating().peak_bytes(&counts, level) } else { 0 },
            Triangulator::peak_bytes(cage.topology()),
            cage.label_bytes(),
            Asset::merged_copy_bytes(size.bytes, cage).saturating_mul(copies),
            use_bytes(&counts),
        ];
        stages.into_iter().fold(0, u64::saturating_add)
    }
}

/// What some cages take at a level.
struct Need {
    bytes: u64,
    /// The faces of a mesh that has too many for 32-bit indices.
    too_many_faces: Option<u64>,
}

/// Checks that all these cages fit at once, in memory and in 32-bit indices, and gives what they take. `use_bytes`
/// says what the stage that uses each mesh takes. A refusal names the highest level that fits.
pub fn check_level(
    budget: &Budget,
    loads: &[Load],
    subdivision: &Subdivision,
    use_bytes: &dyn Fn(&Counts) -> u64,
) -> Result<u64, Problem> {
    let may_find_edges = budget.has(loads.iter().map(|load| load.cage.topology().adjacency_bytes()).sum());
    let need_at = |level: u32| -> Result<Need, Problem> {
        let subdivision = Subdivision { level, ..*subdivision };
        let mut need = Need { bytes: 0, too_many_faces: None };
        for load in loads {
            let size = load.size(&subdivision, may_find_edges)?;
            need.bytes = need.bytes.saturating_add(load.bytes(&size, &subdivision, use_bytes));
            if !size.fits_indices() {
                need.too_many_faces.get_or_insert(size.faces);
            }
        }
        need.bytes = need.bytes.saturating_add(planish_parallel::buffer_bytes(need.bytes));
        Ok(need)
    };
    let fits = |need: &Need| budget.has(need.bytes) && need.too_many_faces.is_none();

    let level = subdivision.level;
    let need = need_at(level)?;
    if fits(&need) {
        return Ok(need.bytes);
    }
    let advice = match (0..level).rev().find(|&lower| need_at(lower).is_ok_and(|need| fits(&need))) {
        Some(lower) => format!("level {lower} fits"),
        None => "no level fits".to_owned(),
    };
    let Some(faces) = need.too_many_faces else {
        return Err(budget.refusal(&format!("level {level}"), need.bytes, &format!("{advice}, or ")));
    };
    let message = format!(
        "level {level} needs {} and has {} faces, too many for 32-bit indices; {advice}",
        size_text(need.bytes),
        grouped(faces)
    );
    Err(Problem::new(Code::TooLarge, message))
}
