use planish_subdiv::Plan;

use crate::job::{Job, LIMIT};
use crate::table::Table;

/// The passes that take the vertices, the runs and the rows beside them through all levels, in one buffer.
pub(crate) struct Skeleton {
    pub steps: Vec<(&'static str, Job)>,
    /// A job that reads each level of the grids.
    pub levels: Vec<Job>,
    pub point_count: usize,
}

impl Skeleton {
    pub(crate) fn new(plan: &Plan, table: &mut Table, is_limit: bool) -> Self {
        let (channel, net) = (plan.channel(), &plan.channel().grids.net);
        let mut skeleton =
            Self { steps: Vec::new(), levels: Vec::new(), point_count: plan.cage().vertex_count() };
        let mut source = 0;
        if let Some(opening) = &channel.opening {
            source = skeleton.general_step(table.add_stage(opening, 1), opening.net.face_count());
        }
        let mut job = Job {
            source,
            fans: table.add_fans(plan, is_limit),
            ..table.add_stage(&channel.grids, channel.depth)
        };
        job.flags |= if is_limit { LIMIT } else { 0 };
        for level in 0..channel.depth {
            skeleton.levels.push(job);
            let count = net.vertex_count() + (net.edge_count() + net.indices.len()) * ((2 << level) - 1);
            let source = match level {
                0 => skeleton.general_step(job, net.face_count()),
                _ => skeleton.step(&[("skeleton_step", count)], job),
            };
            job = Job { source, level: level + 1, n: 2 * job.n, ..job };
        }
        skeleton.levels.push(job);
        skeleton
    }

    fn general_step(&mut self, job: Job, faces: usize) -> u32 {
        self.step(
            &[
                ("face_points", faces),
                ("vertex_and_edge_points", (job.vertex_count + job.edge_count) as usize),
            ],
            job,
        )
    }

    /// Adds kernels that together write one level, and returns where that starts.
    fn step(&mut self, kernels: &[(&'static str, usize)], job: Job) -> u32 {
        let destination = self.point_count as u32;
        for &(kernel, count) in kernels {
            self.steps.push((kernel, Job { count: count as u32, destination, ..job }));
            self.point_count += count;
        }
        destination
    }
}
