import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { oneLine } from "../../base/text.js";

const SUMMARY_WIDTH = 100;

/** `name(needed, optional?): its first sentence`, which is often all that a call takes. */
export function summarise({ inputSchema, description = "" }: Tool, name: string): string {
  const parameters = Object.keys(inputSchema.properties ?? {}).map((key) =>
    inputSchema.required?.includes(key) ? key : `${key}?`,
  );
  const sentence = oneLine(description.trim().split(/\.\s|\n\n/)[0] ?? "", SUMMARY_WIDTH);
  return `${name}(${parameters.join(", ")})${sentence && `: ${sentence}`}`;
}

export function describe({ description, inputSchema, outputSchema }: Tool): string {
  const schema = (heading: string, json: object): string =>
    `${heading}: ${JSON.stringify({ ...json, $schema: undefined })}`;
  return [description, schema("Arguments", inputSchema), outputSchema && schema("Result", outputSchema)]
    .filter(Boolean)
    .join("\n");
}

export function resultText({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent !== undefined) return JSON.stringify(structuredContent);
  const data = (base64: string, type = "data"): string =>
    `(${type}, ${Buffer.byteLength(base64, "base64")} bytes; mcp call --json prints it)`;
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    if (part.type !== "resource") return data(part.data, part.mimeType);
    return "text" in part.resource ? part.resource.text : data(part.resource.blob, part.resource.mimeType);
  });
  return parts.join("\n");
}
