/** Prompts, shell scripts and parts of pages are kept as files and imported as strings. `src/text-files.d.ts` types them. */
export const TEXT_EXTENSIONS = [".md", ".txt", ".sh", ".bash", ".zsh", ".fish", ".css", ".html"];
