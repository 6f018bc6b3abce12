// The display on a screen, in HTML.
import { element, make, onChange } from "./dom.ts";
import type { Match, PlayerID } from "./riposte.js";
import type { Standing, Status } from "./status.ts";
import type { Line } from "./swordarm.ts";

function text(id: string): (value: string) => void {
  return onChange((value) => element(id).replaceChildren(make("span", "", value)));
}

function meter({ health, colour }: Standing, on: HTMLElement): HTMLElement {
  on.style.setProperty("--health", String(health));
  on.style.setProperty("--livery", colour);
  return on;
}

export class Hud {
  private readonly root = element("hud");
  private readonly clock = text("clock");
  private readonly title = text("title");
  private readonly detail = text("detail");
  private readonly warning = text("warning");
  private readonly line = onChange((line: Line | "none") => (element("reticle").className = line));
  private readonly news = onChange((lines: string[]) => {
    element("news").replaceChildren(...lines.map((line) => make("li", "", line)));
  });
  private readonly standings = onChange((standings: Standing[]) => {
    const me = standings.find((s) => s.mine);
    element("own").hidden = !me;
    if (me) meter(me, element("own")).classList.toggle("speaking", me.speaking);
    element("standings").replaceChildren(...standings.map((s) => this.row(s)));
  });

  constructor(private readonly mute: (id: PlayerID, muted: boolean) => void) {}

  hide(): void {
    this.root.hidden = true;
  }

  /** Says why there is no view. */
  wait(state: Match["state"]): void {
    const clock = { connecting: "Connecting…", resuming: "Reconnecting…", idle: "", playing: "", ended: "" }[state];
    if (clock) this.show({ title: "", detail: "", clock, warning: "", standings: [] }, [], "none");
    else this.hide();
  }

  show(status: Status, news: string[], line: Line | "none"): void {
    this.root.hidden = false;
    this.clock(status.clock);
    this.title(status.title);
    this.detail(status.detail);
    this.warning(status.warning);
    this.standings(status.standings);
    this.news(news);
    this.line(line);
  }

  private row(who: Standing): HTMLElement {
    const row = meter(who, make("li", "", make("b", "", who.name), make("i", "", who.wins), make("div", "meter")));
    row.classList.toggle("speaking", who.speaking);
    row.classList.toggle("muted", who.muted);
    if (!who.mine && !who.bot) {
      const button = make("button", "", who.muted ? "Unmute" : "Mute");
      button.addEventListener("click", () => this.mute(who.id, !who.muted));
      row.append(button);
    }
    return row;
  }
}
