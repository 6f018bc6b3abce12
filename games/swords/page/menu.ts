import type { Desk } from "./desk.ts";
import { element, onChange } from "./dom.ts";
import { Headset } from "./headset.ts";
import type { Match } from "./riposte.js";
import { choose, type Setting, settings } from "./settings.ts";

type Role = "visitor" | "player" | "spectator";

/** The start screen, which is also what Escape brings back. */
export class Menu {
  private role: Role = "visitor";
  private open = true;
  private readonly name = element<HTMLInputElement>("name");
  private readonly show = onChange(([open, role]: [boolean, Role]) => {
    element("menu").hidden = !open;
    element("play").textContent = role === "player" ? "Take up your sword" : "Fight";
    element("leave").hidden = role === "visitor";
    this.name.disabled = role === "player";
    document.body.classList.toggle("paused", open);
  });

  constructor(private readonly match: Match, private readonly desk: Desk, private readonly headset: Headset) {
    const { name, returning, linked, spectator } = match.visitor;
    this.name.value = name;
    if (returning || linked) this.become(spectator ? "spectator" : "player");
    element("entry").addEventListener("submit", (e) => {
      e.preventDefault();
      this.become("player");
      desk.capture();
    });
    element("watch").addEventListener("click", () => this.become("spectator"));
    element("leave").addEventListener("click", () => this.become("visitor"));
    element("vr").addEventListener("click", () => void this.enterVR());
    element("screen").addEventListener("click", () => {
      if (this.role === "player" && !headset.active) desk.capture();
      if (this.role === "spectator") this.open = !this.open;
    });
    addEventListener("keydown", (e) => e.code === "Escape" && (this.open = true));
    for (const key of Object.keys(settings) as Setting[]) bind(key);
    void this.offerVR();
    navigator.xr?.addEventListener("devicechange", () => void this.offerVR());
  }

  update(): void {
    if (this.role === "player") this.open = !this.desk.active && !this.headset.active;
    if (this.match.own.replay) this.open = false;
    const ended = this.match.state === "ended";
    // The reason is in HTML, which takes a free pointer and a bare face to read.
    if (ended && this.desk.active) document.exitPointerLock();
    if (ended) this.headset.leave();
    this.show([this.open && !ended, this.role]);
  }

  private become(role: Role): void {
    this.open = role !== "spectator";
    if (role === this.role) return;
    this.role = role;
    if (role === "visitor") this.match.leave();
    else this.match.join(this.name.value.trim(), role === "spectator");
  }

  private async offerVR(): Promise<void> {
    const available = await Headset.available();
    element<HTMLButtonElement>("vr").disabled = !available;
    const reason = isSecureContext ? "No headset was found." : "A headset needs HTTPS: host with --lan.";
    element("vr-note").textContent = available ? "" : reason;
  }

  private async enterVR(): Promise<void> {
    this.become("player");
    this.match.calls.openMicrophone(); // a headset may not show the question later
    try {
      await this.headset.enter();
    } catch (error) {
      element("vr-note").textContent = `The headset did not start: ${error instanceof Error ? error.message : error}`;
    }
  }
}

function bind(key: Setting): void {
  const input = element<HTMLInputElement | HTMLSelectElement>(key);
  input.value = settings[key];
  input.addEventListener("change", () => {
    choose(key, input.value);
    if (key !== "quality") return;
    // Antialiasing is fixed when a canvas is first drawn on. The seat is kept through a reload.
    const link = new URL(location.href);
    link.searchParams.set(key, input.value);
    location.replace(link);
  });
}
