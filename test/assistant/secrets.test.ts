import fc from "fast-check";
import { expect, test } from "vitest";
import { shownOutput } from "../../src/assistant/context.js";
import { TextMasker } from "../../src/assistant/secrets.js";
import { LONGEST_SECRET, Masker } from "../../src/base/secrets.js";

const masker = (commands = [], known = []) => new TextMasker(new Masker(known), commands);

test.each([
  ["export MY_TOKEN=tok-8d21", "export MY_TOKEN=[secret]"],
  ["PGPASSWORD='two words' psql", "PGPASSWORD='[secret]' psql"],
  ["MYSQL_PWD=abc mysql", "MYSQL_PWD=[secret] mysql"],
  ["docker run --env=API_KEY=abc123 app", "docker run --env=API_KEY=[secret] app"],
  ["set -gx GITHUB_TOKEN abc123", "set -gx GITHUB_TOKEN [secret]"],
  ["tool --password abc123 --verbose", "tool --password [secret] --verbose"],
  ["tool --force --api-key=abc123", "tool --force --api-key=[secret]"],
  ["psql postgres://ann:p@ss@db/app", "psql postgres://ann:[secret]@db/app"],
  ["curl 'http://h/x?a=1&access_token=abc123&b=2'", "curl 'http://h/x?a=1&access_token=[secret]&b=2'"],
  ["mysql -uroot -pS3cret app", "mysql -uroot -p[secret] app"],
  ["dbtool -phunter22 app", "dbtool -p[secret] app"],
  ["zip -P abc123 a.zip a", "zip -P [secret] a.zip a"],
  ["openssl enc -pass pass:abc123", "openssl enc -pass pass:[secret]"],
  ["echo abc123 | sudo -S ls", "echo [secret] | sudo -S ls"],
  ["echo 'abc 123' | docker login --password-stdin", "echo '[secret]' | docker login --password-stdin"],
  ["npm config set //r.example/:_authToken abc123", "npm config set //r.example/:_authToken [secret]"],
  [`git clone https://${"a1".repeat(20)}@h/x`, "git clone https://[secret]@h/x"],
  ["postgres://ann:ab/c+1@db/app", "postgres://ann:[secret]@db/app"],
  ["db_password   = abc123", "db_password   = [secret]"],
  ["password:   abc123  # mine", "password:   [secret]  # mine"],
  ["{ user: 'ann', password: 'abc123' }", "{ user: 'ann', password: '[secret]' }"],
  ["'password' => 'abc123',", "'password' => '[secret]',"],
  ["define('DB_PASSWORD', 'abc123');", "define('DB_PASSWORD', '[secret]');"],
  ["<password>abc123</password>", "<password>[secret]</password>"],
  ["ENV API_KEY abc123", "ENV API_KEY [secret]"],
  ["> Cookie: a=abc; b=123", "> Cookie: [secret]"],
  ["create user ann with password 'abc123'", "create user ann with password '[secret]'"],
  ["machine h login ann password abc123", "machine h login ann password [secret]"],
  ["sshpass -p abc123 ssh -p 22 host", "sshpass -p [secret] ssh -p 22 host"],
  ["docker login -u ann -p abc123", "docker login -u ann -p [secret]"],
  ["curl -u ann:abc123 http://h", "curl -u ann:[secret] http://h"],
  ['curl -H "Authorization: Bearer abcdefgh123"', 'curl -H "Authorization: Bearer [secret]"'],
  ['curl -H "X-Api-Key: abc123" h', 'curl -H "X-Api-Key: [secret]" h'],
  ['{"user":"ann","apiKey":"abc123"}', '{"user":"ann","apiKey":"[secret]"}'],
  ["db:\n  password: abc123\n", "db:\n  password: [secret]\n"],
  ["aws_secret_access_key = abc/123", "aws_secret_access_key = [secret]"],
  [`got ghp_${"a1".repeat(18)}.`, "got [secret]."],
  ["\x1b[01;31m\x1b[KTOKEN\x1b[m\x1b[K=abc\x1b[1m123", "TOKEN=[secret]"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${"AbC1\n".repeat(9)}-----END`, "-----BEGIN RSA PRIVATE KEY-----[secret]-----END"],
])("masks %j", (text, masked) => {
  expect(masker().mask(text)).toBe(masked);
  expect(masker().mask(masked)).toBe(masked);
});

test.each([
  "find . -print; mkdir -pv a; gcc -pthread a.c; docker run -p8080:80 app; mysql -p app",
  "find . -print0; gcc -pedantic-errors; nmap -p1-65535 h; nmap -p80,443 h; patch -p1; ssh -p2222 h; tar -pxvzf a",
  "GET http://localhost:4873/@scope/name http://[::1]:80/a@b npm_config_registry_url_of_mine",
  "cat: /etc/passwd: Permission denied",
  "passwd: Authentication token manipulation error",
  "export API_KEY=$OTHER_KEY SSH_KEY_FILE=id.pem USE_AUTH=true PWD=/home/ann",
  "git@example.org: Permission denied (publickey).",
])("leaves %j", (text) => expect(masker([text]).mask(text)).toBe(text));

test("a secret in a command is masked wherever it comes back", () => {
  expect(masker(["mysql -pS3cret", "export A_TOKEN=a\\$bcd"]).mask("bad: S3\x1b[31mcret, a$bcd")).toBe(
    "bad: [secret], [secret]",
  );
});

test("no colour code or cut lets part of a secret through", async () => {
  const secret = "Zq7Zq8Zq9Zq0Zq1Zq2Zq3Zq4";
  await fc.assert(
    fc.asyncProperty(fc.nat(secret.length), fc.nat(300), fc.boolean(), async (at, padding, known) => {
      const split = `${known ? "" : "A_TOKEN="}${secret.slice(0, at)}\x1b[32m${secret.slice(at)}`;
      const output = `${"word ".repeat(padding)}${split} ${"word ".repeat(300 - padding)}`;
      expect(await shownOutput(output, masker([], known ? [secret] : []), 200)).not.toContain("Zq");
    }),
  );
});

test("where the middle of a very long output is left out, no part of a secret remains", async () => {
  const secret = "Zq1-Zq2-Zq3-Zq4-Zq5-Zq6-";
  const filler = (length) => "the same old line\n".repeat(10_000).slice(-length);
  for (const edge of [100_000, 100_000 + LONGEST_SECRET]) {
    const output = `${filler(edge - 12)}${secret}\n${filler(50_000)}${secret}\n${filler(edge - 13)}`;
    const shown = await shownOutput(output, masker([], [secret]), 2000);
    expect(shown).toContain("more left out here");
    expect(shown).not.toContain("Zq");
  }
});
