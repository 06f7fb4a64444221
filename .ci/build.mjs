// Bundles src into dist: the command, its worker, the library with its types, and the two scripts that `hookreplay plugin` exports.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const NOTICES = 'dist/THIRD-PARTY-LICENSES.txt';

const inputs = [
  'package.json',
  '.ci/build.mjs',
  'tsconfig.types.json',
  ...readdirSync('src', { recursive: true }).map((name) => join('src', name)),
];
const builtMs = statSync(NOTICES, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (process.argv.includes('--if-stale') && inputs.every((path) => statSync(path).mtimeMs < builtMs)) process.exit(0);

const { build } = await import('esbuild');
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Ink imports its debugger, which is neither installed nor used.
const noExtras = {
  name: 'no-extras',
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'stub' }));
    bundler.onLoad({ filter: /./, namespace: 'stub' }, () => ({ contents: 'export default {}' }));
  },
};
// Zod keeps its settings in globals, which the bundled copy must not share with a program that imports the library.
const privateZod = {
  name: 'private-zod',
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.core.(core|registries)\.js$/ }, ({ path }) => ({
      contents: `const globalThis = {};\n${readFileSync(path, 'utf8')}`,
    })),
};
const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 500,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
};

/** The licence of every package that went into some bundles. */
function licences(...results) {
  const paths = results.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}`;
  });
  return `${notices.join('\n\n----\n\n')}\n`;
}

rmSync('dist', { recursive: true, force: true });
// The entry is CommonJS and holds only the command line, because that starts quickest. It imports the chosen command.
const commandsApart = {
  name: 'commands-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.?\/(commands\/|print\.ts$)/ }, ({ path }) => ({
      path: `./${basename(path, '.ts')}.js`,
      external: true,
    })),
};
const entry = await build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/hookreplay.cjs',
  format: 'cjs',
  plugins: [commandsApart],
  banner: { js: '#!/usr/bin/env node' },
});
chmodSync('dist/hookreplay.cjs', 0o755);

const commands = await build({
  ...common,
  entryPoints: [
    ...readdirSync('src/cli/commands').map((name) => `src/cli/commands/${name}`),
    'src/cli/print.ts',
    'src/cli/worker.ts',
    'src/index.ts',
    'src/testing.ts',
  ],
  entryNames: '[name]',
  outdir: 'dist',
  format: 'esm',
  splitting: true,
  external: Object.keys(dependencies),
  // Its main file hides what it requires from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  plugins: [noExtras, privateZod],
  // Ink's layout engine would start Node's HTTP client only to decode a data: URL. Without fetch it does that itself.
  define: { ...common.define, fetch: 'undefined' },
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
});

for (const name of ['hook', 'hook-stage2']) {
  const outfile = `dist/plugin/${name}.cjs`;
  const hook = await build({
    ...common,
    minify: true,
    entryPoints: [`src/plugin/${name}.ts`],
    outfile,
    format: 'cjs',
  });
  writeFileSync(outfile, `\n/* Bundled with:\n\n${licences(hook).replaceAll('*/', '* /')}*/\n`, { flag: 'a' });
}

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json'], { stdio: 'inherit' });
// Only what the public types name is shipped. The rest would import packages that a user does not have.
const reached = new Set(['index', 'testing'].map((name) => join('dist/types', `${name}.d.ts`)));
for (const path of reached)
  for (const [, target] of readFileSync(path, 'utf8').matchAll(/(?:from |import\()['"](\..*?)\.ts['"]/g))
    reached.add(join(dirname(path), `${target}.d.ts`));
for (const name of readdirSync('dist/types', { recursive: true })) {
  const path = join('dist/types', name);
  if (statSync(path).isFile() && !reached.has(path)) rmSync(path);
}

writeFileSync(NOTICES, licences(entry, commands));
