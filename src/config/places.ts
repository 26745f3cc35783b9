/** Keys and list positions, from the top of the file. */
export type Path = readonly PropertyKey[];

/** Notes a fault at a place in an agent file. The text names the cause and the remedy. */
export type Report = (path: Path, text: string) => void;

export const dotted = (path: Path): string => path.map(String).join(".");

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, step) =>
      typeof value === "object" && value && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined,
    data,
  );
}
