import fc from "fast-check";
import { expect, test } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { isPrivate } from "../../src/model/address.js";
import { endpointOf } from "../../src/model/endpoint.js";

test.each([
  ["", "http://127.0.0.1:11434/"],
  ["0.0.0.0", "http://127.0.0.1:11434/"],
  [":1234", "http://127.0.0.1:1234/"],
  ["box", "http://box:11434/"],
  [' " box:1234 " ', "http://box:1234/"],
  ["box:99999", "http://box:11434/"],
  ["::1", "http://[::1]:11434/"],
  ["[::]:1234", "http://[::1]:1234/"],
  ["http://box", "http://box/"],
  ["https://box:1234/ollama/", "https://box:1234/ollama"],
])("OLLAMA_HOST %j is %s", (OLLAMA_HOST, href) => expect(endpointOf("ollama", { OLLAMA_HOST }).url.href).toBe(href));

test.each(["localhost:8080", "http://localhost:8080/v1/", "http://localhost:8080/v1/chat/completions"])(
  "LOCAL_LLM_URL %s",
  (LOCAL_LLM_URL) => expect(endpointOf("local", { LOCAL_LLM_URL }).url.href).toBe("http://localhost:8080/v1"),
);

test.each(["models.example:8080", "file:///x", "xxx"])("LOCAL_LLM_URL %s is refused", (LOCAL_LLM_URL) =>
  expect(() => endpointOf("local", { LOCAL_LLM_URL })).toThrow(/LOCAL_LLM_URL is not a URL/),
);

test("any value gives an HTTP endpoint or a usage error", () => {
  const text = fc.string({ unit: fc.constantFrom("http", "://", ":", "/", "[", "]", "1", ".", "a", "@", " ", "%") });
  fc.assert(
    fc.property(fc.constantFrom("ollama", "local"), text, (provider, value) => {
      let outcome;
      try {
        outcome = endpointOf(provider, { OLLAMA_HOST: value, LOCAL_LLM_URL: value }).url.protocol;
      } catch (error) {
        outcome = error instanceof UsageError ? "refused" : error;
      }
      expect(["http:", "https:", "refused"]).toContain(outcome);
    }),
  );
});

test("private addresses are told from public ones", () => {
  const own =
    "localhost 127.1 10.0.0.5 192.168.1.9 172.31.0.1 100.64.0.1 [::1] [fd00::1] [::ffff:10.0.0.1] box a.local";
  const others = "172.32.0.1 100.128.0.1 192.0.2.1 [2001:db8::1] [::ffff:192.0.2.1] 10.0.0.1.example localhost.example";
  const hosts = `${own} ${others}`.split(" ");
  expect(hosts.filter((host) => isPrivate(new URL(`http://${host}`))).join(" ")).toBe(own);
});
