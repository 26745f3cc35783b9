const SIGNATURES: [RegExp, string][] = [
  [/^\x7fELF/, "ELF binary"],
  [/^MZ[^]*PE\0\0/, "Windows program (PE)"],
  [/^([\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe\0\0\0)/, "macOS program (Mach-O)"],
  [/^\xca\xfe\xba\xbe/, "Java class"],
  [/^PK\x03\x04/, "zip archive"],
  [/^\x1f\x8b/, "gzip data"],
  [/^\xfd7zXZ/, "xz data"],
  [/^\x28\xb5\x2f\xfd/, "zstd data"],
  [/^[^]{257}ustar/, "tar archive"],
  [/^%PDF-/, "PDF document"],
  [/^\x89PNG/, "PNG image"],
  [/^\xff\xd8\xff/, "JPEG image"],
  [/^SQLite format 3\0/, "SQLite database"],
  [/^(\xff\xfe|\xfe\xff)/, "UTF-16 text"],
  [/\0/, "binary data"],
];

/** What a file's first bytes show it to be. Absent for ordinary text. */
export function binaryFormatOf(head: Buffer): string | undefined {
  const bytes = head.toString("latin1");
  return SIGNATURES.find(([signature]) => signature.test(bytes))?.[1];
}

export function describeText(text: string): string {
  const endings = Object.entries({ "CRLF (Windows)": /\r\n/, LF: /(?<!\r)\n/, CR: /\r[^\n]/ })
    .filter(([, pattern]) => pattern.test(text))
    .map(([name]) => name);
  const mark = text.startsWith("\ufeff") ? ", begins with a byte order mark (BOM)" : "";
  return `Text, line endings: ${endings.join(" and ") || "none"}${mark}`;
}
