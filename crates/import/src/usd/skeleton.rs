//! A `Skeleton` prim's joints, and its animation.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DAffine3, DVec3};
use planish_mesh::{Details, Parts};

use super::files::Files;
use super::timeline::Timeline;
use super::transform::{affine, rotation};
use super::values::Timed;
use crate::context::{MAX_DEPTH, too_deep};

pub(super) struct Joint {
    pub name: String,
    /// The number of an earlier joint.
    pub parent: Option<usize>,
    pub local: DAffine3,
    pub details: Details,
}

/// The `SkelAnimation` of a skeleton, which a prim above it may name.
pub(super) fn animation_of(skeleton: &Timed) -> Result<Option<Timed>> {
    for path in skeleton.prim.path().ancestors_below_root() {
        let prim = skeleton.at(skeleton.prim.stage().prim(path));
        if prim.has("skel:animationSource")? {
            return prim.target("skel:animationSource");
        }
    }
    Ok(None)
}

/// The transforms that an animation gives its joints at one moment.
fn transforms(animation: &Timed) -> Result<Vec<Parts>> {
    let scales = animation.vectors("scales")?;
    let moves = animation.vectors("translations")?.into_iter().zip(animation.vectors("rotations")?);
    let parts = |(number, (translation, turn)): (usize, ([f64; 3], _))| Parts {
        translation: translation.into(),
        rotation: rotation(turn),
        scale: scales.get(number).map_or(DVec3::ONE, |&scale| scale.into()),
    };
    Ok(moves.enumerate().map(parts).collect())
}

/// They are at rest as the skeleton has them, unless its animation is one pose that never changes.
pub(super) fn joints(skeleton: &Timed, timeline: &Timeline, files: &Files) -> Result<Vec<Joint>> {
    let paths = skeleton.words("joints")?;
    let names = skeleton.words("jointNames")?;
    let rests = skeleton.vectors::<16>("restTransforms")?;
    let binds = skeleton.vectors::<16>("bindTransforms")?;
    let mut numbers: HashMap<&str, usize> = HashMap::new();
    let mut joints = Vec::new();
    for (number, path) in paths.iter().enumerate() {
        if path.matches('/').count() > MAX_DEPTH {
            return Err(too_deep().into());
        }
        // A joint's name is its path, and its parent comes before it.
        let parent = path.rmatch_indices('/').find_map(|(slash, _)| numbers.get(&path[..slash]).copied());
        let bind = |joint: Option<usize>| {
            joint.and_then(|joint| binds.get(joint)).copied().map(affine).unwrap_or_default()
        };
        let local =
            rests.get(number).copied().map_or_else(|| bind(parent).inverse() * bind(Some(number)), affine);
        let name =
            names.get(number).map_or(path.rsplit('/').next().unwrap_or_default(), String::as_str).to_owned();
        joints.push(Joint { name, parent, local, details: Details { is_joint: true, ..Details::default() } });
        numbers.insert(path, number);
    }

    let Some(animation) = animation_of(skeleton)? else { return Ok(joints) };
    let moved: Vec<Option<usize>> =
        animation.words("joints")?.iter().map(|path| numbers.get(&**path).copied()).collect();
    let samples = animation.sample_times(["translations", "rotations", "scales"])?;
    if samples.len() <= 1 {
        for (joint, parts) in
            moved.iter().zip(transforms(&animation)?).filter_map(|(joint, parts)| Some(((*joint)?, parts)))
        {
            joints[joint].local = parts.matrix();
        }
    }
    for moments in timeline.moments(samples, false) {
        files.spend_on(moments.codes.len(), 16 * moved.len())?;
        let poses = moments
            .codes
            .iter()
            .map(|&code| transforms(&animation.at_time(code)))
            .collect::<Result<Vec<_>>>()?;
        for (slot, joint) in moved.iter().enumerate() {
            let Some(joint) = joint.map(|joint| &mut joints[joint]) else { continue };
            let rest = Parts::of(joint.local);
            let keys: Vec<Parts> = poses.iter().map(|pose| pose.get(slot).copied().unwrap_or(rest)).collect();
            joint.details.tracks.extend(moments.tracks(&keys, rest)?);
            joint.details.parts = (!joint.details.tracks.is_empty()).then_some(rest);
        }
    }
    Ok(joints)
}
