import { likelyMeant, sameName } from "../base/spelling.js";
import { isObject } from "../base/text.js";
import { dotted, type Path, type Report, valueAt } from "./places.js";

const VARIABLE = /\$\{(agent|env)\.([\p{L}\p{N}_.-]+)\}/gu;
const MOST_CHARACTERS = 8_000_000;
/** What a value counts for besides its text, so that millions of empty ones are refused too. */
const CHARACTERS_PER_VALUE = 10;
const LONGEST_CHAIN = 100;

/** Whether a value still waits for an environment variable. */
export const isUnresolved = (value: unknown): boolean => typeof value === "string" && value.includes("${env.");

interface Scope {
  /** The file's keys, as written. */
  values: Record<string, unknown>;
  /** Values that are final: they win over the file, and are not expanded. */
  literals: Record<string, string | undefined>;
  /** The setting that a key comes to, given its text in the file, if any. */
  settle(key: string, text: string | undefined, other: (key: string) => string): string | undefined;
  keys: readonly string[];
  env: Readonly<Record<string, string>>;
  leavesUnresolved?: boolean;
}

/** Expands `${agent.KEY}` and `${env.NAME}`. What a variable brings in is never read as a template again. */
export class Expander {
  /** The top-level keys that some text refers to. */
  readonly usedKeys = new Set<string>();
  private readonly expanded = new Map<string, string>();
  /** By dotted path, in lower case. */
  private readonly envNames = new Map<string, Set<string>>();
  private readonly chain: string[] = [];
  private characters = 0;
  private readonly suggestible: string[];

  constructor(
    private readonly scope: Scope,
    private readonly report: Report,
  ) {
    this.suggestible = Object.keys(scope.values).slice(0, 100);
  }

  /** All of the file's values, expanded. */
  expandAll(): Record<string, unknown> {
    const walk = (value: unknown, path: Path): unknown => {
      const length = typeof value === "string" ? value.length : 0;
      if (!this.hasRoom(CHARACTERS_PER_VALUE + path.length + length, path)) return undefined;
      if (typeof value === "string") return this.expand(value, path);
      if (Array.isArray(value)) return value.map((item, i) => walk(item, [...path, i]));
      if (!isObject(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
    };
    const literals = Object.entries(this.scope.literals).filter(([, text]) => text !== undefined);
    const written = Object.entries(this.scope.values).filter(([key]) => !literals.some(([name]) => name === key));
    return Object.fromEntries([...written.map(([key, value]) => [key, walk(value, [key])]), ...literals]);
  }

  get isTooLarge(): boolean {
    return this.characters > MOST_CHARACTERS;
  }

  /** The environment variables that went into the texts at or under `path`, directly or through other keys. */
  envNamesAt(path: Path): string[] {
    return [...(this.envNames.get(dotted(path).toLowerCase()) ?? [])];
  }

  private noteEnvNames(names: Set<string>, path: Path): void {
    for (let length = 1; names.size && length <= path.length; length++) {
      const place = dotted(path.slice(0, length)).toLowerCase();
      const noted = this.envNames.get(place) ?? new Set();
      for (const name of names) noted.add(name);
      this.envNames.set(place, noted);
    }
  }

  private hasRoom(characters: number, path: Path): boolean {
    if (this.isTooLarge) return false;
    this.characters += characters;
    const key = path.slice(0, 1);
    if (this.isTooLarge) this.report(key, `${dotted(key)} takes the file past 8 MB. Use fewer variables and aliases.`);
    return !this.isTooLarge;
  }

  private expand(template: string, path: Path): string {
    const name = dotted(path);
    const envNames = new Set<string>();
    if (template.includes("\0")) this.report(path, `${name} holds a NUL character, which no shell takes. Remove it.`);
    this.chain.push(name);
    const text = template.replace(VARIABLE, (written, kind: string, variable: string) => {
      if (this.isTooLarge) return "";
      if (kind === "env" && this.scope.leavesUnresolved) return written;
      const fail = (fault: string): string => {
        this.report(path, `${name} uses ${written}, ${fault}`);
        return written;
      };
      const value = kind === "env" ? this.envValue(variable, fail) : this.agentValue(variable, fail);
      const used = kind === "env" ? [variable] : this.envNamesAt([this.properName(variable)]);
      for (const envName of used) if (Object.hasOwn(this.scope.env, envName)) envNames.add(envName);
      return this.hasRoom(value.length, path) ? value : "";
    });
    this.chain.pop();
    this.expanded.set(name, text);
    this.noteEnvNames(envNames, path);
    return text;
  }

  private envValue(name: string, fail: (fault: string) => string): string {
    if (Object.hasOwn(this.scope.env, name)) return this.scope.env[name] ?? "";
    const meant = sameName(name, Object.keys(this.scope.env));
    return fail(`which is not set. ${meant ? `Did you mean ${meant}?` : `Set ${name} in .env or export it.`}`);
  }

  private properName(name: string): string {
    return name.replace(/^[^.]+/, (key) => sameName(key, this.scope.keys) ?? key);
  }

  private agentValue(written: string, fail: (fault: string) => string): string {
    const name = this.properName(written);
    const literal = valueAt(this.scope.literals, [name]);
    if (typeof literal === "string") return literal;
    if (this.chain.includes(name)) {
      const circle = [...this.chain.slice(this.chain.indexOf(name)), name].join(" → ");
      return fail(`which goes round in a circle: ${circle}. Write one of them out.`);
    }
    if (this.chain.length > LONGEST_CHAIN) return fail(`which is over ${LONGEST_CHAIN} variables deep. Write it out.`);

    const path = Object.hasOwn(this.scope.values, name) ? [name] : name.split(".");
    this.usedKeys.add(path[0] ?? name);
    const value = valueAt(this.scope.values, path) as string | number | boolean | object | null | undefined;
    if (value && typeof value === "object")
      return fail("which is a list or a mapping. Name one value in it, with a dot.");
    const given = typeof value === "string" ? (this.expanded.get(name) ?? this.expand(value, path)) : value?.toString();
    const settled = this.scope.settle(name, given, (key) => this.agentValue(key, fail));
    if (settled !== undefined) return settled;
    const meant = likelyMeant(
      name,
      this.suggestible.filter((key) => key !== name),
    );
    return fail(`which is not defined. ${meant ? `Did you mean ${meant}?` : `Give ${name} a value in this file.`}`);
  }
}
