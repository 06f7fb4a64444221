import type { CallRecord, ChargeRecord, Details, RequestRecord } from '../record/session-record.ts';
import type { Source } from '../session/session.ts';
import { Packer, Unpacker } from './packing.ts';

export function packDetails({ requests, charges, calls, ...rest }: Details): Uint8Array {
  const to = new Packer();
  to.put(rest);
  to.list(requests, putRequest);
  to.list(charges, putCharge);
  to.list(calls, putCall);
  return to.finish();
}

export function unpackDetails(packed: Uint8Array): Details {
  const from = new Unpacker(packed);
  return Object.assign(from.next<Omit<Details, 'requests' | 'charges' | 'calls'>>(), {
    requests: from.list(takeRequest),
    charges: from.list(takeCharge),
    calls: from.list(takeCall),
  });
}

function putRequest(to: Packer, request: RequestRecord): void {
  putSource(to, request.source);
  to.word(request.branch);
  to.put(request.placeholderOutput, request.damagedUsage, request.unmeasured, request.thought);
}

function takeRequest(from: Unpacker): RequestRecord {
  return {
    source: takeSource(from),
    branch: from.word(),
    placeholderOutput: from.next(),
    damagedUsage: from.next(),
    unmeasured: from.next(),
    thought: from.next(),
  };
}

function putCharge(to: Packer, { kind, model, priced, costUsd, split, turn, run }: ChargeRecord): void {
  to.word(kind);
  to.word(model);
  to.put(priced, costUsd, split.cacheRead, split.cacheWrite, split.input, split.output, split.other, turn, run);
}

function takeCharge(from: Unpacker): ChargeRecord {
  return {
    kind: from.word(),
    model: from.word(),
    priced: from.next(),
    costUsd: from.next(),
    split: {
      cacheRead: from.next(),
      cacheWrite: from.next(),
      input: from.next(),
      output: from.next(),
      other: from.next(),
    },
    turn: from.next(),
    run: from.next(),
  };
}

function putCall(to: Packer, call: CallRecord): void {
  to.put(call.id, call.turn);
  to.word(call.tool);
  putSource(to, call.source);
  to.put(call.quotable, call.bytes, call.tokens);
  to.word(call.sizeMethod);
  to.put(call.program, call.files, call.reread, call.problem);
}

function takeCall(from: Unpacker): CallRecord {
  return {
    id: from.next(),
    turn: from.next(),
    tool: from.word(),
    source: takeSource(from),
    quotable: from.next(),
    bytes: from.next(),
    tokens: from.next(),
    sizeMethod: from.word(),
    program: from.next(),
    files: from.next(),
    reread: from.next(),
    problem: from.next(),
  };
}

function putSource(to: Packer, { file, line, offset, item }: Source): void {
  to.word(file);
  to.put(line, offset, item);
}

function takeSource(from: Unpacker): Source {
  return { file: from.word(), line: from.next(), offset: from.next(), item: from.next() };
}
