import type { Redirection, Word } from 'unbash';
import type { Argument } from './words.ts';

type Sink = 'stdout' | 'stderr' | 'file';

/** Where a command's input comes from and where its output goes. */
export interface Routing {
  inputFile: Argument | undefined;
  /** A here-document or here-string. */
  inputText: string | undefined;
  output: Sink;
  errors: Sink;
  written: Argument[];
}

/** Follows redirections from left to right, as the shell does. */
export function route(redirects: readonly Redirection[], read: (word: Word) => Argument): Routing {
  const routing: Routing = {
    inputFile: undefined,
    inputText: undefined,
    output: 'stdout',
    errors: 'stderr',
    written: [],
  };
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') routing.inputText = redirect.body.text;
    if (redirect.type === 'HereDoc' || !redirect.target) continue;
    const target = read(redirect.target);
    const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined;
    if (redirect.type === 'HereString') routing.inputText = target.value;
    else if (redirect.operator === '<' && !descriptor) routing.inputFile = target;
    else if (redirect.operator.includes('>')) {
      const duplicates = redirect.operator === '>&' && /^[\d-]$/.test(target.value);
      const name = duplicates ? { 1: '/dev/stdout', 2: '/dev/stderr' }[target.value] : target.value;
      const sink = name === '/dev/stdout' ? routing.output : name === '/dev/stderr' ? routing.errors : 'file';
      if ((descriptor ?? 1) === 1) routing.output = sink;
      if (descriptor === 2 || redirect.operator.startsWith('&')) routing.errors = sink;
      if (!duplicates && !target.value.startsWith('/dev/')) routing.written.push(target);
    }
  }
  return routing;
}
