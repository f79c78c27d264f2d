//! The points of a `PointInstancer`.

use std::collections::HashSet;

use anyhow::Result;
use glam::{DAffine3, DVec3};
use openusd::sdf::Value;
use planish_mesh::{Details, Parts};

use super::files::Files;
use super::timeline::{Moments, Timeline};
use super::transform::rotation;
use super::values::{Timed, numbers};
use crate::context::check_instance_count;

pub(super) struct Points {
    kinds: Vec<u32>,
    ids: Vec<f64>,
    inactive: HashSet<i64>,
    invisible: HashSet<i64>,
    at_rest: Vec<Parts>,
    /// For each clip in which they move, their transforms at each of its moments.
    clips: Vec<(Moments, Vec<Vec<Parts>>)>,
}

pub(super) struct Point {
    pub number: usize,
    /// Which of the instancer's prototypes stands at it.
    pub kind: usize,
    pub matrix: DAffine3,
    pub is_invisible: bool,
    pub details: Option<Box<Details>>,
}

/// The ids of the points that an instancer has switched off, from all the layers that edit their list.
fn inactive_ids(prim: &Timed) -> Result<HashSet<i64>> {
    let mut ids = HashSet::new();
    for opinion in prim.opinions("inactiveIds")?.into_iter().rev() {
        let Value::Int64ListOp(edit) = opinion else {
            ids.extend(numbers(opinion).into_iter().map(|id| id as i64));
            continue;
        };
        ids.retain(|id| !edit.explicit && !edit.deleted_items.contains(id));
        ids.extend(
            [edit.explicit_items, edit.added_items, edit.prepended_items, edit.appended_items].concat(),
        );
    }
    Ok(ids)
}

fn transforms(prim: &Timed) -> Result<Vec<Parts>> {
    let scales = prim.vectors("scales")?;
    let mut turns = prim.vectors("orientationsf")?;
    if turns.is_empty() {
        turns = prim.vectors("orientations")?;
    }
    let parts = |(point, position): (usize, [f64; 3])| Parts {
        translation: position.into(),
        rotation: rotation(turns.get(point).copied().unwrap_or_default()),
        scale: scales.get(point).map_or(DVec3::ONE, |&scale| scale.into()),
    };
    Ok(prim.vectors("positions")?.into_iter().enumerate().map(parts).collect())
}

impl Points {
    /// `count_of` says how many meshes each of its prototypes has.
    pub(super) fn read(
        prim: &Timed,
        timeline: &Timeline,
        files: &Files,
        count_of: impl Fn(usize) -> u64,
    ) -> Result<Self> {
        let kinds = prim.indices("protoIndices")?;
        let inactive = inactive_ids(prim)?;
        if inactive.is_empty() {
            check_instance_count(kinds.iter().map(|&kind| count_of(kind as usize)).sum())?;
        }
        let at_rest = transforms(prim)?;
        let mut clips = Vec::new();
        for moments in timeline
            .moments(prim.sample_times(["positions", "orientations", "orientationsf", "scales"])?, false)
        {
            files.spend_on(moments.codes.len(), 16 * at_rest.len())?;
            let poses = moments
                .codes
                .iter()
                .map(|&code| transforms(&prim.at_time(code)))
                .collect::<Result<Vec<_>>>()?;
            if poses.iter().all(|pose| pose.len() == at_rest.len()) {
                clips.push((moments, poses));
            } else {
                files
                    .0
                    .borrow_mut()
                    .context
                    .skip("the later frames of instancers whose points come and go", 1);
            }
        }
        let invisible = prim.numbers("invisibleIds")?.into_iter().map(|id| id as i64).collect();
        Ok(Self { kinds, ids: prim.numbers("ids")?, inactive, invisible, at_rest, clips })
    }

    fn id(&self, point: usize) -> i64 {
        self.ids.get(point).map_or(point as i64, |&id| id as i64)
    }

    /// Those that are switched on.
    pub(super) fn iter(&self) -> impl Iterator<Item = Result<Point>> {
        let active = self
            .kinds
            .iter()
            .zip(&self.at_rest)
            .enumerate()
            .filter(|(number, _)| !self.inactive.contains(&self.id(*number)));
        active.map(|(number, (&kind, &rest))| {
            let mut tracks = Vec::new();
            for (moments, poses) in &self.clips {
                tracks.extend(moments.tracks(&Vec::from_iter(poses.iter().map(|pose| pose[number])), rest)?);
            }
            let details = (!tracks.is_empty())
                .then(|| Details { parts: Some(rest), tracks, ..Details::default() }.into());
            let is_invisible = self.invisible.contains(&self.id(number));
            Ok(Point { number, kind: kind as usize, matrix: rest.matrix(), is_invisible, details })
        })
    }
}
