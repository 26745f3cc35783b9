import * as z from "zod/mini";
import { findProgram } from "../../base/programs.js";
import { outputOf } from "../inspect/programs.js";
import { describeSystem } from "../inspect/system.js";
import { defineWorker } from "./worker.js";

const PACKAGE_MANAGERS = ["apt", "dnf", "yum", "pacman", "zypper", "apk", "emerge", "nix", "brew", "snap", "flatpak"];
const VERSIONED = ["bash", "zsh", "fish", "python3", "python", "node", "ruby", "java", "gcc", "make", "git", "docker"];

export default defineWorker({
  description: "Operating system, kernel, package managers, PATH, and versions of common tools.",
  schema: z.object({}),
  async gather(_input, { variables }) {
    const [system, libc, versions] = await Promise.all([
      describeSystem(),
      outputOf("getconf", ["GNU_LIBC_VERSION"], variables),
      Promise.all(VERSIONED.map((name) => outputOf(name, ["--version"], variables))),
    ]);
    const managers = PACKAGE_MANAGERS.filter((name) => findProgram(name, variables.PATH));
    return [
      [system, libc].filter(Boolean).join(", "),
      `Package managers: ${managers.join(", ") || "none known"}`,
      `PATH: ${variables.PATH ?? "unset"}`,
      ...VERSIONED.map(
        (name, index) => `${name}: ${versions[index]?.split("\n", 1)[0] || "absent, or gave no version"}`,
      ),
    ];
  },
});
