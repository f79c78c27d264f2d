//! The way back: a model's cages, from its dense meshes.

use planish_fit::{Distances, Error, Found, Goal, MOST_FACES, Origin, Pieces};
use planish_mesh::{Asset, Choice, Code, Mesh, Problem, Prototype, Scheme, area_and_volume};

use crate::journal::{Journal, Stage, counted, grouped, rounded_up};
use crate::model::Model;
use crate::one_cage::under_one_rule;
use crate::options::{Caging, Tolerance};

/// A model's cages, and how well they give it back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cages {
    /// They have their rules and creases, so they need no options to be smoothed. Its journal has what finding them had to tell.
    pub model: Model,
    /// The most levels that any of them was subdivided by. It is 0 if they were fitted.
    pub levels: u32,
    /// That of the one with the most faces.
    pub scheme: Scheme,
    /// Whether some mesh lay on the limit surface, and not at a level.
    pub is_on_limit: bool,
    /// From the meshes, in the world's unit.
    pub distances: Distances,
}

/// One cage for each set of rules that some pieces cannot share.
fn merged(pieces: &[Found]) -> Result<Vec<Mesh>, Problem> {
    let cage = |piece: &Found| {
        let mut rules = piece.cage.rules();
        // What is no subdivision keeps its shape.
        if piece.origin == Origin::Unchanged {
            rules.scheme = Scheme::Bilinear;
        }
        piece.cage.clone().with_rules(rules)
    };
    let (triangles, others): (Vec<Mesh>, Vec<Mesh>) =
        pieces.iter().map(cage).partition(|cage| cage.rules().scheme == Scheme::Loop);
    let groups = [others, triangles].into_iter().filter(|group| !group.is_empty());
    groups.map(|group| Ok(under_one_rule(&Asset::from(group), false)?.0.merged()?)).collect()
}

/// For each mesh, its share of some faces: by the area that it covers in all its places, but no less than a closed piece takes.
fn shares(meshes: &[Prototype], faces: usize) -> Vec<usize> {
    const LEAST: usize = 12;
    let copies = |mesh: &Prototype| mesh.instances.len().max(1);
    let area =
        |mesh: &Prototype| area_and_volume(&mesh.mesh, glam::DMat3::IDENTITY)[0] * mesh.stretch().powi(2);
    let all_area: f64 = meshes.iter().map(|mesh| area(mesh) * copies(mesh) as f64).sum();
    let all_copies: usize = meshes.iter().map(copies).sum();
    let least = LEAST.min(faces / all_copies);
    meshes
        .iter()
        .map(|mesh| least + ((faces - least * all_copies) as f64 * (area(mesh) / all_area)) as usize)
        .collect()
}

/// Says what would do instead. The error is of a mesh that is stretched so far, and had this share of the faces.
fn refusal(error: Error, stretch: f64, share: f64) -> Problem {
    if let Error::TooFewFaces { fewest } = error {
        let fewest = (1.1 * fewest as f64 / share).ceil();
        Problem::new(
            Code::TooFew,
            format!(
                "that is too few faces for its pieces, holes, seams and sharp edges; try --faces {fewest}"
            ),
        )
    } else if let Error::TooFine { least } = error {
        let least = rounded_up(f64::from(least) * stretch);
        Problem::new(
            Code::TooFine,
            format!(
                "no cage was found that is so near, up to {} faces; --tolerance {least} would do",
                grouped(MOST_FACES as u64)
            ),
        )
    } else {
        error.into()
    }
}

/// Finds the coarsest cage that each mesh is a subdivision of, or if the options say how fine, fits a Loop cage to each.
///
/// `progress` is told what share of the work is done.
pub fn cage(model: &Model, caging: &Caging, progress: &(dyn Fn(f32) + Sync)) -> Result<Cages, Problem> {
    caging.check()?;
    find(model, caging, progress).map_err(|problem| problem.in_file(&model.path))
}

