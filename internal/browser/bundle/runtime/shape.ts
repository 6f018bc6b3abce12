/** How a Go type crosses, as the program describes it. Go's package shape has the layout. */
export type Shape =
	| { kind: "number" | "bigint" | "boolean" | "string" | "bytes" }
	| { kind: "list" | "optional" | "Value" | "PerPlayer" | "Table" | "Events" | "Level"; of: Shape }
	| { kind: "struct"; fields: [name: string, shape: Shape][] };
