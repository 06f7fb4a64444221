// For the shared rig: install this repository as a marketplace, and have a scripted model follow its skill.
import fs from 'node:fs';
import { bash, text, use } from './scenarios.mjs';

export function own({ rig, home, config }) {
  const root = fs.readFileSync(`${rig}/root.txt`, 'utf8');
  const plugin = (...command) => ({ command: ['plugin', ...command] });
  function* greet() {
    yield [text('Hello.')];
  }
  // The script takes its commands from the skill's text as the client filled it in.
  function* follow() {
    yield [use('Skill', { skill: 'bill:cost' })];
    // The transcript is written a moment later.
    yield [bash('sleep 1')];
    const projects = `${config}/projects`;
    const files = fs.readdirSync(projects, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    const skill = files.map((name) => fs.readFileSync(`${projects}/${name}`, 'utf8')).join('');
    const answers = [];
    for (const question of [/session [\w-]+/, /advice/]) {
      const [command] = new RegExp(String.raw`node \\"[^"]+" ${question.source}`).exec(skill);
      answers.push(...(yield [bash(command.replaceAll('\\"', '"'))]));
    }
    answers.push(...(yield [bash('hookreplay apply --policy compact --yes')]));
    fs.writeFileSync(`${rig}/answers.json`, JSON.stringify(answers));
    yield [text('Finished.')];
  }
  return {
    skill: {
      allow: 'Skill',
      setup: () => fs.symlinkSync(`${root}/dist/hookreplay.cjs`, `${home}/bin/hookreplay`),
      runs: [
        { script: greet, prompt: 'Hello' },
        plugin('validate', root, '--strict'),
        plugin('validate', `${root}/plugins/bill`, '--strict'),
        { ...plugin('marketplace', 'add', './'), cwd: root },
        plugin('install', 'bill@hookreplay-skills'),
        { script: greet, prompt: 'Hello' },
        { script: follow, prompt: 'What did this session cost, and why? How do I cut my bill?' },
        plugin('details', 'bill'),
      ],
    },
  };
}
