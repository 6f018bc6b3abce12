function show(value: unknown): string {
	return JSON.stringify(value, (_, v: unknown) => {
		if (v instanceof Map || v instanceof Uint8Array) return { [v.constructor.name]: [...v] };
		return typeof v === "bigint" ? `${v}n` : v;
	});
}

/** The type checker holds `want` to the generated types, and this holds what really crossed to `want`. */
export function same<T>(got: T, want: NoInfer<T>): void {
	if (show(got) !== show(want)) throw new Error(`got ${show(got)}, want ${show(want)}`);
}

export async function fails(attempt: () => unknown, text: string): Promise<void> {
	const outcome = await Promise.resolve().then(attempt).then(() => "no error", String);
	if (!outcome.includes(text)) throw new Error(`got "${outcome}", want "${text}"`);
}
