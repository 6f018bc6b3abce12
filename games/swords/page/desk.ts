import { Euler, MathUtils, Quaternion, Vector2, Vector3 } from "three";
import type { Controls, Intent } from "./controls.ts";
import { EyeHeight, type Hand } from "./riposte.js";
import { type Line, SwordArm } from "./swordarm.ts";

const radiansPerPixel = 0.0022;
/** How far the mouse must drift one way, in pixels, to choose that line. */
const flick = 14;
const offHand = { pos: new Vector3(-0.3, -0.42, -0.28), rot: new Quaternion().setFromEuler(new Euler(1.2, 0, -0.5)) };

/** Mouse and keyboard, which act only while the canvas has the pointer. */
export class Desk implements Controls {
  /** The way that the mouse last moved, which chooses the next cut or guard. */
  line: Line = "right";

  private readonly arm = new SwordArm();
  private readonly held = new Set<string>();
  private readonly gaze = new Euler(0, 0, 0, "YXZ");
  private readonly shoulders = new Quaternion();
  private readonly drift = new Vector2();
  private readonly stick = new Vector2();
  private height = EyeHeight;
  private mute = false;

  constructor(private readonly canvas: HTMLCanvasElement) {
    addEventListener("keydown", (e) => !e.repeat && this.press(e.code));
    addEventListener("keyup", (e) => this.held.delete(e.code));
    addEventListener("mousedown", (e) => this.press(`Mouse${e.button}`));
    addEventListener("mouseup", (e) => this.held.delete(`Mouse${e.button}`));
    addEventListener("mousemove", (e) => this.active && this.aim(e.movementX, e.movementY));
    canvas.addEventListener("contextmenu", (e) => e.preventDefault());
    document.addEventListener("pointerlockchange", () => this.held.clear());
  }

  get active(): boolean {
    return document.pointerLockElement === this.canvas;
  }

  /** Takes the pointer, from within a click. A browser refuses for a moment after Escape; the menu then stays. */
  capture(): void {
    Promise.resolve(this.canvas.requestPointerLock()).catch(() => {});
  }

  read(dt: number): Intent {
    const axis = (...keys: string[]) => Number(keys.some((key) => this.held.has(key)));
    this.gaze.y += 2.4 * dt * (axis("ArrowLeft") - axis("ArrowRight"));
    this.height = MathUtils.damp(this.height, EyeHeight - 0.5 * axis("KeyC"), 9, dt);
    this.drift.multiplyScalar(Math.exp(-8 * dt));
    const wanted = new Vector2(axis("KeyD") - axis("KeyA"), axis("KeyW", "ArrowUp") - axis("KeyS", "ArrowDown"));
    this.stick.lerp(wanted.clampLength(0, 1), 1 - Math.exp(-16 * dt));
    this.arm.update(this.held.has("Mouse2") ? this.line : undefined, dt);

    const head = { pos: new Vector3(0, this.height, 0), rot: new Quaternion().setFromEuler(this.gaze) };
    // A mouse turns faster than any arm, which the authority would clamp. So the arms follow at a human pace.
    this.shoulders.rotateTowards(head.rot, Math.min(12, 30 * this.shoulders.angleTo(head.rot)) * dt);
    const hand = ({ pos, rot }: typeof offHand, curl: number): Hand => ({
      pose: {
        pos: pos.clone().applyQuaternion(this.shoulders).add(head.pos),
        rot: this.shoulders.clone().multiply(rot),
      },
      curls: [curl, curl, curl, curl, curl],
    });
    const body = { head, hands: [hand(offHand, 0.4), hand(this.arm.hold, 1)] };
    const { mute, stick } = this;
    this.mute = false;
    return { body, right: stick.x, forward: stick.y, turn: 0, recentred: false, talk: this.held.has("KeyV"), mute };
  }

  jolt(kind: "steel" | "flesh" | "wound"): void {
    if (kind === "steel") this.arm.rebound();
  }

  private press(code: string): void {
    if (!this.active) return;
    this.held.add(code);
    if (code === "Mouse0") this.arm.cut(this.line);
    if (code === "Space") this.arm.thrust();
    if (code === "KeyM") this.mute = true;
  }

  private aim(dx: number, dy: number): void {
    this.gaze.y -= dx * radiansPerPixel;
    this.gaze.x = MathUtils.clamp(this.gaze.x - dy * radiansPerPixel, -1.2, 1.2);
    const { x, y } = this.drift.set(this.drift.x + dx, this.drift.y + dy);
    if (-y > Math.max(flick, Math.abs(x))) this.line = "high";
    else if (Math.abs(x) > Math.max(flick, Math.abs(y))) this.line = x < 0 ? "left" : "right";
  }
}
