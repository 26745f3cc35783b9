// A thread's entry: converts one page, so that however long that takes, other agents go on.
import { parentPort, workerData } from "node:worker_threads";
import { convert, type Source } from "./convert.js";

parentPort?.postMessage(convert(workerData as Source));
