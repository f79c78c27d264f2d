//! Joins lines into long paths, and cuts those where they go out of sight.

use glam::DVec2;
use planish_parallel::gathered;
use planish_render::{Display, Hidden};
use rustc_hash::FxHashMap;

use super::gather::{Line, Pen};
use super::visibility::Screen;
use crate::view::overlay::Kind;

/// In pixels: ends that agree to this are one point, and a point this near the line past it is left out.
const GRAIN: f64 = 1.0 / 64.0;
/// In pixels: a gap or a scrap of a path that is shorter than this is noise.
const CRUMB: f64 = 0.75;

/// Points to draw a line through. One that is closed ends where it starts.
#[derive(Debug)]
pub(super) struct Path {
    pub pen: Pen,
    pub points: Vec<DVec2>,
}

/// An end is known by twice its line's number, plus one if it is the second. Gives each the end that it is joined to.
fn partners(lines: &[Line]) -> Vec<Option<u32>> {
    let mut meetings = FxHashMap::<_, Vec<u32>>::default();
    for (line, number) in lines.iter().zip(0..).filter(|numbered| numbered.0.ends[0] != numbered.0.ends[1]) {
        for end in 0..2 {
            // Lines that only cross are far apart in depth.
            let place =
                ((line.ends[end] / GRAIN).round().as_i64vec2(), (line.probes[end].z / 16.0).round() as i64);
            meetings.entry((line.pen, place)).or_default().push(2 * number + end as u32);
        }
    }
    let way = |end: u32| {
        (lines[end as usize / 2].ends[1 - end as usize % 2] - lines[end as usize / 2].ends[end as usize % 2])
            .normalize_or_zero()
    };
    let mut partners = vec![None; 2 * lines.len()];
    for ends in meetings.into_values().flat_map(|ends| Vec::from_iter(ends.chunks(16).map(<[u32]>::to_vec))) {
        let mut pairs =
            Vec::from_iter(ends.iter().flat_map(|&a| {
                ends.iter().filter(move |&&b| a < b).map(move |&b| (way(a).dot(way(b)), a, b))
            }));
        // A line that is shorter than the grain has both its ends here, and is joined to itself to be out of the way.
        pairs.sort_by(|p, q| (p.1 ^ p.2 != 1).cmp(&(q.1 ^ q.2 != 1)).then(p.0.total_cmp(&q.0)));
        for (_, a, b) in pairs {
            if partners[a as usize].is_none() && partners[b as usize].is_none() {
                partners[a as usize] = Some(b);
                partners[b as usize] = Some(a);
            }
        }
    }
    partners
}

/// Each chain as the ends by which its lines are entered. At a junction it goes on as straight as it can.
fn chains(lines: &[Line]) -> Vec<Vec<u32>> {
    let partners = partners(lines);
    let mut is_taken = vec![false; lines.len()];
    let ends = 0..partners.len() as u32;
    let starts = ends.clone().filter(|&end| partners[end as usize].is_none()).chain(ends);
    let chain = |start: u32| {
        let entries = std::iter::successors(Some(start), |&end| partners[end as usize ^ 1]);
        Vec::from_iter(entries.take_while(|&end| !std::mem::replace(&mut is_taken[end as usize / 2], true)))
    };
    starts.map(chain).filter(|chain| !chain.is_empty()).collect()
}

fn length(points: &[DVec2]) -> f64 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Leaves out the points that add nothing (Douglas and Peucker 1973).
fn simplified(points: &[DVec2]) -> Vec<DVec2> {
    let mut kept = vec![0];
    let mut ahead = Vec::from_iter((1..points.len()).rev().step_by(512));
    while let (Some(&from), Some(&to)) = (kept.last(), ahead.last()) {
        let start = points[from];
        let along = points[to] - points[from];
        let stray = |number: usize| {
            points[number].distance(
                start
                    + along
                        * ((points[number] - start).dot(along) / along.length_squared().max(1e-30))
                            .clamp(0.0, 1.0),
            )
        };
        match (from + 1..to)
            .map(|number| (stray(number), number))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|worst| worst.0 > GRAIN)
        {
            Some((_, worst)) => ahead.push(worst),
            None => kept.extend(ahead.pop()),
        }
    }
    kept.into_iter().map(|number| points[number]).collect()
}

