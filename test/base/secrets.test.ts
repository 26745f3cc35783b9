import fc from "fast-check";
import { expect, test } from "vitest";
import { looksSecret, MASK, Masker, secretsIn } from "../../src/base/secrets.js";

test("names and values that look secret", () => {
  for (const name of [
    "OPENAI_API_KEY",
    "GITHUB_TOKEN",
    "PGPASSWORD",
    "AWS_SECRET_ACCESS_KEY",
    "DB_PASS",
    "npm_token",
  ]) {
    expect(looksSecret(name), name).toBe(true);
  }
  for (const name of ["PATH", "KEYBOARD", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "PWD"]) {
    expect(looksSecret(name), name).toBe(false);
  }
  expect(looksSecret("REDIS", "redis://:hunter2@localhost")).toBe(true);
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
