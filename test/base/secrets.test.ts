import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { looksSecret, MASK, Masker, secretsIn } from "../../src/base/secrets.js";
import { oneLine } from "../../src/base/text.js";

test("names and values that look secret", () => {
  for (const name of [
    "OPENAI_API_KEY",
    "GITHUB_TOKEN",
    "PGPASSWORD",
    "AWS_SECRET_ACCESS_KEY",
    "DB_PASS",
    "npm_token",
    "API_KEY2",
    "MYSQL_PWD",
    "SERVICE_JWT",
    "DB_URL",
    "AZURE_STORAGE_CONNECTION_STRING",
  ]) {
    expect(looksSecret(name), name).toBe(true);
  }
  for (const name of ["PATH", "KEYBOARD", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "PWD"]) {
    expect(looksSecret(name), name).toBe(false);
  }
  for (const url of ["redis://:hunter2@localhost", "postgres://localhost/app"]) {
    expect(looksSecret("STORE", url), url).toBe(true);
  }
  expect(looksSecret("REMOTE", "ssh://git@localhost/a?b=c")).toBe(false);
});

test("placeholders and paths are not masked; a URL's password and each line of a key are", () => {
  const variables = {
    A_KEY: "ollama",
    SSH_AUTH_SOCK: "/run/user/1000/ssh-agent",
    CACHE: "redis://u:long-enough-password@h",
    PRIVATE_KEY: "first-line-of-the-key\nsecond-line-of-the-key",
  };
  expect(secretsIn(variables)).toEqual([
    variables.CACHE,
    "long-enough-password",
    "first-line-of-the-key",
    "second-line-of-the-key",
  ]);
});

test.each([
  ["A_KEY", " token-0123456789abcdefgh "],
  ["AUTHORIZATION", "Bearer token-0123456789abcdefgh"],
  ["REMOTE", "https://token-0123456789abcdefgh@localhost/a.git"],
  ["STORE", "jdbc:postgresql://localhost/a?user=b&password=token-0123456789abcdefgh&c=d"],
])("the secret inside %s=%s is masked on its own", (name, value) => {
  expect(secretsIn({ [name]: value })).toContain("token-0123456789abcdefgh");
});

test("a secret is masked as bash, JSON and URLs spell it", () => {
  const P = `it's "a" \\ $ecret/+word`;
  const script =
    'declare -p P; node -p "JSON.stringify(process.env.P) + encodeURIComponent(process.env.P)"; set -x; : "$P"';
  const printed = execFileSync("bash", ["--norc", "-c", `exec 2>&1; ${script}`], {
    env: { PATH: process.env.PATH, P },
  });
  expect(new Masker([P]).mask(printed.toString())).toBe(`declare -x P="${MASK}"\n"${MASK}"${MASK}\n+ : '${MASK}'\n`);
});

test("a stream is masked the same however it is split", () => {
  const secrets = ["sk-aaaabbbbcccc", "sk-aaaabbbbccccdddd", "pässwörd-1234"];
  const masker = new Masker(secrets);
  const piece = fc.constantFrom(...secrets, "sk-aaaa", "s", " ", "päss", "\n");
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 30 }), (pieces, size) => {
      const bytes = Buffer.from(pieces.join(""));
      const stream = masker.stream();
      const out = [];
      for (let i = 0; i < bytes.length; i += size) out.push(stream.push(bytes.subarray(i, i + size)));
      expect(Buffer.concat([...out, stream.flush()]).toString()).toBe(masker.mask(pieces.join("")));
    }),
  );
  expect(masker.maskData({ list: [`a ${secrets[1]}`, 1] })).toEqual({ list: [`a ${MASK}`, 1] });
});

test("a secret that was shortened is masked, wherever the cut fell", () => {
  const secret = "abcdabcdabcd-0123456789";
  const masker = new Masker([secret]);
  for (let kept = 8; kept < secret.length; kept++) {
    const line = `${oneLine(`key ${secret} and more`, "key …".length + kept)} then abcdabcd and so on…`;
    expect(masker.mask(line)).toBe(`key ${MASK}… then abcdabcd and so on…`);
  }
});
