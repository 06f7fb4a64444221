import { Console } from 'node:console';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { runHook } from './run-hook.ts';

// The user is waiting, so a slow or failed call gives way to stage 1.
const MAX_WAIT_MS = 10_000;

void runHook(async (text, model, maxTokens) => {
  const apiKey = process.env.ANTHROPIC_API_KEY;
  if (!apiKey) return undefined;
  // Claude Code parses stdout as the answer, so no library may log there.
  globalThis.console = new Console(process.stderr);
  try {
    const { createSummariser } = await import('../anthropic/summariser.ts');
    const summary = await createSummariser(apiKey, { timeoutMs: MAX_WAIT_MS, retries: 0 }).summarise(
      text,
      model,
      maxTokens,
    );
    logUsage(model, summary);
    return summary.cut || summary.declined ? undefined : summary.text;
  } catch {
    return undefined;
  }
});

/** `ab run` counts these calls in a run's cost. It reads the log as a transcript. */
function logUsage(model: string, tokens: { inputTokens: number; outputTokens: number }): void {
  const log = process.env.HOOKREPLAY_USAGE_LOG;
  if (!log) return;
  const usage = { input_tokens: tokens.inputTokens, output_tokens: tokens.outputTokens };
  const message = { id: randomUUID(), role: 'assistant', model, content: [], stop_reason: 'end_turn', usage };
  const row = { type: 'assistant', sessionId: 'hook', timestamp: new Date().toISOString(), message };
  appendFileSync(log, `${JSON.stringify(row)}\n`);
}