/// The runs of a chain, each with whether it is seen. Where it leaves the picture there is a run with no points.
fn runs(chain: &[u32], lines: &[Line], screen: &Screen) -> Vec<(bool, Vec<DVec2>)> {
    let mut runs = Vec::<(bool, Vec<DVec2>)>::new();
    let mut add = |is_seen: bool, points: &[DVec2]| match runs.last_mut() {
        Some(last) if last.0 == is_seen && !last.1.is_empty() && !points.is_empty() => {
            last.1.extend(&points[1..])
        }
        _ => runs.push((is_seen, points.to_vec())),
    };
    for &entry in chain {
        let Line { mut ends, mut probes, .. } = lines[entry as usize / 2];
        ends.rotate_left(entry as usize % 2);
        probes.rotate_left(entry as usize % 2);
        let Some(inside) = screen.in_picture(ends) else {
            add(true, &[]);
            continue;
        };
        let ends = inside.map(|share| ends[0].lerp(ends[1], share));
        let probes = inside.map(|share| probes[0].lerp(probes[1], share));
        let stops =
            Vec::from_iter([0.0].into_iter().chain(screen.hidden(probes).into_iter().flatten()).chain([1.0]));
        for (number, pair) in stops.windows(2).enumerate().filter(|span| span.1[0] < span.1[1]) {
            add(number % 2 == 0, &[ends[0].lerp(ends[1], pair[0]), ends[0].lerp(ends[1], pair[1])]);
        }
        if inside[1] < 1.0 {
            add(true, &[]);
        }
    }
    runs
}

/// Joins to its neighbours each tiny run of a kind that has at least so many of the other kind.
fn turn_crumbs(runs: &mut Vec<(bool, Vec<DVec2>)>, is_seen: bool, neighbours: usize) {
    for current in 0..runs.len() {
        let others = [current.wrapping_sub(1), current + 1].into_iter().filter_map(|other| runs.get(other));
        let count = others.filter(|other| !other.1.is_empty() && other.0 != is_seen).count();
        runs[current].0 ^=
            runs[current].0 == is_seen && count >= neighbours && length(&runs[current].1) < CRUMB;
    }
    runs.dedup_by(|next, last| {
        let is_joined = next.0 == last.0 && !next.1.is_empty() && !last.1.is_empty();
        last.1.extend(next.1.iter().skip(1).filter(|_| is_joined));
        is_joined
    });
}

/// The paths to draw, in the order of their pens.
pub(super) fn paths(lines: &[Line], screen: &Screen, display: &Display) -> Vec<Path> {
    let cut = |chain: &Vec<u32>, paths: &mut Vec<Path>| {
        let pen = lines[chain[0] as usize / 2].pen;
        let mut runs = runs(chain, lines, screen);
        // First the gaps between two runs that are seen, and then the scraps beside one that is not.
        turn_crumbs(&mut runs, false, 2);
        turn_crumbs(&mut runs, true, 1);
        // A loop was started anywhere, perhaps in the middle of a run.
        if let [first, .., last] = &mut runs[..]
            && first.0 == last.0
            && first
                .1
                .first()
                .zip(last.1.last())
                .is_some_and(|(start, end)| start.distance(*end) < 2.0 * GRAIN)
        {
            last.1.extend(std::mem::take(&mut first.1).into_iter().skip(1));
        }
        let is_dashed = display.hidden == Hidden::Dashed
            && matches!(pen.kind, Kind::Edge | Kind::Outline | Kind::Boundary | Kind::Crease);
        let is_speck =
            |points: &[DVec2]| points.is_empty() || pen.kind == Kind::Outline && length(points) < 2.0 * CRUMB;
        for (is_seen, points) in runs.into_iter().filter(|run| (run.0 || is_dashed) && !is_speck(&run.1)) {
            paths.push(Path {
                pen: if is_seen { pen } else { Pen { kind: Kind::Hidden, ..pen } },
                points: simplified(&points),
            });
        }
    };
    let chains = chains(lines);
    let mut paths =
        gathered(chains.chunks(8), |chains, paths| chains.iter().for_each(|chain| cut(chain, paths)));
    paths.sort_by_key(|path| path.pen);
    paths
}
