import {
  ACESFilmicToneMapping, DirectionalLight, Group, HemisphereLight, PerspectiveCamera, PMREMGenerator, Scene, Vector3,
  WebGLRenderer,
} from "three";
import { court } from "./court.ts";
import { ArenaRadius, type Pose, type Rig } from "./riposte.js";
import { fine } from "./settings.ts";
import { sky, sunward } from "./sky.ts";
import { Torches } from "./torches.ts";

/** The renderer, the arena and the camera. */
export class Stage {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(68, 1, 0.05, 400);
  /** Where the camera is in the world, as of the last `look` or `survey`. */
  readonly eye = new Vector3();
  /** The most pictures to draw in a second. Tracking and the network go on at the display's rate. */
  pictureRate = Infinity;
  pictures = 0;

  private readonly rig = new Group().add(this.camera);
  private readonly torches: Torches;
  private drawn = -Infinity;

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: fine, powerPreference: "high-performance" });
    this.renderer.toneMapping = ACESFilmicToneMapping;
    this.renderer.shadowMap.enabled = fine;
    this.renderer.xr.enabled = true;
    this.renderer.xr.setFramebufferScaleFactor(fine ? 1 : 0.8);
    this.torches = new Torches(fine);
    const skylight = new HemisphereLight("#a9b4ff", "#8a6450", fine ? 1.1 : 2.5);
    this.scene.add(sky(), court(fine), this.torches, sunlight(fine ? 4.6 : 2.6), skylight);
    if (fine) this.reflect();
    this.scene.add(this.rig);
    this.fit();
    addEventListener("resize", () => this.fit());
    this.renderer.xr.addEventListener("sessionend", () => this.fit());
  }

  /** Puts the camera at a tracked head, within the player's rig. */
  look(rig: Rig, head: Pose): void {
    this.rig.position.copy(rig.pos);
    this.rig.rotation.y = rig.yaw;
    this.camera.position.copy(head.pos);
    this.camera.quaternion.set(head.rot.x, head.rot.y, head.rot.z, head.rot.w);
    this.camera.updateMatrix();
    this.camera.getWorldPosition(this.eye);
  }

  /** Drifts between two pillars, side on to a duel, for the start screen and for spectators. */
  survey(seconds: number): void {
    this.rig.position.setScalar(0);
    this.rig.rotation.y = 0;
    this.camera.position.setFromCylindricalCoords(ArenaRadius - 1.2, -Math.PI / 2 + 0.2 * Math.sin(seconds / 9), 2.1);
    this.camera.lookAt(0, 1.5, 0);
    this.camera.getWorldPosition(this.eye);
  }

  draw(seconds: number): void {
    if (seconds - this.drawn < 1 / this.pictureRate) return;
    this.drawn = seconds;
    this.pictures++;
    this.torches.update(seconds);
    this.renderer.render(this.scene, this.camera);
  }

  private fit(): void {
    if (this.renderer.xr.isPresenting) return;
    this.renderer.setPixelRatio(fine ? Math.min(devicePixelRatio, 2) : 0.75);
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    this.renderer.setSize(width, height, false);
    this.camera.fov = 68; // a headset leaves its own behind
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }

  /** Photographs the empty court once, for steel to mirror. */
  private reflect(): void {
    const generator = new PMREMGenerator(this.renderer);
    const from = { size: 64, position: new Vector3(0, 1.5, 0) };
    this.scene.environment = generator.fromScene(this.scene, 0, 0.1, 400, from).texture;
    generator.dispose();
  }
}

function sunlight(intensity: number): DirectionalLight {
  const sun = new DirectionalLight("#ffc58a", intensity);
  sun.position.copy(sunward).multiplyScalar(20);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 1024);
  sun.shadow.normalBias = 0.03;
  const reach = ArenaRadius + 1;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, bottom: -3.5, top: 7.5, near: 8, far: 30 });
  return sun;
}
