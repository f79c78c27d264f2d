//! The models and plans that JavaScript holds by number.

use std::cell::RefCell;
use std::rc::Rc;

use planish::options::values::misuse;
use planish::{Model, Problem};
use planish_mesh::disk::Files;

use crate::plan::Plan;
use crate::request::Request;

/// A model, and the files that came with it. Its textures are read from those only when it is written.
pub struct Held {
    pub model: Model,
    pub files: Rc<Files>,
    /// Whether its normals were asked for in some way. If not, they are made when they are wanted.
    pub has_chosen_normals: bool,
}

pub enum Kept {
    Model(Rc<Held>),
    Plan(Box<Plan>),
}

thread_local! {
    static KEPT: RefCell<Vec<Option<Kept>>> = RefCell::default();
}

/// Gives it the lowest number that is free.
pub fn insert(thing: Kept) -> usize {
    KEPT.with_borrow_mut(|kept| {
        let id = kept.iter().position(Option::is_none).unwrap_or(kept.len());
        kept.resize_with(kept.len().max(id + 1), || None);
        kept[id] = Some(thing);
        id
    })
}

pub fn remove(id: u32) {
    KEPT.with_borrow_mut(|kept| kept.get_mut(id as usize).and_then(Option::take));
}

/// The model that a call names.
pub fn model(request: &mut Request) -> Result<Rc<Held>, Problem> {
    let id = request.count("id")?;
    KEPT.with_borrow(|kept| match kept.get(id as usize) {
        Some(Some(Kept::Model(held))) => Ok(held.clone()),
        _ => Err(misuse("there is no such mesh")),
    })
}

pub fn with_plan<T>(id: u32, work: impl FnOnce(&mut Plan) -> Result<T, Problem>) -> Result<T, Problem> {
    KEPT.with_borrow_mut(|kept| match kept.get_mut(id as usize) {
        Some(Some(Kept::Plan(plan))) => work(plan),
        _ => Err(misuse("there is no such plan")),
    })
}
