// A network namespace does not cover Unix sockets, and Docker's, tmux's or D-Bus's would do anything for a hook.
// So a seccomp filter refuses every connection.
import { constants } from 'node:os';

/** The kernel's numbers for each architecture, and for its system calls. */
const KERNELS: Record<string, { arch: number; socket: number; socketpair: number; connect: number }> = {
  x64: { arch: 0xc000003e, socket: 41, socketpair: 53, connect: 42 },
  arm64: { arch: 0xc00000b7, socket: 198, socketpair: 199, connect: 203 },
};
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const [AF_UNIX, SOCK_STREAM, SOCK_SEQPACKET, TYPE_MASK] = [1, 1, 5, 0xf];
/** Where the kernel puts each fact about a call. */
const [NUMBER, ARCH, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [ALLOW, FAIL_WITH] = [0x7fff0000, 0x50000];

/** An operation, its operand, and the labels to go to when its test holds and when it does not. */
type Instruction = [code: number, operand: number, ifSo?: string, ifNot?: string];

/** The filter as classic BPF. Undefined on a processor whose numbers are not known here. */
export function noConnections(): Buffer | undefined {
  const kernel = KERNELS[process.arch];
  if (!kernel) return undefined;
  return assemble([
    [LOAD, ARCH],
    [IF_EQUAL, kernel.arch, undefined, 'unknown'],
    [LOAD, NUMBER],
    // Both are other roads to the same calls.
    [IF_AT_LEAST, X32_CALLS, 'unknown'],
    [IF_EQUAL, IO_URING_SETUP, 'unknown'],
    [IF_EQUAL, kernel.connect, 'unreachable'],
    [IF_EQUAL, kernel.socket, 'socket'],
    [IF_EQUAL, kernel.socketpair, 'socket', 'allow'],
    // A datagram can be sent to a Unix socket with no connection.
    'socket',
    [LOAD, FIRST_ARGUMENT],
    [IF_EQUAL, AF_UNIX, undefined, 'allow'],
    [LOAD, SECOND_ARGUMENT],
    [AND, TYPE_MASK],
    [IF_EQUAL, SOCK_STREAM, 'allow'],
    [IF_EQUAL, SOCK_SEQPACKET, 'allow', 'unreachable'],
    'allow',
    [RETURN, ALLOW],
    'unreachable',
    [RETURN, FAIL_WITH | constants.errno.ENETUNREACH],
    'unknown',
    [RETURN, FAIL_WITH | constants.errno.ENOSYS],
  ]);
}

function assemble(lines: (Instruction | string)[]): Buffer {
  const instructions = lines.filter((line) => typeof line !== 'string');
  const placeOf = (label: string): number => instructions.indexOf(lines[lines.indexOf(label) + 1] as Instruction);
  const program = Buffer.alloc(instructions.length * 8);
  instructions.forEach(([code, operand, ...targets], at) => {
    program.writeUInt16LE(code, at * 8);
    program.set(
      targets.map((label) => (label === undefined ? 0 : placeOf(label) - at - 1)),
      at * 8 + 2,
    );
    program.writeUInt32LE(operand, at * 8 + 4);
  });
  return program;
}
