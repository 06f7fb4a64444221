import { asFields, asText, type Fields, parseJson } from '../base/fields.ts';
import type { Call } from '../policy-contract/policy.ts';
import { BUILT_IN_PRICES, Prices, ratesAt } from '../pricing/prices.ts';
import { canonicalModel } from '../session/model.ts';
import { promptTokens } from '../session/usage.ts';
import { readUsage } from '../transcript/read-usage.ts';

/** What the client tells a SessionStart hook about a resumed context, worked out from the last response's row. */
export function resumeFields(lastResponse: string | undefined, { timeMs }: Call): Fields {
  const row = asFields(parseJson(lastResponse ?? ''));
  const message = asFields(row?.message);
  const counts = asFields(message?.usage);
  const seconds = Math.round((timeMs - Date.parse(asText(row?.timestamp) ?? '')) / 1000);
  if (!counts || !(seconds >= 0)) return {};
  const usage = readUsage(counts, () => {});
  const tokens = promptTokens(usage) + usage.output;
  const rates = ratesAt(new Prices(BUILT_IN_PRICES).standardCard(canonicalModel(asText(message?.model) ?? '')), tokens);
  const [lifeSeconds, writeUsd] = usage.write1h > 0 ? [3600, rates.write1h] : [300, rates.write5m];
  return {
    seconds_since_last_response: seconds,
    context_tokens: tokens,
    prompt_cache_likely_expired: seconds > lifeSeconds,
    estimated_cache_write_usd: Number((tokens * writeUsd).toFixed(4)),
  };
}
