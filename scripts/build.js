// Bundles the three programs into dist/. Each command then loads only the chunks that it needs.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/**
 * Rewrites a piece of a dependency, and fails the build if that piece has moved.
 * @param {RegExp} file @param {string | RegExp} from @param {string} to
 * @returns {import('esbuild').Plugin}
 */
const patch = (file, from, to) => ({
  name: 'patch',
  setup: (bundler) =>
    bundler.onLoad({ filter: /node_modules/ }, ({ path }) => {
      if (!file.test(path)) return undefined;
      const source = readFileSync(path, 'utf8');
      const contents = source.replace(from, to);
      if (contents === source) throw new Error(`${path} no longer holds "${from}"`);
      return { contents };
    }),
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
const { metafile } = await build({
  entryPoints: { cli: 'src/cli/main.ts', host: 'src/host/main.ts', worker: 'src/host/worker/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minify: true,
  lineLimit: 500,
  metafile: true,
  logLevel: 'warning',
  external: ['node-pty'],
  // Fixed here because NODE_ENV set at run time would reach the agents.
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: {
    js: "import{createRequire as bundleRequire}from'node:module';const require=bundleRequire(import.meta.url);",
  },
  inject: ['scripts/quick-segmenter.js'],
  plugins: [
    // This pattern takes 100 ms to compile, and one code point alone is as wide without it.
    patch(
      /(?<!wrap-ansi\/)node_modules\/string-width\/index\.js$/,
      /^const rgiEmojiRegex = .*/m,
      `let rgi; const rgiEmojiRegex = { test: (text) => !/^.$/su.test(text) && (rgi ??= new RegExp('^\\\\p{RGI_Emoji}$$', 'v')).test(text) };`,
    ),
    // Yoga would load all of Node's HTTP client to read the WebAssembly that is inlined beside it.
    patch(/yoga-wasm-base64-esm\.js$/, /"function"!=typeof fetch/g, 'true'),
    // Most of zod's size is messages in other languages, and most of Ink's is its own terminal handling.
    patch(/zod\/v4\/(classic\/external|core\/index)\.js$/, 'export * as locales from "../locales/index.js";', ''),
    patch(/ink\/build\/index\.js$/, /^export (?!.* as (renderToString|Box|Text|Spacer) ).*/gm, ''),
    patch(/ink\/build\/reconciler\.js$/, 'if (isDev())', 'if (false)'),
    // Ink never empties these two caches. The client keeps a bounded one of whole panels instead.
    patch(/ink\/build\/measure-text\.js$/, 'cache.set(', 'if (cache.size > 2000) cache.clear(); cache.set('),
    patch(/ink\/build\/wrap-text\.js$/, 'cache[cacheKey] = wrappedText;', ''),
  ],
});
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(Object.keys(metafile.inputs)));
