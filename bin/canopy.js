#!/usr/bin/env node
// Runs a bundle, and keeps what V8 compiled of it beside it, as Python does, so that the next start is quicker.
const { readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

/** The bundle for each command line that is not the CLI's. Only canopy itself passes the last two. */
const ENTRIES = new Map([
  ['', 'attach.cjs'],
  ['attach', 'attach.cjs'],
  ['bridge', 'bridge.cjs'],
  ['--be-host', 'host.cjs'],
  ['--be-worker', 'worker.cjs'],
]);
const entry = ENTRIES.get(process.argv.slice(2).join(' '));
const dist = join(__dirname, '../dist');

/** @param {string} cache */
function readCache(cache) {
  try {
    return readFileSync(cache);
  } catch {
    return undefined;
  }
}

/** @param {string} cache @param {Script} script */
function writeCache(cache, script) {
  const draft = `${cache}-${process.pid}.cache`;
  try {
    // Made first, so that where the package is read-only no time is spent on the rest.
    writeFileSync(draft, '', { flag: 'wx', mode: 0o644 });
  } catch {
    return;
  }
  try {
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, cache);
  } catch {
    rmSync(draft, { force: true });
  }
}

/** Each of these takes Node milliseconds to load, and most commands never call it. */
const LOADED_WHEN_USED = /^(node:)?(child_process|crypto|fs\/promises|readline)$/;

/** Stands in for one of Node's modules until something is taken from it. @param {string} id */
function whenUsed(id) {
  /** @type {Record<PropertyKey, unknown> | undefined} */
  let loaded;
  const real = () => (loaded ??= require(id));
  return new Proxy(
    {},
    {
      get: (_, key) => real()[key],
      ownKeys: () => Object.keys(real()),
      getOwnPropertyDescriptor: (_, key) => ({ value: real()[key], enumerable: true, configurable: true }),
    },
  );
}

/** @param {string} name @returns {unknown} what the bundle exports */
function run(name) {
  const bundle = join(dist, name);
  // V8 checks only the length of the source, so the name tells one build from the next.
  const cache = `${bundle}-${statSync(bundle).mtimeMs}-${process.version}.cache`;
  const cachedData = readCache(cache);
  // The build escapes all but ASCII, which is several times quicker to read.
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(bundle, 'latin1')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected)
    process.once(entry ? 'canopy:started' : 'exit', () => writeCache(cache, script));
  const module = { exports: {} };
  const load = createRequire(bundle);
  script.runInThisContext()(
    module,
    (/** @type {string} */ id) =>
      id === './client.cjs' ? run(id) : LOADED_WHEN_USED.test(id) ? whenUsed(id) : load(id),
    bundle,
    dist,
  );
  return module.exports;
}

run(entry ?? 'cli.cjs');
