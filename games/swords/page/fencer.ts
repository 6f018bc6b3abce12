import { Color, Group, MathUtils, Mesh, MeshBasicMaterial, type Object3D, PlaneGeometry, Vector3 } from "three";
import * as armour from "./armour.ts";
import { Gauntlet } from "./gauntlet.ts";
import { Foot, Limb, up } from "./limbs.ts";
import { gold } from "./palette.ts";
import type { Body, Pose } from "./riposte.js";
import { spot } from "./textures.ts";
import { Trail } from "./trail.ts";

/** What a blade can do just now, which its edge shows. */
export type Edge = "keen" | "dull" | "riposte";

const shadeShape = new PlaneGeometry(1.3, 1.3).rotateX(-Math.PI / 2);
const shadeMaterial = new MeshBasicMaterial({ map: spot, color: 0, transparent: true, depthWrite: false });
const [dull, charged] = [new Color("#40444c"), new Color(gold).multiplyScalar(1.6)];
const [root, end, bend] = [new Vector3(), new Vector3(), new Vector3()];

export function pose(object: Object3D, { pos, rot }: Pose): void {
  object.position.copy(pos);
  object.quaternion.set(rot.x, rot.y, rot.z, rot.w);
}

interface Side {
  sign: -1 | 1;
  hand: Gauntlet;
  arm: Limb;
  leg: Limb;
  foot: Foot;
  boot: Object3D;
}

/** A player's figure. Of your own, only the forearms, hands and sword are drawn. */
export class Fencer extends Group {
  readonly livery: armour.Livery;
  readonly head: Group;
  readonly trail = new Trail();

  private readonly torso: Group;
  private readonly sword: Group;
  private readonly sides: [Side, Side];
  private readonly shade = new Mesh(shadeShape, shadeMaterial);
  private hurt = 0;

  constructor(colour: string, own: boolean) {
    super();
    this.livery = new armour.Livery(colour);
    const figure = new Group().add(this.shade);
    figure.visible = !own;
    const wear = (piece: typeof armour.helm, on: Group = figure) => {
      const part = armour.forge(piece, this.livery);
      on.add(part);
      return part;
    };
    const side = (sign: -1 | 1): Side => ({
      sign,
      hand: new Gauntlet(this.livery, sign),
      arm: new Limb(wear(armour.upperArm), wear(armour.forearm, this), 0.29),
      leg: new Limb(wear(armour.thigh), wear(armour.shin), 0.415),
      foot: new Foot(),
      boot: wear(armour.boot),
    });
    this.head = wear(armour.helm);
    this.torso = wear(armour.cuirass);
    this.sword = wear(armour.sword, this);
    this.sides = [side(-1), side(1)];
    this.add(figure, this.trail, ...this.sides.map((s) => s.hand));
  }

  flinch(): void {
    this.hurt = 1;
  }

  update(body: Body, edge: Edge, ghost: boolean, dt: number): void {
    pose(this.head, body.head);
    this.hangTorso(dt);
    this.sides.forEach((side, i) => {
      const hand = body.hands[i];
      if (!hand) return;
      pose(side.hand, hand.pose);
      side.hand.curl(side.sign > 0 ? [1, 1, 1, 1, 1] : hand.curls);
      if (side.sign > 0) pose(this.sword, hand.pose);
      this.bendArm(side);
      this.bendLeg(side, this.sides.every((s) => s.foot.planted), dt);
    });
    const colour = { keen: this.livery.colour, dull, riposte: charged }[edge];
    this.trail.follow(this.sword, this.livery.glow.color.lerp(colour, 1 - Math.exp(-25 * dt)), dt);
    this.hurt = Math.max(0, this.hurt - 3 * dt);
    this.livery.show(this.hurt, ghost);
    this.shade.position.copy(this.torso.position).setY(0.01);
    this.shade.visible = !ghost;
  }

  override dispose(): void {
    super.dispose();
    this.removeFromParent();
    this.livery.dispose();
    this.trail.geometry.dispose();
    for (const { hand } of this.sides) hand.dispose();
  }

  /** The body hangs straight below the head, where the rules strike it, and turns after it. */
  private hangTorso(dt: number): void {
    const right = end.set(1, 0, 0).applyQuaternion(this.head.quaternion);
    const behind = Math.atan2(-right.z, right.x) - this.torso.rotation.y;
    const shortest = MathUtils.euclideanModulo(behind + Math.PI, 2 * Math.PI) - Math.PI;
    this.torso.rotation.y += shortest * (1 - Math.exp(-9 * dt));
    this.torso.position.copy(this.head.position).addScaledVector(up, -0.19);
  }

  private turned(out: Vector3, x: number, y: number, z: number): Vector3 {
    return out.set(x, y, z).applyQuaternion(this.torso.quaternion);
  }

  private bendArm({ sign, hand, arm }: Side): void {
    this.turned(root, sign * 0.21, -0.1, 0).add(this.torso.position);
    end.set(sign * 0.028, 0.06, 0).applyQuaternion(hand.quaternion).add(hand.position);
    arm.reach(root, end, this.turned(bend, sign * 0.6, -1, 0.4));
  }

  private bendLeg({ sign, leg, foot, boot }: Side, mayStep: boolean, dt: number): void {
    foot.follow(this.turned(end, sign * 0.16, 0, -sign * 0.14).add(this.torso.position).setY(0), mayStep, dt);
    this.turned(root, sign * 0.09, -0.57, 0).add(this.torso.position);
    leg.reach(root, foot.ankle, this.turned(bend, sign * 0.3, 0, -1));
    boot.position.copy(foot.ankle);
    boot.rotation.y = this.torso.rotation.y - sign * 0.3;
  }
}
