import { MASK, type Masker, secretsIn } from "../base/secrets.js";
import { shellQuote } from "../base/text.js";
import type { Snapshot } from "./events.js";
import type { ShellState } from "./types.js";

/** Bash keeps these itself, or they could stall the bash that takes over. */
const OWN_VARIABLES = new Set(["PWD", "OLDPWD", "SHLVL", "_", "SHELLOPTS", "BASHOPTS", "PROMPT_COMMAND", "TMOUT"]);
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", E: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

const decode = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

/** The values in the output of `declare -px`. Arrays are left out, as bash does not export them. */
function parseExports(listing: string): Map<string, string> {
  const exports = new Map<string, string>();
  const declarations = /^declare -\w+ (\w+)=(?:"([^"\\]*(?:\\[^][^"\\]*)*)"|\$'(.*)')$/gm;
  for (const [, name = "", quoted, escaped = ""] of listing.matchAll(declarations)) {
    const value =
      quoted?.replace(/\\([$`"\\])/g, "$1") ??
      escaped.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
        code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
      );
    if (!OWN_VARIABLES.has(name)) exports.set(name, decode(value));
  }
  return exports;
}

/** The definitions in the output of `declare -f`, each with the line that gives its attributes. */
function parseFunctions(listing: string): string[] {
  return decode(listing).split(/(?<=^(?:\}.*|declare -f\w* \S+)\n)(?=\S+ \(\) \n\{ \n)/m);
}

/** Follows how a shell differs from a new one. */
export class StateTracker {
  /** Safe to store: whatever holds a secret or a mask is left out. */
  public: ShellState;
  /** With the secrets, for a bash that takes over within this process. */
  complete: ShellState;
  /** Whether the built-in commands' folder has dropped off the PATH. */
  lostBuiltins = false;
  private baseline?: { exports: Map<string, string>; functions: Set<string> };
  private last?: Snapshot;

  constructor(
    initial: ShellState,
    private readonly masker: Masker,
  ) {
    this.public = this.complete = initial;
  }

  /** Takes the snapshot of a new bash, before anything is restored. */
  begin(snapshot: Snapshot): void {
    this.baseline = { exports: parseExports(snapshot.exports), functions: new Set(parseFunctions(snapshot.functions)) };
  }

  update(snapshot: Snapshot, bin: string): void {
    const { last, baseline } = this;
    if (!baseline) return;
    if (last?.cwd === snapshot.cwd && last.exports === snapshot.exports && last.functions === snapshot.functions)
      return;
    this.last = snapshot;

    const exports = parseExports(snapshot.exports);
    this.lostBuiltins = !exports.get("PATH")?.split(":").includes(bin);
    const steps: { source: string; secret: boolean }[] = [];
    for (const name of baseline.exports.keys()) {
      if (!exports.has(name)) steps.push({ source: `unset -v ${name}`, secret: false });
    }
    for (const [name, value] of exports) {
      if (baseline.exports.get(name) === value) continue;
      const secret = this.holdsSecret(value) || secretsIn({ [name]: value }).length > 0;
      // The next shell has its built-in commands in another folder.
      const word = value.split(bin).map(shellQuote).join('"$__naisys_bin"');
      steps.push({ source: `export ${name}=${word}`, secret });
    }
    // Each in its own eval, so that one which no longer parses loses no other.
    for (const definition of parseFunctions(snapshot.functions)) {
      if (baseline.functions.has(definition)) continue;
      steps.push({ source: `\\builtin eval ${shellQuote(definition)}`, secret: this.holdsSecret(definition) });
    }

    const cwd = snapshot.cwd.startsWith("/") ? decode(snapshot.cwd).replace(/\n$/, "") : this.complete.cwd;
    const sourceOf = (chosen: typeof steps): string => chosen.map((step) => step.source).join("\n");
    this.complete = { cwd, setup: sourceOf(steps) };
    const next = {
      cwd: this.holdsSecret(cwd) ? this.public.cwd : cwd,
      setup: sourceOf(steps.filter((step) => !step.secret)),
    };
    if (next.cwd !== this.public.cwd || next.setup !== this.public.setup) this.public = next;
  }

  private holdsSecret(text: string): boolean {
    return this.masker.mask(text).includes(MASK);
  }
}
