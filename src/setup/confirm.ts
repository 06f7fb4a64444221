import { createInterface } from 'node:readline/promises';

/** Asks at the terminal. Without one, the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  const answer = await Promise.race([prompt.question(`${question} [y/N] `).catch(() => ''), closed]);
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
