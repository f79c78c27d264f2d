//! Saves what is open: a smooth mesh, or a cage with its creases.

use std::path::PathBuf;

use planish_pipeline::Accuracy;
use planish_pipeline::internal::{Creasing, is_same_file};

use super::work::{Outcome, Shared};
use crate::view::wanted::Wanted;
use crate::{Format, Journal, ObjectId, Output, Problem, Scene, Subdivision};

impl Scene {
    pub(super) fn export(&mut self, id: ObjectId, path: PathBuf, accuracy: Option<Accuracy>) {
        let Some(built) = self.shown.objects.iter().find(|built| built.wanted.id == id) else { return };
        let format = Format::of(&path).ok_or_else(|| {
            Problem::new("bad-format", "the name must end in .obj, .stl, .ply, .glb, .usda, .usdc or .usdz")
                .in_file(&path)
        });
        let mut output = match self.refuse_inputs(&path).and(format) {
            Ok(format) => Output::new(path, format),
            Err(problem) => return self.error = Some(problem),
        };
        let (assembly, up) = (built.wanted.model.assembly(), self.camera.up);
        output = output.turning(assembly, Some(up).filter(|&up| up != assembly.up.unwrap_or_default()), None);
        (output.accuracy, output.texture) = (accuracy, self.shown.settings.texture.clone());
        let (Wanted { model, normals, .. }, subdivision) =
            (built.wanted.clone(), self.shown.settings.subdivision);
        let export = move |_: &Shared| {
            let mut journal = Journal::default();
            let made = model.assembly_for(&output, &subdivision, &normals, &mut journal)?;
            model.save_assembly(&made, &output, &mut journal, |_| ())?.commit()?;
            journal.notes.push(format!("saved {}", output.path.display()));
            Ok(journal)
        };
        self.unfinished_exports += 1;
        self.start(export, |result| Outcome::Exported(result, None));
    }

    /// An OBJ file may be saved over itself. Any other holds more than we write, and is kept.
    pub(super) fn save_cage(&mut self, id: ObjectId, path: PathBuf) {
        let Some(object) = self.document.objects.get(id) else { return };
        let Some(format) = Format::of(&path).filter(|format| *format == Format::Obj || format.is_usd())
        else {
            let message =
                "only OBJ and USD hold creases, so the name must end in .obj, .usda, .usdc or .usdz";
            return self.error = Some(Problem::new("bad-format", message).in_file(&path));
        };
        let (model, version, mut subdivision) =
            (object.model.clone(), object.edits.version, self.document.settings.subdivision);
        let mut output = Output::new(path, format).turning(model.assembly(), None, None);
        output.force = format == Format::Obj
            && is_same_file(&output.path, model.path())
            && self.document.settings.objects.is_empty();
        // Creases that were taken from a file may go back to it.
        output.force |=
            self.document.settings.creases.as_ref().is_some_and(|own| is_same_file(&output.path, own));
        if let Some(problem) = self.refuse_inputs(&output.path).err().filter(|_| !output.force) {
            return self.error = Some(problem);
        }
        subdivision.interpolate = false;
        let save = move |_: &Shared| {
            let mut journal = Journal::default();
            let cages = Creasing::of(&model.source.prepared(&subdivision, &mut Journal::default())?)
                .applied(false)?;
            let model = model.source.with_assembly(cages);
            let made =
                model.assembly_for(&output, &Subdivision::default(), &Default::default(), &mut journal)?;
            model.save_assembly(&made, &output, &mut journal, |_| ())?.commit()?;
            journal.notes.push(format!("saved {}", output.path.display()));
            Ok(journal)
        };
        (self.unfinished_exports, self.error) = (self.unfinished_exports + 1, None);
        self.start(save, move |result| Outcome::Exported(result, Some((id, version))));
    }
}
