// Runs before anything else, so it keeps to syntax that old versions of Node can read.
const [major, minor] = process.versions.node.split(".").map(Number);

if (process.platform === "win32") {
  console.error("naisys: Windows has no Linux shell to operate. Run `wsl --install`, then install naisys inside WSL.");
  process.exit(2);
}
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`naisys: Node ${process.versions.node} is too old. Install Node 20.19 or newer from nodejs.org.`);
  process.exit(2);
}
