import { byID, make } from "./elements.ts";
import type { Player } from "./state.ts";

/** Whom the controls act on. */
interface Target {
	match: string;
	player: Player;
}

const presets = ["wifi", "mobile", "bad", "awful", "3g", "train"];
const conditions = byID<HTMLInputElement>("conditions");
const answer = byID("answer");
let target: Target | undefined;

export function aim(match: string, player: Player): void {
	if (match !== target?.match || player.id !== target.player.id) {
		conditions.value = player.imposed;
		answer.textContent = "";
	}
	target = { match, player };
	const gone = player.role === "left", networked = !gone && player.role !== "bot";
	for (const control of byID("orders").querySelectorAll<HTMLButtonElement>("button, input")) {
		control.disabled = control.id === "kick" ? gone : control.id === "lift" ? !player.imposed : !networked;
	}
}

/** Wires the controls up. After each order it calls done. */
export function takeOrders(done: () => void): void {
	async function send(verb: string, to: Target | undefined, text: string): Promise<void> {
		try {
			const response = await fetch(new URL(`inspector/${verb}`, location.origin + location.pathname), {
				method: "POST",
				headers: { "Content-Type": "application/json" },
				body: JSON.stringify({ match: to?.match, player: to?.player.id, name: to?.player.name, text }),
			});
			answer.className = response.ok ? "green" : "red";
			answer.textContent = await response.text();
		} catch {
			answer.className = "red";
			answer.textContent = "The server did not answer.";
		}
		done();
	}
	const impose = (text: string) => void send("impose", target, (conditions.value = text));

	byID("impose").addEventListener("submit", (event) => {
		event.preventDefault();
		impose(conditions.value);
	});
	byID("lift").addEventListener("click", () => impose(""));
	for (const preset of presets) {
		byID("presets").appendChild(make("button", "", preset)).addEventListener("click", () => impose(preset));
	}

	const dialog = byID<HTMLDialogElement>("confirm"), reason = byID<HTMLInputElement>("reason");
	let pending = { verb: "", to: target }; // the choice may move on while the question is open
	byID("cancel").addEventListener("click", () => dialog.close());
	byID("verdict").addEventListener("submit", () => void send(pending.verb, pending.to, reason.value));
	for (const [verb, word] of [["kick", "Kick"], ["ban", "Ban"]] as const) {
		byID(verb).addEventListener("click", () => {
			pending = { verb, to: target };
			byID("question").replaceChildren(`${word} `, make("bdi", "", target?.player.name ?? ""), "?");
			byID("proceed").textContent = word;
			reason.value = "";
			dialog.showModal();
		});
	}
}
