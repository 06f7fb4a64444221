import type { Options } from '../policy-contract/options.ts';
import type { OwnPart } from '../user-policy/own-part.ts';

export interface ExportedPart {
  name: string;
  options: Options;
  /** A user's own policy. Without it, `name` is a built-in's. */
  source?: OwnPart['source'];
}

/** What the exported script is told. */
export interface Exported {
  /** The plugin's own name. */
  name: string;
  parts: ExportedPart[];
}

/** The global in which the first line of the exported script leaves its policy. */
export const POLICY_GLOBAL = 'hookreplayPolicy';
