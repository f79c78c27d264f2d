/** Draws the model before and after, side by side, through one camera. */

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";

import { type Exhibit, type Mode, PAPER } from "./exhibit.js";

const TURN = Math.PI / 18;
const ZOOM = 1.2;

/** What each key does to the camera's place: its turn round the model, its turn from above, and its distance. */
const KEYS = new Map([
  ["ArrowLeft", [TURN, 0, 1]],
  ["ArrowRight", [-TURN, 0, 1]],
  ["ArrowUp", [0, TURN, 1]],
  ["ArrowDown", [0, -TURN, 1]],
  ["+", [0, 0, 1 / ZOOM]],
  ["=", [0, 0, 1 / ZOOM]],
  ["-", [0, 0, ZOOM]],
]);

export class Stage {
  #mode: Mode = "solid";
  #clip = 0;
  #seconds = 0;
  /** The time of the last frame, while a clip plays. */
  #lastFrame: number | undefined;
  #isFrameDue = false;
  #radius = 1;
  #exhibits: Exhibit[] = [];
  readonly #renderer: THREE.WebGLRenderer;
  readonly #scene = new THREE.Scene();
  readonly #camera = new THREE.PerspectiveCamera();
  readonly #controls: OrbitControls;

  /** It throws where there is no WebGL. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.autoClear = false;
    this.#renderer.toneMapping = THREE.NeutralToneMapping;

    this.#scene.environment = new THREE.PMREMGenerator(this.#renderer).fromScene(
      new RoomEnvironment(),
      0.04,
      0.1,
      100,
      { size: 64 },
    ).texture;
    this.#scene.environmentIntensity = 0.6;
    const lamp = new THREE.DirectionalLight(0xffffff, 1.6);
    lamp.position.set(-1, 1.5, 1.5);
    this.#scene.add(this.#camera.add(lamp, lamp.target));
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener("change", () => this.#askForFrame());
    canvas.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#askForFrame()).observe(canvas);
  }

  /** With no `before`, that stays, and so does the camera. */
  show(before: Exhibit | undefined, after: Exhibit): void {
    for (const old of this.#exhibits.splice(before ? 0 : 1)) old.dispose();
    this.#exhibits.push(...(before ? [before, after] : [after]));
    if (before) this.#frame(before.bounds());
    this.#askForFrame();
  }

  setMode(mode: Mode): void {
    this.#mode = mode;
    this.#askForFrame();
  }

  setClip(clip: number): void {
    this.#clip = clip;
    this.#seconds = 0;
    this.#askForFrame();
  }

  setPlaying(isPlaying: boolean): void {
    this.#lastFrame = isPlaying ? performance.now() : undefined;
    this.#askForFrame();
  }

  #frame(bounds: THREE.Box3): void {
    const { center, radius } = bounds.getBoundingSphere(new THREE.Sphere());
    this.#radius = radius > 0 ? radius : 1;
    this.#controls.target.copy(center);
    this.#camera.position
      .set(0.45, 0.4, 1)
      .setLength(3.7 * this.#radius)
      .add(center);
    this.#controls.update();
  }

  #press(event: KeyboardEvent): void {
    const change = KEYS.get(event.key);
    if (!change || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const { position } = this.#camera;
    const { radius, phi, theta } = new THREE.Spherical().setFromVector3(position.sub(this.#controls.target));
    const [around, down, factor] = change;
    position.setFromSpherical(new THREE.Spherical(radius * factor, phi + down, theta + around).makeSafe());
    position.add(this.#controls.target);
    this.#controls.update();
  }

  #askForFrame(): void {
    if (!this.#isFrameDue) requestAnimationFrame(() => this.#draw());
    this.#isFrameDue = true;
  }

  /** The narrower way of a side always spans the same angle. */
  #aim(aspect: number): void {
    const HALF_VIEW = 0.27;
    const distance = this.#controls.getDistance();
    const camera = this.#camera;
    camera.aspect = aspect;
    camera.fov = THREE.MathUtils.radToDeg(2 * Math.atan(HALF_VIEW / Math.min(1, aspect)));
    camera.near = distance / 50;
    camera.far = distance + 20 * this.#radius;
    camera.updateProjectionMatrix();
  }

  #draw(): void {
    this.#isFrameDue = false;
    if (this.#lastFrame !== undefined) {
      this.#seconds += (performance.now() - this.#lastFrame) / 1000;
      this.setPlaying(true);
    }
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ratio = Math.min(devicePixelRatio, 2);
    if (this.canvas.width !== Math.floor(width * ratio) || this.canvas.height !== Math.floor(height * ratio)) {
      this.#renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.#aim(width / 2 / height);
    this.#renderer.setClearColor(PAPER);
    this.#renderer.clear();
    this.#exhibits.forEach((exhibit, side) => {
      this.#renderer.setViewport((side * width) / 2, 0, width / 2, height);
      exhibit.pose(this.#clip, this.#seconds);
      exhibit.draw(this.#renderer, this.#scene, this.#camera, this.#mode);
    });
  }
}
