import { oneLine } from "../../base/text.js";
import { attribute, type Element, findAll, textOf } from "./dom.js";
import { inline } from "./writer.js";

const VALUE_WIDTH = 200;
const OPTIONS_SHOWN = 12;
const FLAGS = ["checked", "required", "disabled"];

function quoted(value: string): string {
  const text = oneLine(inline(value), VALUE_WIDTH);
  return /^[\w./:-]+$/.test(text) ? text : JSON.stringify(text);
}

function tag(element: Element, kind: string, names: string[], content = ""): string {
  const values = names.flatMap((name) => {
    const value = attribute(element, name);
    return value ? [`${name}=${quoted(value)}`] : [];
  });
  const flags = FLAGS.filter((name) => attribute(element, name) !== undefined);
  return `<${[kind, ...values, ...flags].join(" ")}${content && `: ${content}`}>`;
}

function listOptions(select: Element): string {
  const options = findAll(select, ({ tagName }) => tagName === "option");
  const isSelected = (option: Element): boolean => attribute(option, "selected") !== undefined;
  const shown = options
    .filter((option, index) => index < OPTIONS_SHOWN || isSelected(option))
    .map((option) => {
      const label = inline(textOf(option));
      const value = attribute(option, "value") ?? label;
      return `${value === label ? "" : `${quoted(value)}=`}${label}${isSelected(option) ? " (selected)" : ""}`;
    });
  return [...shown, ...(shown.length < options.length ? [`${options.length - shown.length} more`] : [])].join(", ");
}

/** A form's opening or one of its fields, with what `curl` would need to send it. */
export function describeControl(element: Element): string {
  switch (element.tagName) {
    case "form":
      return tag(element, "form", ["method", "action"]);
    case "select":
      return tag(element, "select", ["name"], listOptions(element));
    case "input":
      return tag(element, "input", ["type", "name", "value", "placeholder"]);
    default: {
      const label = inline(textOf(element)) || inline(attribute(element, "aria-label") ?? "");
      return tag(element, element.tagName, ["name", "value", "placeholder"], label);
    }
  }
}
