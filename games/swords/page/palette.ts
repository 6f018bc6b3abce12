// The colours and type that the scene, its panels and style.css share.

export const gold = "#f0c674";
export const ivory = "#fff6e6";
export const blood = "#ff4a3d";
export const mint = "#7dffb0";
export const ink = "rgba(18, 14, 28, 0.78)";
export const serif = '"Palatino Linotype", Palatino, "Book Antiqua", "Liberation Serif", Georgia, serif';

const liveries = ["#35b6ff", "#ff4d4d", "#5ee07a", "#ffc23d", "#c07bff", "#ff8a3d", "#3de8d4", "#ff7bc1"];

/** The colour of a seat, which is the same on every screen. */
export function livery(seat: number): string {
  return liveries[seat % liveries.length] ?? ivory;
}
