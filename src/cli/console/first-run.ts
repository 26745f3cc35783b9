export async function firstRun(): Promise<void> {}
