// Only the head and hands are tracked. Elbows, knees and footsteps are made up here, for the eye alone.
import { MathUtils, type Object3D, Vector3 } from "three";

export const up = new Vector3(0, 1, 0);

const [along, middle, bone] = [new Vector3(), new Vector3(), new Vector3()];

/** Two bones of one length, which stretch if they must. */
export class Limb {
  constructor(readonly upper: Object3D, readonly lower: Object3D, private readonly length: number) {}

  /** Joins two points, with the middle joint bent towards a direction. */
  reach(from: Vector3, to: Vector3, bend: Vector3): void {
    const half = along.subVectors(to, from).length() / 2;
    const out = Math.sqrt(Math.max(0, this.length ** 2 - half ** 2));
    middle.copy(bend).projectOnPlane(along.normalize()).setLength(out).add(from).addScaledVector(along, half);
    span(this.upper, from, middle);
    span(this.lower, middle, to);
  }
}

function span(object: Object3D, from: Vector3, to: Vector3): void {
  object.position.copy(from);
  object.scale.y = bone.subVectors(to, from).length();
  object.quaternion.setFromUnitVectors(up, bone.normalize());
}

const ankleHeight = 0.08;
const stepSeconds = 0.2;

/** A foot stays planted until the body leaves it behind, and then takes a step. */
export class Foot {
  readonly ankle = new Vector3();
  private readonly lifted = new Vector3();
  private progress = 1;

  get planted(): boolean {
    return this.progress >= 1;
  }

  follow(home: Vector3, mayStep: boolean, dt: number): void {
    const behind = this.ankle.distanceTo(home);
    if (behind > 1.2) {
      this.ankle.copy(home);
      this.progress = 1;
    } else if (this.planted && mayStep && behind > 0.24) {
      this.lifted.copy(this.ankle);
      this.progress = 0;
    }
    if (!this.planted) {
      this.progress = Math.min(1, this.progress + dt / stepSeconds);
      this.ankle.lerpVectors(this.lifted, home, MathUtils.smoothstep(this.progress, 0, 1));
    }
    this.ankle.y = ankleHeight + 0.09 * Math.sin(Math.PI * this.progress);
  }
}
