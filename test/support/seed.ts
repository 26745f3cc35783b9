import fc from "fast-check";

// Property tests give the same cases on every run. Set TEST_SEED to try others.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 2027) });
