import { join } from "node:path";

/** The private folder that holds the SQLite file and all that goes with it. */
export const databaseFolder = (dataFolder: string): string => join(dataFolder, "database");

export const databaseFile = (dataFolder: string): string => join(databaseFolder(dataFolder), "naisys.db");
