// A Messages API on loopback whose answers come from a script. Its token counts and its cache are made up.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const tokensOf = (value) => Math.ceil(JSON.stringify(value ?? '').length / 3.5);
const newId = (kind) => `${kind}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

/** The standing prompt is always cached, and so is a conversation up to its last answer. */
function usageOf({ tools, system, messages }, content) {
  const cached = messages.findLastIndex(({ role }) => role === 'assistant');
  const written = tokensOf(messages.slice(Math.max(0, cached)));
  const ttl = JSON.stringify(system ?? '').includes('"ttl":"1h"') ? '1h' : '5m';
  return {
    input_tokens: 2,
    cache_read_input_tokens: tokensOf([tools, system, messages.slice(0, Math.max(0, cached))]),
    cache_creation_input_tokens: written,
    cache_creation: {
      ephemeral_5m_input_tokens: 0,
      ephemeral_1h_input_tokens: 0,
      [`ephemeral_${ttl}_input_tokens`]: written,
    },
    output_tokens: tokensOf(content),
  };
}

/** `script(request)` gives `{ text }`, `{ tool, input }`, or `{ status, headers }` for an error. */
export async function serveModel(script) {
  const answered = [];
  const server = createServer(async (incoming, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(incoming.url)) return void response.writeHead(404).end('{}');
    const request = await json(incoming);
    const { text, tool, input, status, headers } = await script(request);
    if (status) {
      const error = { type: 'error', error: { type: 'invalid_request_error', message: 'A scripted failure' } };
      return void response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(error));
    }
    const block = tool ? { type: 'tool_use', id: newId('toolu'), name: tool, input } : { type: 'text', text };
    const [usage, stop_reason] = [usageOf(request, block), tool ? 'tool_use' : 'end_turn'];
    const message = {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: request.model,
      content: [block],
      stop_reason,
      usage,
    };
    answered.push({ request, usage });
    response.writeHead(200, {
      'content-type': request.stream ? 'text/event-stream' : 'application/json',
      'request-id': newId('req'),
    });
    if (!request.stream) return void response.end(JSON.stringify(message));
    const delta = tool
      ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
      : { type: 'text_delta', text };
    const events = [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...(tool ? { input: {} } : { text: '' }) } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: 'message_stop' },
    ];
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, answered };
}
