use planish_subdiv::Plan;

use crate::parameters::{LIMIT, Parameters};
use crate::table::Table;

/// The passes that take the vertices, the runs and the rows beside them through all levels, in one buffer.
pub(crate) struct SkeletonPasses {
    pub steps: Vec<(&'static str, Parameters)>,
    /// The parameters that read each level of the grids.
    pub levels: Vec<Parameters>,
    pub point_count: usize,
}

impl SkeletonPasses {
    pub(crate) fn new(plan: &Plan, table: &mut Table, is_limit: bool) -> Self {
        let channel = plan.channel();
        let net = &plan.channel().grids.net;
        let mut skeleton =
            Self { steps: Vec::new(), levels: Vec::new(), point_count: channel.cage().vertex_count() };
        let mut source = 0;
        if let Some(opening) = &channel.opening {
            source = skeleton.general_step(table.add_net(opening, 1), opening.net.face_count());
        }
        let mut params = Parameters {
            source,
            fans: table.add_fans(plan, is_limit),
            ..table.add_net(&channel.grids, channel.depth)
        };
        params.flags |= if is_limit { LIMIT } else { 0 };
        for level in 0..channel.depth {
            skeleton.levels.push(params);
            let count = net.vertex_count() + (net.edge_count() + net.indices.len()) * ((2 << level) - 1);
            let source = match level {
                0 => skeleton.general_step(params, net.face_count()),
                _ => skeleton.step(&[("skeleton_step", count)], params),
            };
            params = Parameters { source, level: level + 1, n: 2 * params.n, ..params };
        }
        skeleton.levels.push(params);
        skeleton
    }

    fn general_step(&mut self, params: Parameters, faces: usize) -> u32 {
        self.step(
            &[
                ("face_points", faces),
                ("vertex_and_edge_points", (params.vertex_count + params.edge_count) as usize),
            ],
            params,
        )
    }

    /// Adds kernels that together write one level, and returns where that starts.
    fn step(&mut self, kernels: &[(&'static str, usize)], params: Parameters) -> u32 {
        let destination = self.point_count as u32;
        for &(kernel, count) in kernels {
            self.steps.push((kernel, Parameters { count: count as u32, destination, ..params }));
            self.point_count += count;
        }
        destination
    }
}
