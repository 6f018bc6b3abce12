// Every texture is painted at start-up, so the page has no images to load.
import { CanvasTexture, RepeatWrapping, SRGBColorSpace } from "three";
import { seededRandom } from "three/src/math/MathUtils.js";
import { gold } from "./palette.ts";

export type Pen = CanvasRenderingContext2D;

const turn = 2 * Math.PI;

export function newPen(width: number, height: number): Pen {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("the browser gave no 2D canvas");
  return pen;
}

export function textureOf(pen: Pen): CanvasTexture {
  const texture = new CanvasTexture(pen.canvas);
  texture.colorSpace = SRGBColorSpace;
  return texture;
}

function stone(lightness: number): string {
  return `hsl(${28 + 10 * seededRandom()} ${14 + 8 * seededRandom()}% ${lightness + 9 * seededRandom()}%)`;
}

function weather(pen: Pen, specks: number): void {
  const { width, height } = pen.canvas;
  for (let i = 0; i < specks; i++) {
    const size = 1 + 5 * seededRandom() ** 4;
    pen.fillStyle = i % 2 ? "#fff3e012" : "#1a100818";
    pen.fillRect(seededRandom() * width, seededRandom() * height, size * 1.6, size);
  }
}

/** Courses of ashlar, which repeat. */
export function masonry(): CanvasTexture {
  const size = 512;
  const [width, height] = [size / 3, size / 6];
  const pen = newPen(size, size);
  seededRandom(1);
  pen.fillStyle = "#5a4d42";
  pen.fillRect(0, 0, size, size);
  for (let row = 0; row < 6; row++) {
    for (let column = 0; column < 3; column++) {
      pen.fillStyle = stone(56);
      const x = (column + (row % 2) / 2) * width;
      for (const wrap of [0, -size]) pen.fillRect(x + wrap + 1.5, row * height + 1.5, width - 3, height - 3);
    }
  }
  weather(pen, 9000);
  const texture = textureOf(pen);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.setScalar(0.5);
  return texture;
}

/** The whole floor, out to a radius in metres: rings of flagstones about a compass rose. */
export function paving(radius: number, size: number): CanvasTexture {
  const pen = newPen(size, size);
  seededRandom(2);
  pen.translate(size / 2, size / 2);
  pen.scale(size / 2 / radius, size / 2 / radius);
  pen.strokeStyle = "#382f2b";
  pen.lineWidth = 0.02;
  for (let ring = 0, inner = 1.6; inner < radius; ring++, inner += 0.6) {
    const stones = Math.round(inner * 7);
    for (let i = 0; i < stones; i++) {
      const [from, to] = [(turn * (i + ring * 0.37)) / stones, (turn * (i + 1 + ring * 0.37)) / stones];
      pen.beginPath();
      pen.arc(0, 0, inner, from, to);
      pen.arc(0, 0, inner + 0.6, to, from, true);
      pen.closePath();
      pen.fillStyle = stone(ring === 2 || ring === 8 ? 30 : 48);
      pen.fill();
      pen.stroke();
    }
  }
  rose(pen, 1.6);
  pen.strokeStyle = "#c9a45c";
  pen.lineWidth = 0.035;
  for (const inlay of [1.45, 1.6, 2.8, 3.4]) {
    pen.beginPath();
    pen.arc(0, 0, inlay, 0, turn);
    pen.stroke();
  }
  pen.resetTransform();
  weather(pen, (size * size) / 80);
  return textureOf(pen);
}

function rose(pen: Pen, radius: number): void {
  pen.fillStyle = "#323a52";
  pen.beginPath();
  pen.arc(0, 0, radius, 0, turn);
  pen.fill();
  for (const [reach, offset] of [[0.6, turn / 8], [0.9, 0]] as const) {
    for (let i = 0; i < 8; i++) {
      pen.save();
      pen.rotate(offset + (turn * (i >> 1)) / 4);
      pen.fillStyle = i % 2 ? "#e0cfa8" : "#a8823e";
      pen.beginPath();
      pen.moveTo(0, 0);
      pen.lineTo(reach * radius, 0);
      pen.lineTo(0.22, i % 2 ? 0.22 : -0.22);
      pen.fill();
      pen.restore();
    }
  }
}

/** A swallow-tailed banner with crossed swords. */
export function heraldry(): CanvasTexture {
  const pen = newPen(128, 384);
  const cloth = new Path2D("M0 0H128V384L64 330L0 384Z");
  pen.fillStyle = "#8c1c28";
  pen.fill(cloth);
  pen.fillStyle = pen.strokeStyle = gold;
  pen.lineWidth = 3;
  pen.stroke(new Path2D("M10 14H118V362L64 317L10 362Z"));
  const sword = new Path2D("M0 -72L5 -60V30H17V36H3V56H6V64H-6V56H-3V36H-17V30H-5V-60Z");
  for (const lean of [-0.55, 0.55]) {
    pen.resetTransform();
    pen.translate(64, 160);
    pen.rotate(lean);
    pen.fill(sword);
  }
  return textureOf(pen);
}

function radial(stops: [number, string][]): CanvasTexture {
  const pen = newPen(64, 64);
  const gradient = pen.createRadialGradient(32, 32, 0, 32, 32, 32);
  for (const [at, colour] of stops) gradient.addColorStop(at, colour);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 64, 64);
  return textureOf(pen);
}

/** A soft white spot, for whatever shines or shades. */
export const spot = radial([[0, "#ffff"], [0.25, "#fff8"], [0.6, "#fff2"], [1, "#fff0"]]);
