/** Closes the run with one plain line, and fails it in CI when any test was skipped. */
export default class Tally {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    const skipped = inState("skipped");
    if (skipped.length && process.env.CI) {
      for (const test of skipped) console.log(`Skipped, which CI does not allow: ${test.fullName}`);
      process.exitCode = 1;
    }
    console.log(`${inState("passed").length} passed, ${inState("failed").length} failed, ${skipped.length} skipped`);
  }
}
