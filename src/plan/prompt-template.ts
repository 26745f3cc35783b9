import { fill } from "../base/text.js";

/** Text with `{name}` slots. A value is never read as a template, and a slot with no value stays as written. */
export class PromptTemplate {
  constructor(
    readonly template: string,
    readonly values: Readonly<Record<string, string | number>> = {},
  ) {}

  /** `more` fills the slots that have no value of their own. */
  format(more: Record<string, string | number> = {}): string {
    return fill(this.template, { ...more, ...this.values });
  }
}
