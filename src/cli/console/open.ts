export async function openTarget(..._args: unknown[]): Promise<void> {}
