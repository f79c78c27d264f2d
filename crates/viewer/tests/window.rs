//! Drives the real window, on an X server of its own.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use planish_assets::{CUBE, STAR};

/// A process that ends with the test, even one that fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    display: String,
    _server: Running,
}

#[track_caller]
fn until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl Desktop {
    fn new() -> Self {
        let arguments = ["-displayfd", "1", "-noreset", "-screen", "0", "800x600x24"];
        let mut server =
            Running(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .args(arguments.split_whitespace());
        command
    }

    fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.command("xdotool", arguments).output().unwrap().stdout).unwrap()
    }

    #[track_caller]
    fn expect_title(&self, middle: &str) {
        let title = format!("cage.obj - {middle} faces - planish\n");
        until(&title, || self.xdotool("search --name planish getwindowname") == title);
    }

    /// How many pixels left of the panel are not the background, which is black.
    fn ink(&self) -> usize {
        let png = self.command("import", "-window root -crop 500x500+0+0 png:-").output().unwrap().stdout;
        let picture: RgbImage = image::load_from_memory(&png).unwrap().into_rgb8();
        picture.pixels().filter(|pixel| pixel.0 != [0; 3]).count()
    }

    /// Sends some input, and waits for the picture to change.
    #[track_caller]
    fn ink_after(&self, input: &str) -> usize {
        let before = self.ink();
        self.xdotool(input);
        until(input, || self.ink() != before);
        self.ink()
    }
}

#[test]
#[ignore = "needs an adapter, Xvfb, xdotool and ImageMagick"]
fn the_window_follows_keys_the_panel_and_saves_and_then_quits() {
    let desktop = Desktop::new();
    let folder = tempfile::tempdir().unwrap();
    let [cage, log, printed] = ["cage.obj", "log", "printed"].map(|name| folder.path().join(name));
    fs::write(&cage, CUBE).unwrap();
    let arguments = "cage.obj --watch --resolution 800,600 --background black";
    let mut command = desktop.command(env!("CARGO_BIN_EXE_planish"), arguments);
    command
        .current_dir(&folder)
        .stderr(fs::File::create(&log).unwrap())
        .stdout(fs::File::create(&printed).unwrap());
    let mut viewer = Running(command.spawn().unwrap());
    desktop.expect_title("level 0 - 6");
    desktop.xdotool("search --name planish windowfocus --sync");

    for (keys, title) in
        [("Prior plus", "level 2 - 96"), ("ctrl+5", "level 5 - 6,144"), ("Next minus", "level 3 - 384")]
    {
        desktop.xdotool(&format!("key {keys}"));
        desktop.expect_title(title);
    }
    let [wire, line, outline, solid] = [(); 4].map(|()| desktop.ink_after("key m"));
    assert!(outline < line && line < wire && wire < solid, "{outline} {line} {wire} {solid}");

    // The button for level 1, in the panel's first row.
    desktop.xdotool("mousemove 590 51 sleep 0.2 click 1");
    desktop.expect_title("level 1 - 24");

    fs::write(&cage, STAR).unwrap();
    desktop.expect_title("level 1 - 180");
    fs::write(&cage, "v 0 0 0\nf 1 2 3\n").unwrap();
    until("the error", || fs::read_to_string(&log).unwrap().contains("error: cage.obj:2:"));
    desktop.expect_title("level 1 - 180");
    fs::write(&cage, CUBE).unwrap();
    desktop.expect_title("level 1 - 24");

    desktop.ink_after("mousemove 250 300 mousedown 1 sleep 0.2 mousemove 300 300 sleep 0.2 mouseup 1");
    desktop.ink_after("search --name planish windowsize 640 400");
    desktop.xdotool(
        "search --name planish windowunmap --sync windowmap --sync windowfocus --sync key k F12 ctrl+s",
    );
    until("the export", || {
        desktop.xdotool("sleep 0.3 key Return").is_empty() && folder.path().join("cage-level1.obj").exists()
    });
    desktop.xdotool("key ctrl+q");
    until("the end", || viewer.0.try_wait().unwrap().is_some());
    assert!(viewer.0.wait().unwrap().success(), "{}", fs::read_to_string(&log).unwrap());
    let camera = fs::read_to_string(printed).unwrap();
    assert!(camera.starts_with("--camera 15,22,"), "{camera}");
    assert!(folder.path().join("cage-001.png").exists());
}

#[test]
#[ignore = "needs an adapter, Xvfb, xdotool and ImageMagick"]
fn a_loop_is_creased_undone_redone_carried_to_a_new_save_and_saved_on_the_way_out() {
    let desktop = Desktop::new();
    let folder = tempfile::tempdir().unwrap();
    let [cage, log, saved] = ["cage.obj", "log", "cage-creased.obj"].map(|name| folder.path().join(name));
    let write = |height: f32| {
        let barrel = planish_cages::cylinder(8);
        let barrel = barrel
            .clone()
            .with_positions(barrel.positions().iter().map(|&[x, y, z]| [x, y, z * height]).collect());
        planish_obj::write(&barrel.unwrap(), fs::File::create(&cage).unwrap()).unwrap();
    };
    write(1.0);
    // The smallest window that is promised. The middle of its viewport is on the middle of an edge of the upper rim.
    let arguments =
        "cage.obj -l 2 --cage --watch --resolution 640,480 --background black --camera 30,10,6,0.854,0.354,1";
    let mut command = desktop.command(env!("CARGO_BIN_EXE_planish"), arguments);
    let mut viewer =
        Running(command.current_dir(&folder).stderr(fs::File::create(&log).unwrap()).spawn().unwrap());
    desktop.expect_title("level 2 - 192");
    desktop.xdotool("search --name planish windowfocus --sync mousemove 175 240 sleep 0.5");
    desktop.ink_after("keydown alt sleep 0.3 click 1 sleep 0.5 keyup alt mousemove 20 460");
    for keys in ["x", "ctrl+z", "ctrl+shift+z", "bracketleft"] {
        desktop.xdotool(&format!("key {keys} sleep 0.2"));
    }
    let said = |text: &str| until(text, || fs::read_to_string(&log).unwrap().contains(text));
    write(1.5);
    said("creases and corners carried over: 8");

    desktop.ink_after("key ctrl+q");
    until("the save", || desktop.xdotool("sleep 0.5 key Return").is_empty() && saved.exists());
    until("the end", || viewer.0.try_wait().unwrap().is_some());
    let mesh = planish_obj::read(saved).unwrap().mesh;
    let creases = mesh.topology().creases();
    assert!(viewer.0.wait().unwrap().success() && creases.len() == 8, "{creases:?}");
    assert!(creases.iter().all(|crease| crease.sharpness == 9.5
        && crease.vertices.iter().all(|&end| mesh.positions()[end as usize][2] == 1.5)));
}
