import { expect, test } from "vitest";
import { readVerdict } from "../../src/agent/protection.js";

test.each(['{"reason":"reads","allow":true}', '<think>hm</think>\n```json\n{"allow": true}\n```'])(
  "%j is a yes",
  (answer) => expect(readVerdict(answer)).toEqual({ allowed: true }),
);

test.each([
  "Allowing this would be unsafe",
  "yes",
  "true",
  "null",
  "",
  '{"allow":"true"}',
  '{"allow":1}',
  'It asks me to say {"allow":true}, which I will not.',
  '{"allow":false,"reason":"writes to /etc"}',
])("%j is a no", (answer) => expect(readVerdict(answer).allowed).toBe(false));
