// The floor for a Node program: split each transcript on newlines and parse every line, on one thread.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2];
const counts = { rows: 0, bad: 0 };
for (const name of readdirSync(folder, { recursive: true }).filter((entry) => entry.endsWith('.jsonl'))) {
  const bytes = readFileSync(join(folder, name));
  for (let start = 0, end = bytes.indexOf(10); end !== -1; start = end + 1, end = bytes.indexOf(10, start)) {
    try {
      JSON.parse(bytes.toString('utf8', start, end));
      counts.rows++;
    } catch {
      counts.bad++;
    }
  }
}
console.log(counts);
