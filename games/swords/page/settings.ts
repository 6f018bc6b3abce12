// The player's choices, which the browser keeps. A link can override one, as in ?quality=low.

const defaults = { quality: "auto", volume: "0.8", lead: "0", comfort: "on" };

export type Setting = keyof typeof defaults;

export const settings = { ...defaults };

for (const key of Object.keys(defaults) as Setting[]) {
  settings[key] = new URLSearchParams(location.search).get(key) ?? stored(key) ?? defaults[key];
}

function stored(key: Setting): string | null {
  try {
    return localStorage.getItem(`swords.${key}`);
  } catch {
    return null; // storage is blocked
  }
}

export function choose(key: Setting, value: string): void {
  settings[key] = value;
  try {
    localStorage.setItem(`swords.${key}`, value);
  } catch {
    // The choice then lasts for this visit.
  }
}

/** Whether to draw at high quality: with shadows, reflections, firelight and antialiasing. */
export const fine = settings.quality === "auto" ? hasGPU() : settings.quality !== "low";

function hasGPU(): boolean {
  const trial = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  trial?.getExtension("WEBGL_lose_context")?.loseContext();
  return trial !== null;
}

/** Returns a numeric setting, within its range whatever a link said. */
export function amount(key: "volume" | "lead", most: number): number {
  return Math.min(Math.max(Number(settings[key]) || 0, 0), most);
}
