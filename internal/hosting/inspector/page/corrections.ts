import { bar, byID, make } from "./elements.ts";
import { brief, percent } from "./numbers.ts";
import type { Correction, Field, Match, Player } from "./state.ts";

const elsewhere = "another row that Predict reads";

/** A field's name starts with its row's type, and its table's says more. */
const nameOf = ({ table, field }: Field) => `${table}.${field.slice(field.indexOf(".") + 1)}`;

export function drawCorrections(m: Match, chosen: Player | undefined, live: boolean): void {
	const { total, late, fields, recent } = m.corrections;
	const when = live ? "since this page began to look" : "in the run";
	byID("corrections-note").textContent =
		total ? `${total.toLocaleString("en")} ${when}, ${percent(late, total)} after a missed input` : "";

	byID("causes").replaceChildren(...fields.map((cause) => {
		const label = cause.field ? make("code", "", nameOf(cause)) : cause.table ? `a row of ${cause.table}` : elsewhere;
		const size = `off by ${brief(cause.sum / cause.count)}, at worst ${brief(cause.worst)}`;
		return bar("", label, "amber", cause.count / total, cause.field && cause.worst ? size : "", percent(cause.count, total));
	}));
	if (!total) byID("causes").append(make("p", "empty", `No prediction has been corrected ${when}.`));

	const only = byID<HTMLInputElement>("only").checked;
	byID("recent").replaceChildren(...recent.filter((c) => !only || c.player === chosen?.id).toReversed().map(row));
}

function row(c: Correction): Node {
	const why = make("td", "", c.late ? make("span", "tag red", "missed input") : "");
	for (const wrong of c.mismatches) {
		const change = wrong.by ? `${wrong.by > 0 ? "+" : ""}${brief(wrong.by)}` : "";
		why.append(wrong.field
			? make("code", "", nameOf(wrong), " ", make("span", "amber", change))
			: make("code", "", wrong.table, " ", make("span", "amber", wrong.by > 0 ? "+row" : "-row")));
	}
	if (c.mismatches.length === 0) why.append(elsewhere);
	return make("tr", "", make("td", "dim", `tick ${c.tick}`), make("td", "", make("bdi", "", c.name)), why);
}
