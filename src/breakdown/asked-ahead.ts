import type { Question } from '../record/session-view.ts';
import { auditQuestion } from './collect-audit.ts';
import { SESSIONS_QUESTION } from './sessions.ts';

/** Asked while a session is first read, so that a later audit has nothing to decode. */
export const ASKED_AHEAD: Question<unknown>[] = [auditQuestion(0), SESSIONS_QUESTION];
