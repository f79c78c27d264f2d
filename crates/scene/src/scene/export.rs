//! Saves what is open: a smooth mesh, or a cage with its creases.

use std::path::{Path, PathBuf};

use planish::{Creasing, Fineness, Format, Journal, Options, is_same_file};
use planish_mesh::{Code, Problem};

use super::work::{Outcome, Shared};
use crate::runtime::on_gpu::on_backend;
use crate::{Export, ObjectId, Scene};

fn write(model: &planish::Model, path: &Path, options: &Options) -> Result<Journal, Problem> {
    let mut journal = Journal::default();
    planish::write_by(model, path, options, &on_backend(), &mut journal)?.commit()?;
    journal.notes.push(format!("saved {}", path.display()));
    Ok(journal)
}

impl Scene {
    pub(super) fn export(&mut self, id: ObjectId, path: PathBuf, Export { fineness, size }: Export) {
        let Some(built) = self.shown.objects.iter().find(|built| built.wanted.id == id) else { return };
        if let Err(problem) = self.refuse_inputs(&path) {
            return self.error = Some(problem);
        }
        let Some(format) = Format::of(&path) else {
            let message = "the name must end in .obj, .stl, .3mf, .ply, .glb, .usda, .usdc, .usdz or .step";
            return self.error = Some(Problem::new(Code::BadFormat, message).in_file(&path));
        };
        // A rig goes out whole, and any other format gets the pose on screen.
        let at_rest = built.wanted.at_rest().filter(|_| format.holds_rigs()).map(|(rest, _)| rest.model);
        let mut model = planish::Model::clone(at_rest.as_ref().unwrap_or(&built.wanted.model));
        let subdivision = self.shown.settings.subdivision.tidied();
        // STEP holds the exact surface, whatever level is on screen.
        let is_exact = format == Format::Step;
        let level = if is_exact { 0 } else { subdivision.level };
        let mut options = Options::from(fineness.unwrap_or(Fineness::Level(level)));
        if fineness.is_none() && !is_exact {
            options.refining = subdivision.refining;
        }
        options.rules = subdivision.rules;
        options.normals = built.wanted.normals;
        options.writing.texture.clone_from(&self.shown.settings.texture);
        options.writing.up = Some(self.camera.up).filter(|&up| up != model.asset().up.unwrap_or_default());
        if let Some((length, unit)) = size {
            options.writing.fit = Some(length * unit / format.meters_per_unit().unwrap_or(unit));
            // USD states whichever unit it is given.
            let mut asset = model.asset().clone();
            asset.meters_per_unit = Some(unit);
            model = model.with_asset(asset);
        }
        self.unfinished_exports += 1;
        self.start(
            move |_: &Shared| write(&model, &path, &options),
            |result| Outcome::Exported(result, None),
        );
    }

    /// An OBJ file may be saved over itself. Any other holds more than we write, and is kept.
    pub(super) fn save_cage(&mut self, id: ObjectId, path: PathBuf) {
        let Some(object) = self.document.objects.get(id) else { return };
        let Some(format) = Format::of(&path).filter(|format| format.holds_cages()) else {
            let message =
                "only OBJ and USD hold creases, so the name must end in .obj, .usda, .usdc or .usdz";
            return self.error = Some(Problem::new(Code::BadFormat, message).in_file(&path));
        };
        let model = object.model.clone();
        let version = object.edits.version;
        let reading = &self.document.settings.reading;
        let is_itself =
            format == Format::Obj && is_same_file(&path, model.path()) && reading.object.is_empty();
        // Creases that were taken from a file may go back to it.
        let is_their_source = reading.creases.as_ref().is_some_and(|source| is_same_file(&path, source));
        let mut options = Options::default();
        options.writing.force = is_itself || is_their_source;
        if let Some(problem) = self.refuse_inputs(&path).err().filter(|_| !options.writing.force) {
            return self.error = Some(problem);
        }
        let mut rules = self.document.settings.subdivision.rules;
        rules.interpolate = false;
        rules.treat_as = None;
        let save = move |_: &Shared| {
            let prepared = planish::prepare(&model, &rules, &mut Journal::default())?;
            write(&model.with_asset(Creasing::of(&prepared).applied(false)?), &path, &options)
        };
        self.unfinished_exports += 1;
        self.error = None;
        self.start(save, move |result| Outcome::Exported(result, Some((id, version))));
    }
}
