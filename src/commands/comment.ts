import type { BuiltinFactory } from "../agent/builtin.js";

export const comment: BuiltinFactory = () => ({
  name: "comment",
  summary: "comment '<note>': think aloud",
  help: "comment '<note>'\nThinks aloud. The note stays in your context and the logs, and nothing else happens.",
  run: async () => "",
});
