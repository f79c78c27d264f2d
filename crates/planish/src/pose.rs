//! Poses a model.

use planish_mesh::{Asset, Code, Kind, Pose, Problem, Role};
use planish_normals::with_morph_normals;

use crate::model::Model;

fn no_such(what: &str, name: &str, names: Vec<&str>) -> Problem {
    let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    Problem::new(Code::NoSuchName, format!("it has no {what} {name:?}; it has {names}"))
}

/// The pose at some seconds of the clip that has a name, or else of the first. With neither, it is the one at rest.
pub fn pose_named(asset: &Asset, clip: Option<&str>, time: Option<f32>) -> Result<Pose, Problem> {
    let names = asset.clips.iter().map(|clip| clip.name.as_str());
    let number = match clip {
        Some(clip) => {
            // FBX exporters put the name of an object and a bar before that of a clip.
            let is_its_end =
                |name: &str| name.rsplit('|').next().is_some_and(|end| end.eq_ignore_ascii_case(clip));
            let found =
                names.clone().position(|name| name == clip).or_else(|| names.clone().position(is_its_end));
            Some(found.ok_or_else(|| no_such("clip", clip, names.collect()))?)
        }
        None => time.map(|_| 0),
    };
    Ok(Pose { clip: number, time: time.unwrap_or(0.0), ..Pose::default() })
}

/// An asset that is at rest, in a pose. Its normals follow even those morph targets that have none.
pub fn posed(asset: &Asset, pose: &Pose) -> Result<Asset, Problem> {
    let mut posed = match pose.clip {
        Some(clip) => asset.clone().with_nodes_at(clip, pose.time),
        None => asset.clone(),
    };
    for prototype in
        posed.prototypes.iter_mut().chain(&mut posed.hidden).filter(|prototype| prototype.mesh.can_bend())
    {
        let weights = prototype.target_weights(&pose.weights);
        let mesh = &prototype.mesh;
        let lacks_normals =
            |name: &&str| mesh.normals().is_some() && mesh.attribute(&Kind::morph_normals(name)).is_none();
        let shown =
            mesh.morph_targets().zip(weights).filter(|(_, weight)| *weight != 0.0).map(|((name, _), _)| name);
        let wanting: Vec<&str> = shown.filter(lacks_normals).collect();
        if !wanting.is_empty() {
            let bound = mesh.in_bind_pose()?;
            let few = with_morph_normals(
                &bound.clone().with_only(|kind| kind.role != Role::Morph || wanting.contains(&&*kind.name)),
            )?;
            let normals = few.attributes().iter().filter(|(kind, _)| kind.role == Role::MorphNormal);
            prototype.mesh = bound.with_attributes(normals.cloned())?;
        }
        prototype.mesh = prototype.bent(&pose.weights)?;
    }
    Ok(posed)
}

/// A model in a pose, with no rig.
pub fn pose(model: &Model, pose: &Pose) -> Result<Model, Problem> {
    let asset = &model.asset;
    let targets: Vec<&str> = asset
        .prototypes
        .iter()
        .flat_map(|prototype| prototype.mesh.morph_targets())
        .map(|(name, _)| name)
        .collect();
    if let Some(name) = pose.weights.keys().find(|name| !targets.contains(&name.as_str())) {
        return Err(no_such("morph target", name, targets).in_file(&model.path));
    }
    Ok(if asset.has_rig() { model.with_asset(posed(asset, pose)?.frozen()) } else { model.clone() })
}

/// A model at the time and in the clip that some options name. If they name neither, it keeps its rig.
pub fn pose_as_read(mut model: Model, reading: &crate::Reading) -> Result<Model, Problem> {
    if reading.time.is_none() && reading.clip.is_none() {
        return Ok(model);
    }
    let named = pose_named(&model.asset, reading.clip.as_deref(), reading.time)
        .map_err(|problem| problem.in_file(&model.path))?;
    if model.asset.clips.is_empty() {
        model.journal.note(&model.path, "it has no clips, so it stands as it does at rest");
    }
    pose(&model, &named)
}
