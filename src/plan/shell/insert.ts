// Puts results into a bash command as data. Each goes into a variable, so bash never parses it, and the command is
// read only to learn how that variable must be quoted where it stands.
import { NaisysError } from "../../base/errors.js";
import { shellQuote } from "../../base/text.js";
import { replaceReferences, type Results } from "../references.js";
import { type Demand, demandsOf, SLOT } from "./demands.js";

/** A slot, with a `\` or `$` before it that would otherwise join the expansion. */
const SLOT_HERE = /([\\$]?)\0(\d+)\0/y;
const HEREDOC = /<<(-?)[ \t]*((?:'[^'\n\0]*'|"[^"\n\0]*"|\\[^\n\0]|[^\s;&|<>()'"\\\0])+)/y;
const SINGLE_QUOTED = /'[^']*'?|\$'(?:[^'\\]|\\[^])*'?/y;
const SUBSCRIPT_OR_OFFSET = /^\$\{[#!]?\w+(\[|:[^-=?+])/;
const REFUSALS: Record<Demand, { allowed: RegExp; why: string }> = {
  number: { allowed: /^\s*-?\d+\s*$/, why: "stands in arithmetic, but is not a whole number." },
  plain: {
    allowed: /^[\w@%+=:,./-]*$/,
    why: `would be read as code by another program. Pass it as an argument, as in sh -c 'echo "$1"' _ {{id}}.`,
  },
};

const variable = (slot: string | number): string => `naisys_result_${slot}`;
const expand = (slot: string): string => `\${${variable(slot)}}`;

export function insertResults(command: string, results: Results): string {
  if (command.includes("\0")) throw new NaisysError("A command cannot hold a NUL character.");
  const ids: string[] = [];
  const marked = replaceReferences(command, (id) => {
    if (!results.has(id)) return undefined;
    if (!ids.includes(id)) ids.push(id);
    return `\0${ids.indexOf(id)}\0`;
  });
  if (ids.length === 0) return marked;
  const demand = (kind: Demand, text: string): void => {
    for (const [, slot] of text.matchAll(SLOT)) {
      const id = ids[Number(slot)] as string;
      const { allowed, why } = REFUSALS[kind];
      if (!allowed.test(results.get(id) as string)) throw new NaisysError(`Not run: {{${id}}} ${why}`);
    }
  };
  const assignments = ids.map((id, slot) => `${variable(slot)}=${shellQuote(results.get(id) as string)}\n`);
  return assignments.join("") + new Rewriter(marked, demand).code();
}

interface Heredoc {
  delimiter: string;
  quoted: boolean;
  indented: boolean;
  /** The words of its command. */
  words: string[];
  /** Where its operator stands in the output, to be rewritten if its quoting must change. */
  place: number;
}

class Rewriter {
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly demand: (kind: Demand, text: string) => void,
  ) {}

  /** Commands, up to and with `closer`. */
  code(closer?: string): string {
    const { source } = this;
    const out: string[] = [];
    const heredocs: Heredoc[] = [];
    let words: string[] = [];
    let word = "";
    let openCases = 0;
    const endWord = (): void => {
      if (word === "case" && words.every((before) => /^(do|then|else|\{)$/.test(before))) openCases++;
      if (word === "esac" && openCases > 0) openCases--;
      if (word) words.push(word);
      word = "";
    };
    const endCommand = (): void => {
      endWord();
      for (const [kind, text] of demandsOf(words)) this.demand(kind, text);
      words = [];
    };
    while (this.at < source.length) {
      const start = this.at;
      const char = source.charAt(start);
      const heredoc = char === "<" && source[start - 1] !== "<" ? this.take(HEREDOC) : undefined;
      if (heredoc) {
        const [whole, dash, written = ""] = heredoc;
        const delimiter = written.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");
        endWord();
        heredocs.push({ delimiter, quoted: delimiter !== written, indented: dash === "-", words, place: out.length });
        out.push(whole);
      } else if (char === "#" && !word) {
        out.push(this.take(/[^\n]*/y)?.[0].replace(SLOT, "") ?? "");
      } else if (source.startsWith("((", start)) {
        out.push(this.arithmetic("(", ")"));
      } else if (char === "(") {
        endWord();
        out.push(this.next() + this.code(")"));
      } else if (/[ \t\n;&|)]/.test(char) || char === closer) {
        out.push(this.next());
        if (char === " " || char === "\t" || (char === "&" && /[<>]$/.test(word))) endWord();
        else endCommand();
        if (char === closer && !(char === ")" && openCases > 0)) return out.join("");
        if (char === "\n") for (const waiting of heredocs.splice(0)) out.push(this.heredoc(waiting, out));
      } else if (source.startsWith("\\\n", start)) {
        out.push(this.next(2));
      } else {
        out.push(this.unquoted());
        word += source.slice(start, this.at);
      }
    }
    endCommand();
    return out.join("");
  }

  /** One piece of a word, outside quotes. */
  private unquoted(): string {
    const slot = this.slot('"');
    if (slot) return slot;
    if (this.source[this.at] === '"') return this.next() + this.expanding('"');
    const quoted = this.take(SINGLE_QUOTED)?.[0];
    if (quoted === undefined) return this.expansion();
    const hasEscapes = quoted.startsWith("$");
    return quoted.replace(hasEscapes ? /\\[^\0]|\\?\0(\d+)\0/g : SLOT, (escape, slot?: string) =>
      slot ? `'"${expand(slot)}"${hasEscapes ? "$" : ""}'` : escape,
    );
  }

  /** Text in double quotes, or with no `closer` the body of a heredoc. */
  private expanding(closer?: string): string {
    let out = "";
    while (this.at < this.source.length) {
      if (this.source[this.at] === closer) return out + this.next();
      out += this.slot() ?? this.expansion();
    }
    return out;
  }

  /** An expansion, an escape or one character. */
  private expansion(): string {
    const { source, at } = this;
    if (source.startsWith("$((", at)) return this.next() + this.arithmetic("(", ")");
    if (source.startsWith("$[", at)) return this.next() + this.arithmetic("[", "]");
    if (source.startsWith("$(", at)) return this.next(2) + this.code(")");
    if (source[at] === "`") return this.next() + this.code("`");
    if (!source.startsWith("${", at)) return this.next(source[at] === "\\" ? 2 : 1);
    let out = this.next(2);
    while (this.at < source.length && source[this.at] !== "}") out += this.unquoted();
    const written = source.slice(at, this.at);
    if (SUBSCRIPT_OR_OFFSET.test(written)) this.demand("number", written.replace(/\].*/s, ""));
    return out + this.next();
  }

  /** Bash runs a command substitution that it finds in an operand, so only a number is safe here. */
  private arithmetic(open: string, close: string): string {
    let out = "";
    let depth = 0;
    do {
      const start = this.at;
      const char = this.source[start];
      depth += char === open ? 1 : char === close ? -1 : 0;
      const slot = this.slot();
      if (slot) this.demand("number", this.source.slice(start, this.at));
      out += slot ?? this.expansion();
    } while (depth > 0 && this.at < this.source.length);
    return out;
  }

  /** The body and its last line. A quoted heredoc expands nothing, so one with a slot becomes an escaped plain one. */
  private heredoc({ delimiter, quoted, indented, words, place }: Heredoc, out: string[]): string {
    let body = "";
    let ending = "";
    while (this.at < this.source.length && !ending) {
      const line = this.take(/[^\n]*\n?/y)?.[0] ?? "";
      if (line.replace(indented ? /^\t+|\n$/g : /\n$/, "") === delimiter) ending = line;
      else body += line;
    }
    if (!body.includes("\0")) return body + ending;
    for (const [kind, text] of demandsOf([...words, "<<<", body])) this.demand(kind, text);
    if (!quoted) return new Rewriter(body, this.demand).expanding() + ending;
    let plain = "END";
    while (body.includes(plain)) plain += "_";
    out[place] = `<<${indented ? "-" : ""}${plain}`;
    const escaped = body.replace(/[\\$`]/g, "\\$&").replace(SLOT, (_whole, slot: string) => expand(slot));
    return `${escaped.replace(/(?<!\n)$/, "\n")}${plain}\n`;
  }

  private slot(quote = ""): string | undefined {
    const [, sign, slot] = this.take(SLOT_HERE) ?? [];
    return slot && `${sign ? `\\${sign}` : ""}${quote}${expand(slot)}${quote}`;
  }

  private take(pattern: RegExp): RegExpExecArray | undefined {
    const sticky = new RegExp(pattern);
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.source) ?? undefined;
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  private next(count = 1): string {
    this.at += count;
    return this.source.slice(this.at - count, this.at);
  }
}
