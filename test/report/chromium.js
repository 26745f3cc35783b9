import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The Chromium on the PATH, headless. Playwright itself turns off its background traffic. */
export function launchChromium() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
