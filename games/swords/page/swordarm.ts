// A mouse has no hand to track, so this plays one. The authority judges its poses like a headset's.
import { Euler, MathUtils, Quaternion, Vector3 } from "three";

/** Where a cut comes from, and which side a guard covers. */
export type Line = "left" | "high" | "right";

/** The sword's grip, relative to the eyes. */
class Hold {
  readonly pos = new Vector3();
  readonly rot = new Quaternion();

  /** Pitches the blade up from straight ahead, then rolls it anticlockwise. */
  set(x: number, y: number, z: number, pitch: number, roll: number): this {
    this.pos.set(x, y, z);
    this.rot.setFromEuler(new Euler(pitch, 0, roll, "ZYX"));
    return this;
  }

  blend(from: Hold, to: Hold, share: number): this {
    this.pos.lerpVectors(from.pos, to.pos, share);
    this.rot.slerpQuaternions(from.rot, to.rot, share);
    return this;
  }
}

const ready = new Hold().set(0.3, -0.28, -0.55, 1.05, -0.08);
const guards: Record<Line, Hold> = {
  left: new Hold().set(-0.27, -0.38, -0.5, 1.45, -0.1),
  high: new Hold().set(0.36, 0.12, -0.48, 1.45, 1.4),
  right: new Hold().set(0.3, -0.38, -0.5, 1.45, 0.1),
};
const rolls: Record<Line, number> = { left: 1.15, high: -0.12, right: -1.15 };

/** A blow draws back, strikes and recovers. The first phase is what gives an opponent time to parry. */
const seconds = { draw: 0.24, strike: 0.24, recover: 0.3 };

/** Sets a hold to where a blow has the sword, from 0 to 1 through its strike. */
type Blow = (hold: Hold, share: number) => Hold;

function cut(line: Line): Blow {
  return (hold, share) => {
    const [roll, pitch] = [rolls[line], MathUtils.lerp(1.75, -1, share)];
    const [out, ahead] = [0.5 * Math.sin(0.65 * pitch), 0.5 * Math.cos(0.65 * pitch)];
    return hold.set(0.06 - out * Math.sin(roll), -0.27 + out * Math.cos(roll), -0.1 - ahead, pitch, roll);
  };
}

const thrust: Blow = (hold, share) =>
  hold.set(0.24 - 0.16 * share, -0.3 + 0.08 * share, 0.02 - 0.72 * share, 0.04, -1.2);

export class SwordArm {
  readonly hold = new Hold().blend(ready, ready, 0);
  private readonly from = new Hold();
  private readonly to = new Hold();
  private blow?: Blow;
  private queued?: Blow;
  private elapsed = 0;
  private recovering = 0;

  cut(line: Line): void {
    this.queued = cut(line);
  }

  thrust(): void {
    this.queued = thrust;
  }

  /** Ends a strike that has met steel. */
  rebound(): void {
    if (this.elapsed > seconds.draw) this.recover();
  }

  update(guard: Line | undefined, dt: number): void {
    this.recovering -= dt;
    if (guard) this.queued = undefined;
    if (!this.blow && this.queued && this.recovering <= 0) {
      [this.blow, this.queued] = [this.queued, undefined];
      this.from.blend(this.hold, this.hold, 0);
    }
    if (!this.blow) {
      this.hold.blend(this.hold, guard ? guards[guard] : ready, 1 - Math.exp(-(guard ? 16 : 8) * dt));
      return;
    }
    this.elapsed += dt;
    if (this.elapsed < seconds.draw) {
      this.hold.blend(this.from, this.blow(this.to, 0), MathUtils.smoothstep(this.elapsed, 0, seconds.draw));
      if (guard) this.recover(); // a feint
      return;
    }
    const share = MathUtils.smoothstep(this.elapsed - seconds.draw, 0, seconds.strike);
    this.blow(this.hold, share);
    if (share === 1) this.recover();
  }

  private recover(): void {
    [this.blow, this.elapsed, this.recovering] = [undefined, 0, seconds.recover];
  }
}
