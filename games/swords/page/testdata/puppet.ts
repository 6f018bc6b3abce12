// An emulated Quest 3 and someone to wear it, whom the browser tests direct through `puppet`.
import { metaQuest3, XRDevice } from "iwer";
import { P_GAMEPAD } from "iwer/lib/private.js";
import { Euler } from "three/src/math/Euler.js";
import { Matrix4 } from "three/src/math/Matrix4.js";
import { Quaternion } from "three/src/math/Quaternion.js";
import { Vector3 } from "three/src/math/Vector3.js";
import type { Probe } from "../probe.ts";

declare const swords: Probe;

const device = new XRDevice(metaQuest3, { stereoEnabled: true });
device.installRuntime({ forceInstall: true });
const { left, right } = device.controllers;
if (!left || !right) throw new Error("the emulated headset lacks a controller");
left.position.set(-0.22, 1.3, -0.35);

/** The right hand's grip: where it is, how far the blade is pitched up, and how far it is then rolled to the left. */
type Grip = [x: number, y: number, z: number, pitch: number, roll: number];

const gripOffset = metaQuest3.controllerConfig?.layout.right?.gripOffsetMatrix ?? new Matrix4().elements;
const gripToController = new Matrix4().fromArray([...gripOffset]).invert();
const lowered: Grip = [0.4, 1.05, 0, -1.2, 0];
let grip = lowered;

const nextFrame = () => new Promise(requestAnimationFrame);

function hold(to: Grip): void {
  const [x, y, z, pitch, roll] = (grip = to);
  const [pos, rot] = [new Vector3(), new Quaternion()];
  const pose = new Matrix4().makeRotationFromEuler(new Euler(pitch, 0, roll, "ZYX")).setPosition(x, y, z);
  pose.multiply(gripToController).decompose(pos, rot, new Vector3());
  right?.position.set(pos.x, pos.y, pos.z);
  right?.quaternion.set(rot.x, rot.y, rot.z, rot.w);
}

async function move(to: Grip, milliseconds: number): Promise<void> {
  const [from, began] = [grip, performance.now()];
  for (let share = 0; share < 1; ) {
    await nextFrame();
    share = Math.min(1, (performance.now() - began) / milliseconds);
    hold(from.map((value, i) => value + share * ((to[i] ?? 0) - value)) as Grip);
  }
}

// The sword is carried from place to place slowly, lest that be a blow too.
const deeds = {
  lower: () => move(lowered, 1400),
  guardLeft: () => move([-0.35, 1.1, -0.35, Math.PI / 2, 0], 1400),
  /** Cuts from the right (1) or the left (-1). */
  async cut(side: number) {
    await move([0.4 * side, 1.45, -0.3, 1.7, -1.3 * side], 1400);
    await move([-0.1 * side, 1.3, -0.6, -0.6, -1.3 * side], 300);
  },
  /** Pushes the stick until the opponent is so far away. */
  async closeTo(metres: number) {
    for (;;) {
      const [mine, theirs] = [swords.own?.self?.body.head.pos, swords.own?.others[0]?.body.head.pos];
      const gap = mine && theirs ? Math.hypot(mine.x - theirs.x, mine.z - theirs.z) - metres : 0;
      left.updateAxes("thumbstick", 0, gap > 0 ? -Math.min(1, 0.25 + gap / 2) : 0);
      if (gap <= 0) return;
      await nextFrame();
    }
  },
};

const puppet = {
  device,
  busy: false,
  do(deed: keyof typeof deeds, amount: number): void {
    puppet.busy = true;
    void deeds[deed](amount).then(() => (puppet.busy = false));
  },
  /** When the sword hand last buzzed, or 0. */
  buzzed(): number {
    const actuator = right.inputSource.gamepad?.hapticActuators[0];
    return actuator?.[P_GAMEPAD].lastPulse?.startTime ?? 0;
  },
};

hold(lowered);
Object.assign(window, { puppet });
