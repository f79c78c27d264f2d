//! One topology's way to a level, with room for the values of a frame.

use planish::{Budget, Journal, Problem};
use planish_subdiv::Evaluator;

use crate::answer::Answer;
use crate::kept::{self, Kept};
use crate::mesh::for_job;
use crate::request::Request;

/// Beside the result, the evaluator takes at most so many numbers for each of its vertices.
const SCRATCH: u64 = 8;

pub struct Plan {
    evaluator: Evaluator,
    limit: bool,
    budget: Budget,
    /// How many vertices there are before and after.
    counts: [usize; 2],
    width: usize,
    cage: Vec<f32>,
    refined: Vec<f32>,
}

fn bytes(vertex_count: usize, width: usize) -> u64 {
    let numbers = (vertex_count as u64).saturating_mul(width as u64 + SCRATCH);
    numbers.saturating_mul(size_of::<f32>() as u64)
}

impl Plan {
    /// The place for a cage's values, of so many numbers each.
    pub fn input(&mut self, width: usize) -> Result<&mut [f32], Problem> {
        if width != self.width {
            let [before, after] = self.counts;
            self.budget.check("the result", bytes(before.max(after), width))?;
            self.cage = vec![0.0; before * width];
            self.refined = vec![0.0; after * width];
            self.width = width;
        }
        Ok(&mut self.cage)
    }

    pub fn apply(&mut self) -> Result<&mut [f32], Problem> {
        self.evaluator.evaluate_flat_into(self.width, &self.cage, &mut self.refined, self.limit)?;
        Ok(&mut self.refined)
    }
}

pub fn new(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let held = kept::model(request)?;
    let rules = request.options.group()?;
    let limit = request.options.single("limit")?.unwrap_or(false);
    let model = for_job(&held, &request.options.limits(&["max_memory"])?)?;
    request.finish_options()?;
    let mut journal = Journal::default();
    let plan = planish::plan(&model, request.count("level")?.into(), limit, &rules, &mut journal)?;
    let budget = model.budget();
    let size = bytes(plan.vertex_count(), 3);
    budget.check("the result", size)?;

    let counts = [plan.cage().vertex_count(), plan.vertex_count()];
    answer.journal(&journal);
    answer.text("size", size);
    answer.text("cageVertexCount", counts[0]);
    answer.text("vertexCount", counts[1]);
    let evaluator = plan.evaluator();
    let plan = Plan { evaluator, limit, budget, counts, width: 0, cage: Vec::new(), refined: Vec::new() };
    answer.text("id", kept::insert(Kept::Plan(Box::new(plan))));
    Ok(())
}
