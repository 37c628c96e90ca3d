import type { RuleDefinition } from "../../api/types";

export type RuleKind = NonNullable<RuleDefinition["kind"]>;

/** The fields that each kind has, besides those of every rule. The server refuses any other. */
const FIELDS: Record<RuleKind, (keyof RuleDefinition)[]> = {
  latency: [
    "layer",
    "statistic",
    "direction",
    "each",
    "thresholdUs",
    "windowSeconds",
    "minIos",
    "forSeconds",
    "clearSeconds",
  ],
  stall: ["thresholdUs", "forSeconds", "clearSeconds"],
  errors: ["layer", "maintenanceSeconds", "forSeconds", "clearSeconds"],
  silent_agent: ["maintenanceSeconds", "forSeconds", "clearSeconds"],
  finding: ["findings", "maintenanceSeconds", "forSeconds", "clearSeconds"],
  run: ["outcomes"],
};

export const hasField = (rule: RuleDefinition, field: keyof RuleDefinition) => FIELDS[rule.kind!].includes(field);

/** The whole cluster is one subject, so there are no names to pick from. */
export const isTotal = (rule: RuleDefinition) => rule.kind === "latency" && rule.each === "cluster";

/** A draft keeps what was typed under another kind; a request must not. */
export function toRequest(draft: RuleDefinition): RuleDefinition {
  const { name, kind, severity, enabled, webhookIds } = draft;
  const own = Object.fromEntries(FIELDS[kind!].map((field) => [field, draft[field]]));
  return { ...own, name, kind, severity, enabled, webhookIds, match: isTotal(draft) ? [] : draft.match };
}

const SEPARATORS = /[,;\t\n]/g;

/** A name that holds a separator would be read back as two. */
export const toPattern = (name: string) => name.replace(SEPARATORS, "?");

export const splitNames = (text: string) =>
  text
    .split(SEPARATORS)
    .map((name) => name.trim())
    .filter(Boolean);
