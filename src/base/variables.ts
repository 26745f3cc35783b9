/** Environment variables, as `process.env` holds them. */
export type Variables = Readonly<Record<string, string | undefined>>;