fn find(model: &Model, caging: &Caging, progress: &(dyn Fn(f32) + Sync)) -> Result<Cages, Problem> {
    let mut asset = model.asset.in_bind_pose()?;
    let (meshes, others): (Vec<_>, _) = std::mem::take(&mut asset.prototypes)
        .into_iter()
        .partition(|mesh| mesh.mesh.topology().face_count() > 0);
    if meshes.is_empty() {
        return Err(Error::NoFaces.into());
    }
    asset.prototypes = others;
    let budgets = shares(&meshes, caging.faces.unwrap_or(0));
    let tolerance = caging.tolerance.map(|tolerance| match tolerance {
        Tolerance::Distance(distance) => distance,
        Tolerance::Share(share) => share * model.asset.sides().length(),
    });

    let mut journal = Journal::default();
    let mut all = Vec::new();
    let all_faces: usize = meshes.iter().map(|mesh| mesh.mesh.topology().face_count()).sum();
    let mut done = 0;
    for (prototype, budget) in meshes.iter().zip(budgets) {
        let mesh = &prototype.mesh;
        let faces = mesh.topology().face_count();
        let goal = tolerance
            .map(|tolerance| Goal::Tolerance((tolerance / prototype.stretch()) as f32))
            .or(caging.faces.map(|_| Goal::Faces(budget)));
        let bytes = match goal {
            None => planish_fit::unsubdividing_bytes(mesh),
            Some(Goal::Faces(faces)) => planish_fit::fitting_bytes(mesh, faces),
            Some(Goal::Tolerance(_)) => planish_fit::fitting_bytes(mesh, MOST_FACES),
        };
        model.budget().check("finding its cage", bytes)?;
        let report = |share: f32| progress((done as f32 + share * faces as f32) / all_faces as f32);
        let found = if let Some(goal) = goal {
            journal.time(Stage::Fit, || planish_fit::fit(mesh, goal, &report).map(|found| vec![found]))
        } else {
            let pieces = journal.time(Stage::Fit, || Pieces::new(mesh))?;
            model.budget().check("finding its cage", bytes + pieces.bytes())?;
            journal.time(Stage::Fit, || pieces.unsubdivide())
        };
        let share = budget.max(1) as f64 / caging.faces.unwrap_or(1) as f64;
        let mut pieces = found.map_err(|error| refusal(error, prototype.stretch(), share))?;
        report(1.0);
        done += faces;

        for cage in merged(&pieces)? {
            let mut cage = prototype.with_mesh(cage);
            cage.is_finished = false;
            cage.is_polygonal = false;
            asset.prototypes.push(cage);
        }
        for piece in &mut pieces {
            piece.distances = piece.distances.times(prototype.stretch());
        }
        all.append(&mut pieces);
        if !mesh.elements().is_empty() {
            journal.warn(
                Problem::new(Code::NotCarried, "its lines and points are left out of the cage")
                    .in_file(&model.path),
            );
        }
    }
    if all.iter().all(|piece| piece.origin == Origin::Unchanged) {
        return Err(Problem::new(
            Code::NotSubdivided,
            "its faces are not those of a subdivision; --faces N or --tolerance T fits a cage to it",
        ));
    }

    let largest = all
        .iter()
        .filter(|piece| piece.origin != Origin::Unchanged)
        .max_by_key(|piece| piece.cage.topology().face_count());
    let mut cages = Cages {
        model: model.with_asset(crate::pose::posed(&asset, &Default::default())?),
        levels: all.iter().map(|piece| piece.levels).max().unwrap_or(0),
        scheme: largest.map(|piece| piece.cage.rules().scheme).unwrap_or_default(),
        is_on_limit: all.iter().any(|piece| piece.is_on_limit),
        distances: all.iter().map(|piece| piece.distances).fold(Distances::default(), Distances::and),
    };
    tell(&cages, &all, model, &mut journal);
    cages.model.journal = journal;
    Ok(cages)
}

fn tell(cages: &Cages, pieces: &[Found], model: &Model, journal: &mut Journal) {
    let count = |origin: Origin| pieces.iter().filter(|piece| piece.origin == origin).count() as u64;
    let asset = &cages.model.asset;
    let cage = format!(
        "a {} cage of {} and {}",
        cages.scheme.name(),
        counted(asset.face_count(), "face"),
        counted(asset.total(|cage| cage.topology().creases().len() as u64), "crease")
    );
    let level =
        format!("level {}{}", cages.levels, if cages.is_on_limit { ", on the limit surface," } else { "" });
    let finding = if count(Origin::Fitted) > 0 {
        format!("{cage} is fitted to it")
    } else if count(Origin::Sculpted) > 0 {
        format!("it has the faces of {level} of {cage}, but its vertices have been moved")
    } else {
        format!("it is {level} of {cage}")
    };
    let distances = cages.distances;
    let [greatest, mean, percent] =
        [distances.greatest(), distances.mean(), 100.0 * distances.greatest() / model.asset.sides().length()]
            .map(rounded_up);
    journal.note(&model.path, format!("{finding}; that is within {greatest} of it, which is {percent}% of the diagonal, and {mean} on average"));

    let mut warn = |code, message: String| journal.warn(Problem::new(code, message).in_file(&model.path));
    if count(Origin::Unchanged) > 0 {
        let left = counted(count(Origin::Unchanged), "piece");
        warn(
            Code::NotSubdivided,
            format!(
                "no cage was found for {left} of {}, which keep their own faces",
                grouped(pieces.len() as u64)
            ),
        );
    }
    for (name, _) in pieces.iter().flat_map(|piece| &piece.changed) {
        warn(
            Code::NotCarried,
            format!("the cage does not give back its {name}, which must have been changed after subdividing"),
        );
    }
}

/// By their faces alone: how many levels a model's meshes look to have been subdivided by, and how many faces their cages would have.
///
/// It is `None` too if there is not the memory to look.
pub fn likely_cage(model: &Model) -> Option<(u32, u64)> {
    /// Fewer faces than this are as likely to be a cage.
    const FEWEST: u64 = 64;
    let mut most_levels = 0;
    let mut faces = 0;
    for Prototype { mesh, instances, .. } in &model.asset.prototypes {
        let is_worth_it = mesh.topology().face_count() >= 16
            && model.budget().has(planish_fit::unsubdividing_bytes(mesh) / 2);
        let found = is_worth_it.then(|| planish_fit::likely_cage(mesh).ok()?).flatten();
        let (levels, cage_faces) = found.unwrap_or((0, mesh.topology().face_count()));
        most_levels = most_levels.max(levels);
        faces += (cage_faces * instances.len()) as u64;
    }
    (2 * faces < model.asset.face_count() && model.asset.face_count() >= FEWEST)
        .then_some((most_levels, faces))
}
