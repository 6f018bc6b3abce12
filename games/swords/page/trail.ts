import {
  AdditiveBlending, BufferAttribute, BufferGeometry, type Color, DoubleSide, MathUtils, Mesh, MeshBasicMaterial,
  type Object3D, Quaternion, Vector3,
} from "three";
import { BladeLength, MinSpeed } from "./riposte.js";

const ribs = 40;
const ribsPerSecond = 220;
const material = new MeshBasicMaterial({
  vertexColors: true, transparent: true, blending: AdditiveBlending, depthWrite: false, side: DoubleSide,
  toneMapped: false, forceSinglePass: true,
});
const [grip, point, turn] = [new Vector3(), new Vector3(), new Quaternion()];

/** The ribbon behind a blade. It shows from the speed at which a blade wounds. */
export class Trail extends Mesh {
  readonly tip = new Vector3();
  /** Of the tip, in metres a second. */
  speed = 0;

  private readonly points = new BufferAttribute(new Float32Array(ribs * 6), 3);
  private readonly colours = new BufferAttribute(new Float32Array(ribs * 8), 4);
  private readonly strengths = new Float32Array(ribs);
  private readonly last = { position: new Vector3(), quaternion: new Quaternion() };

  constructor() {
    super(new BufferGeometry(), material);
    const quads = Array.from({ length: ribs - 1 }, (_, i) => [0, 1, 2, 1, 3, 2].map((corner) => 2 * i + corner));
    this.geometry.setIndex(quads.flat()).setAttribute("position", this.points).setAttribute("color", this.colours);
    this.frustumCulled = false;
  }

  follow(sword: Object3D, colour: Color, dt: number): void {
    point.set(0, 0, -BladeLength).applyQuaternion(sword.quaternion).add(sword.position);
    const jumped = sword.position.distanceTo(this.last.position) > 1;
    this.speed = jumped ? 0 : point.distanceTo(this.tip) / dt;
    this.tip.copy(point);
    if (jumped) this.strengths.fill(0);
    // Several ribs to a frame, along the turn, keep a fast cut round.
    const fresh = MathUtils.clamp(Math.round(dt * ribsPerSecond), 1, ribs);
    this.points.array.copyWithin(fresh * 6, 0);
    this.strengths.copyWithin(fresh, 0).fill(MathUtils.smoothstep(this.speed, MinSpeed, 4 * MinSpeed), 0, fresh);
    for (let i = 0; i < fresh; i++) {
      grip.lerpVectors(sword.position, this.last.position, i / fresh);
      turn.slerpQuaternions(sword.quaternion, this.last.quaternion, i / fresh);
      point.set(0, 0, -0.25 * BladeLength).applyQuaternion(turn).add(grip).toArray(this.points.array, i * 6);
      point.set(0, 0, -BladeLength).applyQuaternion(turn).add(grip).toArray(this.points.array, i * 6 + 3);
    }
    this.strengths.forEach((strength, i) => {
      this.colours.setXYZW(2 * i, colour.r, colour.g, colour.b, 0);
      this.colours.setXYZW(2 * i + 1, colour.r, colour.g, colour.b, 0.85 * strength * (1 - i / (ribs - 1)) ** 2);
    });
    this.last.position.copy(sword.position);
    this.last.quaternion.copy(sword.quaternion);
    this.points.needsUpdate = this.colours.needsUpdate = true;
  }
}
