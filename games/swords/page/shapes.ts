import { type BufferGeometry, LatheGeometry, Vector2 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

/** Turns a profile about the y axis. It lists a radius and a height for each point, from the bottom up. */
export function lathe(profile: [number, number][], sides = 20, from = 0, span = 2 * Math.PI): BufferGeometry {
  return new LatheGeometry(profile.map(([radius, y]) => new Vector2(radius, y)), sides, from, span);
}

/** Joins parts, so that they cost one draw call. */
export function weld(...parts: BufferGeometry[]): BufferGeometry {
  return mergeGeometries(parts.map((part) => (part.index ? part.toNonIndexed() : part)));
}

/** Returns copies of a part, turned evenly about the y axis. */
export function around(count: number, part: BufferGeometry, offset = 0): BufferGeometry {
  return weld(...Array.from({ length: count }, (_, i) => part.clone().rotateY((2 * Math.PI * (i + offset)) / count)));
}
