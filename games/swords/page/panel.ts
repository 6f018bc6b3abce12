import { Mesh, MeshBasicMaterial, PlaneGeometry } from "three";
import { ivory, serif } from "./palette.ts";
import { newPen, type Pen, textureOf } from "./textures.ts";

/** A flat sign in the scene, since a headset shows no HTML. It is painted again only when its content changes. */
export class Panel<Content> extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  private readonly pen: Pen;
  private shown = "";

  constructor(
    metres: number, width: number, height: number, private readonly paint: (pen: Pen, content: Content) => void,
  ) {
    super(new PlaneGeometry(metres, (metres * height) / width));
    this.pen = newPen(width, height);
    const map = textureOf(this.pen);
    this.material = new MeshBasicMaterial({ map, transparent: true, depthWrite: false, toneMapped: false });
  }

  /** Draws the panel over everything, whatever stands before it. */
  onTop(): this {
    this.material.depthTest = false;
    this.renderOrder = 20;
    return this;
  }

  show(content: Content): void {
    const key = JSON.stringify(content);
    if (key === this.shown) return;
    this.shown = key;
    this.pen.clearRect(0, 0, this.pen.canvas.width, this.pen.canvas.height);
    this.paint(this.pen, content);
    if (this.material.map) this.material.map.needsUpdate = true;
  }

  override dispose(): void {
    super.dispose();
    this.removeFromParent();
    this.geometry.dispose();
    this.material.map?.dispose();
    this.material.dispose();
  }
}

/** Writes a centred, outlined line, squeezed if it is too long. */
export function write(pen: Pen, text: string, y: number, size: number, colour = ivory): void {
  const { width } = pen.canvas;
  Object.assign(pen, { font: `bold ${size}px ${serif}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#120e1cc0", lineWidth: size / 7, lineJoin: "round" });
  pen.strokeText(text, width / 2, y, width * 0.92);
  pen.fillText(text, width / 2, y, width * 0.92);
}

export function slab(pen: Pen, x: number, y: number, width: number, height: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, Math.min(height / 2, 24));
  pen.fill();
}

/** Paints a centred bar, filled to a share. */
export function bar(pen: Pen, y: number, width: number, height: number, share: number, colour: string): void {
  const x = (pen.canvas.width - width) / 2;
  slab(pen, x - 4, y - 4, width + 8, height + 8, "#120e1cd0");
  if (share > 0) slab(pen, x, y, width * share, height, colour);
}

/** A diamond for each round that wins the match, filled for those won. Past five they are counted instead. */
export function tally(wins: number, needed: number): string {
  if (needed > 5) return `${wins} / ${needed}`;
  return "◆".repeat(Math.min(wins, needed)) + "◇".repeat(Math.max(needed - wins, 0));
}
