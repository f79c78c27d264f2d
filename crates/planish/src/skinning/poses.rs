//! Picks the most different poses of a skin's clips.

use glam::Affine3A;
use planish_mesh::{Asset, Clip, Error, Node, Parts, Prototype, Track};

/// How many are picked, with the one at rest.
pub(super) const MOST_POSES: usize = 24;
/// They are picked from no more moments than about this.
const MOST_MOMENTS: usize = 480;

type Positions = Vec<[f32; 3]>;

/// What bends a mesh in one pose.
pub(super) struct Posture {
    pub joints: Vec<Affine3A>,
    /// The number and the weight of each morph target that shows.
    pub targets: Vec<(usize, f32)>,
}

/// The keys of each clip, and halfway between them, thinned evenly.
fn moments(clips: &[Clip], tracks: &[&Track]) -> Vec<(usize, f32)> {
    let mut moments = Vec::new();
    for clip in 0..clips.len() {
        let mut times: Vec<f32> = tracks
            .iter()
            .filter(|track| track.clip() == clip)
            .flat_map(|track| track.times())
            .copied()
            .collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let halfway: Vec<f32> = times.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let most = (MOST_MOMENTS / clips.len()).max(4);
        if 2 * times.len() <= most {
            times.extend(halfway);
        }
        let step = times.len().div_ceil(most).max(1);
        moments.extend(times.into_iter().rev().step_by(step).map(|time| (clip, time)));
    }
    moments
}

/// How a skeleton is bent, whichever way it faces and wherever it stands.
struct Bend {
    joints: Vec<Parts>,
    weights: Vec<f32>,
}

impl Bend {
    fn of(prototype: &Prototype) -> Self {
        let is_inner = |joint: &&Node| joint.lineage().skip(1).any(|above| above.details().is_joint);
        let joints = prototype.skin.iter().flat_map(|skin| &skin.joints);
        let has_inner = joints.clone().any(|joint| is_inner(&joint));
        let joints = joints.filter(|joint| !has_inner || is_inner(joint)).map(Node::parts).collect();
        Self { joints, weights: prototype.target_weights(&Default::default()) }
    }

    /// The most that any joint differs, about in radians.
    fn distance(&self, other: &Self) -> f64 {
        let of_joint = |(a, b): (&Parts, &Parts)| {
            let reach = a.translation.length().max(b.translation.length()).max(f64::MIN_POSITIVE);
            a.rotation.angle_between(b.rotation)
                + a.translation.distance(b.translation) / reach
                + a.scale.distance(b.scale)
        };
        let of_weights = self.weights.iter().zip(&other.weights).map(|(a, b)| f64::from((a - b).abs()) / 4.0);
        self.joints.iter().zip(&other.joints).map(of_joint).chain(of_weights).fold(0.0, f64::max)
    }
}

/// Each with the cage's positions in it. After the pose at rest, each is the one that is furthest from all before it.
/// There are none if no clip moves the skin.
pub(super) fn postures(cage: &Prototype, clips: &[Clip]) -> Result<Vec<(Posture, Positions)>, Error> {
    let mut alone = Asset::default();
    alone.prototypes.push(cage.with_mesh(cage.mesh.clone().with_normals(None)?));
    let moments = moments(clips, &alone.tracks());
    if moments.is_empty() {
        return Ok(Vec::new());
    }
    let at = |&(clip, time): &(usize, f32)| alone.clone().with_nodes_at(clip, time).prototypes.remove(0);
    let bends: Vec<Bend> = moments.iter().map(|moment| Bend::of(&at(moment))).collect();

    let mut picked = vec![alone.prototypes[0].clone()];
    let rest = Bend::of(&picked[0]);
    let mut distances: Vec<f64> = bends.iter().map(|bend| bend.distance(&rest)).collect();
    while picked.len() < MOST_POSES {
        let furthest = (0..bends.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
        if distances[furthest] < 1e-3 && picked.len() > 1 {
            break;
        }
        picked.push(at(&moments[furthest]));
        for (distance, bend) in distances.iter_mut().zip(&bends) {
            *distance = distance.min(bend.distance(&bends[furthest]));
        }
    }

    let posture = |posed: Prototype| {
        let mut joints = posed.joint_matrices();
        joints.resize(posed.skin.as_ref().map_or(0, |skin| skin.joints.len()), Affine3A::IDENTITY);
        let targets = posed
            .target_weights(&Default::default())
            .into_iter()
            .enumerate()
            .filter(|&(_, weight)| weight != 0.0);
        Ok((
            Posture { joints, targets: targets.collect() },
            posed.bent(&Default::default())?.positions().to_vec(),
        ))
    };
    picked.into_iter().map(posture).collect()
}
