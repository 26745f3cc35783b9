import type { Engine } from "./engine.js";

export const migration001 = ({ generatedId, clustered }: Engine["schemaWords"]): string => `
-- One row for each agent that ever existed. "epoch" rises whenever its lease changes hands; "head" is its last "seq".
create table agents (
  key text primary key,
  username text not null,
  epoch bigint not null default 0,
  holder bigint,
  host text,
  pid bigint,
  head bigint not null default 0,
  state text not null default 'not started',
  tokens bigint not null default 0,
  last_command text not null default '',
  updated_at bigint not null
);

-- The agents that are listed. Apart from "agents", so that a commit does not rewrite a long task.
create table profiles (agent text primary key, profile text not null);

create table events (
  agent text not null,
  seq bigint not null,
  time bigint not null,
  type text not null,
  event text not null,
  primary key (agent, seq)
);
create index events_by_type on events (agent, type, seq);

-- Open calls only. "lease" is the agent under whose lease the call is made, if any.
create table reservations (
  account text not null,
  id bigint not null,
  holder bigint not null,
  lease text,
  account_name text not null,
  agent_name text not null,
  model text not null,
  purpose text not null,
  amount bigint not null,
  primary key (account, id)
) ${clustered};

-- Calls that cost something. "total" is the account's running sum, and "time" never falls within an account,
-- so the spend of any window is the difference of two rows.
create table charges (
  account text not null,
  time bigint not null,
  total bigint not null,
  agent text not null,
  amount bigint not null,
  primary key (account, time, total)
) ${clustered};
create index charges_by_total on charges (account, total);

create table spend_totals (
  account text not null,
  agent text not null,
  model text not null,
  purpose text not null,
  account_name text not null,
  agent_name text not null,
  calls bigint not null,
  amount bigint not null,
  unknown_calls bigint not null,
  unknown_amount bigint not null,
  input_tokens bigint not null,
  cached_input_tokens bigint not null,
  cache_write_tokens bigint not null,
  output_tokens bigint not null,
  primary key (account, agent, model, purpose)
) ${clustered};

-- "thread" is null in the first mail of one. "folded" is the subject and body in one letter case, for searching.
create table mails (
  id ${generatedId},
  thread bigint,
  time bigint not null,
  sender text not null,
  recipients text not null,
  folded text not null,
  subject text not null,
  body text not null
);
create index mails_by_thread on mails (thread) where thread is not null;

-- One row for each party to a mail, its sender included.
create table mailboxes (
  owner text not null,
  mail bigint not null,
  received integer not null,
  unread integer not null,
  primary key (owner, mail)
) ${clustered};
create index mailboxes_unread on mailboxes (owner, unread, mail) where unread = 1;

-- Orders not yet obeyed.
create table orders (id ${generatedId}, agent text not null, kind text not null, content text not null);
create index orders_by_agent on orders (agent, id);

-- "hosts" and "course" are JSON. Workers add the tables of pg-boss, which places these on them.
create table deployments (
  key text primary key,
  name text not null,
  definition text not null,
  hosts text not null,
  wanted text not null,
  version bigint not null,
  course text not null
);

-- The last transaction of each writer, by which one that lost its connection learns whether it committed.
create table receipts (writer text primary key, serial bigint not null, time timestamp not null);
`;
