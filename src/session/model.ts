const known = new Map<string, string>();

/** One name for a model, whether the API, Bedrock or Vertex served it: `claude-sonnet-4-5`. */
export function canonicalModel(name: string): string {
  let canonical = known.get(name);
  if (canonical === undefined) {
    canonical = name
      .toLowerCase()
      .replace(/\[\w+\]$/, '')
      .replace(/^.*anthropic[./](?=claude-)/, '')
      .replace(/(?<=^claude-.*)-v\d+(:\d+)?(?=$|@)/, '')
      .replace(/[-@](\d{8}|latest|default)$/, '')
      .replace(/(?<=^claude-[a-z]+-\d)-0$/, '');
    known.set(name, canonical);
  }
  return canonical;
}
