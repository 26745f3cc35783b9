// What the server sends to the page. Times are milliseconds since 1970.

export interface AgentView {
  username: string;
  title: string;
  task: string;
  lead?: string;
  depth: number;
  state: string;
  running: boolean;
  /** For a deployed agent: whether workers are to run it, and why none does. */
  wanted?: boolean;
  note?: string;
  /** Where it runs, or last ran. */
  host?: string;
  lastCommand: string;
  tokens: number;
  tokenMax: number;
  spentDollars: number;
  spendLimitDollars: number;
  spendLimitHours?: number;
  /** The length of its journal. */
  head: number;
}

/** Enough to draw the list of agents, and to tell which other parts must be fetched again. */
export interface Snapshot {
  /** Differs whenever anything else here does. */
  version: string;
  agents: AgentView[];
  totalDollars: number;
  lastMail: number;
}

/** A stretch of a journal, from `first` to `last`. `entries` holds the HTML of what is shown of it. */
export interface TranscriptPart {
  first: number;
  last: number;
  entries: { seq: number; html: string }[];
}

export interface MailView {
  id: number;
  thread: number;
  from: string;
  to: string[];
  subject: string;
  bodyHtml: string;
  time: number;
}

/** Newest first. */
export interface MailPart {
  mails: MailView[];
  hasOlder: boolean;
}

export const SPANS = { "1h": 1, "24h": 24, "7d": 7 * 24, "30d": 30 * 24 } as const;

export type Span = keyof typeof SPANS;

/** For each series, the running sum at each of `times`. */
export interface SpendPlot {
  span: Span;
  times: number[];
  series: { name: string; dollars: number[] }[];
}
