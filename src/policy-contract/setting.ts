import type { Prices } from '../pricing/prices.ts';
import type { Rule } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import type { Trace } from '../simulator/trace.ts';
import type { Options } from './options.ts';

export const OUTLOOKS = ['expected', 'best', 'worst'] as const;
export type Outlook = (typeof OUTLOOKS)[number];

export interface Circumstances {
  history: Facts;
  outlook: Outlook;
  /** The options that the user gave. They hold in every outlook. */
  given: string[];
  prices: Prices;
}

export interface SettingNotes {
  /** A few words that a newcomer knows, such as "Compact at 200k". */
  title: string;
  /** A few words, for a table's cell. */
  catch: string;
  /** A sentence that whoever takes it up should read. */
  caution?: string;
  /** What its figure rests on. */
  basis?: string;
  /** Why this history cannot tell what it saves. */
  unknown?: string;
}

/** The first phase of a policy: a setting of the client, which edits requests and sees no text. */
export interface Setting<Own extends Options = Options> {
  /** `baseline` is what would happen anyway. `your-call` changes the work itself, so it is never recommended. */
  role?: 'baseline' | 'your-call';
  /** Its options with what the history and the outlook decide. The other functions get these. */
  resolve?(options: Own, circumstances: Circumstances): Own;
  /** False only where it surely changes nothing. */
  touches(session: Facts, options: Own): boolean;
  rule(trace: Trace, options: Own, prices: Prices): Rule;
  /** `compactions` is how many more the simulation had than the recording. */
  describe(options: Own, circumstances: Circumstances & { compactions: number }): SettingNotes;
  /** What the search should try on this history. Candidates that set the same option exclude each other. */
  candidates?(history: Facts, prices: Prices): Partial<Own>[];
  /** False for values that may be tried but are never recommended. */
  advisable?(options: Own): boolean;
  /** It sets the client's own threshold for compacting, so the baseline's no longer applies. */
  replacesBaseline?: boolean;
}
