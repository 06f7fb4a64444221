import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Esbuild from 'esbuild';
import { UsageError } from '../base/usage-error.ts';
import type { CompiledPolicy } from './evaluate-policy.ts';

/** Bundles a policy file with all that it imports. Replay, its workers and the exported plugin run this one text. */
export function compilePolicy(path: string, name: string): CompiledPolicy {
  const { buildSync } = createRequire(import.meta.url)('esbuild') as typeof Esbuild;
  const folder = dirname(path);
  const places = {
    'import.meta.url': pathToFileURL(path).href,
    'import.meta.dirname': folder,
    'import.meta.filename': path,
    __dirname: folder,
    __filename: path,
  };
  try {
    const { outputFiles } = buildSync({
      entryPoints: [path],
      absWorkingDir: folder,
      outfile: 'policy.cjs',
      write: false,
      bundle: true,
      format: 'cjs',
      platform: 'node',
      target: 'node20.19',
      // The running hookreplay answers this import, so the policy's folder needs no copy of it.
      external: ['hookreplay'],
      supported: { 'dynamic-import': false },
      define: Object.fromEntries(Object.entries(places).map(([key, value]) => [key, JSON.stringify(value)])),
      sourcemap: 'external',
      sourcesContent: false,
      logLevel: 'silent',
    });
    const textOf = (ending: string): string => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? '';
    return { code: textOf('.cjs'), map: textOf('.map') };
  } catch (error) {
    const { errors } = error as Partial<Esbuild.BuildFailure>;
    if (!errors) throw error;
    const lines = errors.slice(0, 5).map(({ text, location }) => {
      const place = location ? `${relative('.', join(folder, location.file))}:${location.line}: ` : '';
      return `  ${place}${text.startsWith('Top-level await') ? 'A policy cannot use await outside a function' : text}`;
    });
    throw new UsageError(`Cannot compile ${name}:\n${lines.join('\n')}`);
  }
}
