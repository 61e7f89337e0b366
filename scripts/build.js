// Bundles the programs into dist/. They are CommonJS, which Node starts sooner, and a dynamic import runs
// its module only when it is reached.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';

const BUNDLES = {
  cli: 'src/cli/main.ts',
  attach: 'src/tui/start/main.ts',
  host: 'src/host/main.ts',
  bridge: 'src/cli/bridge/main.ts',
  worker: 'src/host/worker.ts',
  // Loaded late or seldom. Each has its own copy of the modules that it shares with its importer.
  client: 'src/tui/run.ts',
  machines: 'src/cli/machines/index.ts',
  doctor: 'src/cli/doctor/examine.ts',
  replay: 'src/cli/replay-file.ts',
  suggest: 'src/cli/completion/suggest.ts',
  ssh: 'src/client/machines/index.ts',
  grammars: 'src/tui/features/review/document/grammars.ts',
};

/** Leaves a dynamic import of one of the bundles to run time. @type {import('esbuild').Plugin} */
const keepApart = {
  name: 'keep-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\.ts$/ }, ({ kind, resolveDir, path }) => {
      const source = relative('.', join(resolveDir, path));
      const [name] = Object.entries(BUNDLES).find(([, entry]) => entry === source) ?? [];
      return kind === 'dynamic-import' && name ? { path: `./${name}.cjs`, external: true } : undefined;
    }),
};

/**
 * Rewrites a piece of a dependency. The build fails if that piece has changed, or if no bundle loads its file.
 * docs/architecture.md has what each patch gains.
 * @param {RegExp} file @param {string | RegExp} from @param {string} to
 * @returns {import('esbuild').Plugin}
 */
const patch = (file, from, to) => ({
  name: 'patch',
  setup(bundler) {
    let loaded = false;
    bundler.onLoad({ filter: /node_modules/ }, ({ path }) => {
      if (!file.test(path)) return undefined;
      loaded = true;
      const source = readFileSync(path, 'utf8');
      const contents = source.replace(from, to);
      if (contents === source) throw new Error(`${path} no longer holds "${from}". Update its patch, or remove it.`);
      return { contents };
    });
    bundler.onEnd(() =>
      loaded ? undefined : { errors: [{ text: `No bundle loads ${file}. Update its patch, or remove it.` }] },
    );
  },
});

/** The licence of every package that ends up in the bundle. @param {string[]} inputs */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notice = (/** @type {string} */ folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  };
  return [...folders].sort().map(notice).join('\n\n');
}

rmSync('dist', { recursive: true, force: true });
const { metafile, outputFiles } = await build({
  entryPoints: BUNDLES,
  outdir: 'dist',
  bundle: true,
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node20',
  minify: true,
  lineLimit: 500,
  metafile: true,
  write: false,
  logLevel: 'warning',
  external: ['node-pty'],
  // Fixed here because NODE_ENV set at run time would reach the agents.
  define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': '__filename' },
  banner: { js: '"use strict";' },
  // This puts off making a real Intl.Segmenter until some text needs one.
  inject: ['scripts/quick-segmenter.js'],
  plugins: [
    keepApart,
    // This pattern takes 100 ms to compile, and one code point alone is as wide without it.
    patch(
      /(?<!wrap-ansi\/)node_modules\/string-width\/index\.js$/,
      /^const rgiEmojiRegex = .*/m,
      `let rgi; const rgiEmojiRegex = { test: (text) => !/^.$/su.test(text) && (rgi ??= new RegExp('^\\\\p{RGI_Emoji}$$', 'v')).test(text) };`,
    ),
    // CommonJS has no top-level await, so Yoga's inlined WebAssembly is compiled on the spot.
    patch(
      /yoga-wasm-base64-esm\.js$/,
      /if\(h\.instantiateWasm\)(.*)return loadYoga\.ready/s,
      'return a(new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(H.split(",")[1], "base64")), d)); if (false) $1 return loadYoga',
    ),
    patch(/yoga-layout\/dist\/src\/index\.js$/, 'await loadYoga()', 'loadYoga()'),
    patch(/ink\/build\/reconciler\.js$/, /await (import\('\.\/devtools\.js'\)|loadPackageJson\(\))/g, 'undefined'),
    // Most workers start no program but git, which does not go through execa.
    patch(
      /node_modules\/execa\/index\.js$/,
      /^.*$/s,
      `export const execa = (...args) => require('./lib/methods/create.js').createExeca(() => ({}))(...args);`,
    ),
    // Most of zod's size is messages in other languages.
    patch(/zod\/v4\/(classic\/external|core\/index)\.js$/, 'export * as locales from "../locales/index.js";', ''),
    // Most of Ink's size is its own terminal handling. Its reconciler and Yoga are loaded when first used.
    patch(
      /ink\/build\/index\.js$/,
      /.*as renderToString .*/s,
      `${['Box', 'Text', 'Spacer'].map((name) => `export { default as ${name} } from './components/${name}.js';`).join('')}
      export const renderToString = (...args) => require('./render-to-string.js').default(...args);`,
    ),
    // Ink never empties these two caches. The client keeps a bounded one of whole panels instead.
    patch(/ink\/build\/measure-text\.js$/, 'cache.set(', 'if (cache.size > 2000) cache.clear(); cache.set('),
    patch(/ink\/build\/wrap-text\.js$/, 'cache[cacheKey] = wrappedText;', ''),
  ],
});
mkdirSync('dist');
// The launcher reads six bundles as ASCII. esbuild escapes strings, but not regular expressions.
const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const { path, text } of outputFiles)
  writeFileSync(
    path,
    /(cli|attach|client|host|worker|bridge)\.cjs$/.test(path) ? text.replace(/[^\0-\x7f]/g, escaped) : text,
  );
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(Object.keys(metafile.inputs)));
