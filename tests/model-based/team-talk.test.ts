// @module-tag slow
import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parallel } from '../features/runner/scripted.js';
import { createTeam, expectSoundLog, sync } from '../features/team/team.js';
import { done, step } from '../support/watch.js';
import { Dice } from './dice.js';

const STEPS = 40;
const [ASKED_ABOUT, WORKED_ON] = [
  ['q0', 'q1', 'q2'],
  ['w0', 'w1', 'w2', 'w3', 'w4', 'w5'],
];

/** Two clones and a remote. Each side `knows` a set of questions, answers and denials. */
class Talk extends Dice {
  remote = { knows: new Set(), away: false };
  words = [];
  started = 0;

  static async create(seed) {
    const talk = new Talk(Math.imul(seed, 0x9e3779b1));
    const { origin, clones } = createTeam(2, { phases: [...ASKED_ABOUT, ...WORKED_ON].map((id) => parallel(id)) });
    const member = async (repo) => ({ repo, agent: await repo.agent(), knows: new Set() });
    return Object.assign(talk, { origin, members: await Promise.all(clones.map(member)) });
  }

  exchange({ knows }) {
    if (this.remote.away) return;
    for (const word of knows) this.remote.knows.add(word);
    for (const word of this.remote.knows) knows.add(word);
  }

  say(member, kind, about) {
    const word = { kind, ...about, text: `Word ${this.words.length} of ${kind}` };
    this.words.push(word);
    member.knows.add(word);
    this.exchange(member);
    return word.text;
  }

  toggleRemote() {
    const names = [this.origin.root, `${this.origin.root}.away`];
    renameSync(...(this.remote.away ? names.reverse() : names));
    this.remote.away = !this.remote.away;
  }

  async expectQuestionsShown({ agent, knows }) {
    const { questions = [] } = await agent.call('get_project_state');
    const due = openAmong([...knows]).map(({ phase, text }) => `${phase} ${text}`);
    expect(questions.map(({ phase_id, question }) => `${phase_id} ${question}`).sort()).toEqual(due.sort());
  }
}

const openAmong = (words) => words.filter((word) => word.kind === 'question' && !words.some(({ to }) => to === word));
const unasked = ({ words }) => ASKED_ABOUT.filter((id) => !openAmong(words).some(({ phase }) => phase === id));

/** `answer` takes a phase's oldest open question, so the clone must have no other for that phase. */
function answerable({ words }, { knows }) {
  const open = openAmong([...knows]);
  const isOnly = (word) => open.every((other) => other === word || other.phase !== word.phase);
  return open.filter((word) => isOnly(word) && openAmong(words).includes(word));
}

const isOnline = (talk) => !talk.remote.away;
const hasWork = (talk) => isOnline(talk) && talk.work;

async function commitWork(talk, text) {
  const { owner, id } = talk.work;
  await owner.agent.work(id, { [`${id}.txt`]: text }, { resume: true });
  await owner.agent.call('commit_phase', step(id));
}

/** Each move: when it is possible, and what it does. One phase at a time is worked on. */
const MOVES = {
  ask: [
    (talk) => unasked(talk).length > 0,
    (talk, member) => {
      const phase = talk.pick(unasked(talk));
      return member.agent.call('ask_person', { phase_id: phase, question: talk.say(member, 'question', { phase }) });
    },
  ],
  answer: [
    (talk, member) => answerable(talk, member).length > 0,
    (talk, member) => {
      const to = talk.pick(answerable(talk, member));
      expect(member.repo.cli(['answer', to.phase, talk.say(member, 'answer', { to })])).toMatchObject({ status: 0 });
    },
  ],
  start: [
    (talk) => isOnline(talk) && !talk.work && talk.started < WORKED_ON.length,
    async (talk, owner) => {
      talk.work = { owner, id: WORKED_ON[talk.started++], denials: [] };
      await commitWork(talk, 'first\n');
      talk.exchange(owner);
    },
  ],
  deny: [
    hasWork,
    (talk, member) => {
      const note = talk.say(member, 'denial');
      expect(member.repo.cli(['deny', talk.work.id, '--note', note])).toMatchObject({ status: 0 });
      talk.work.denials.push(note);
    },
  ],
  'complete, and mend what was denied': [
    hasWork,
    async (talk) => {
      const { owner, id, denials } = talk.work;
      const reply = await owner.agent.try('complete_phase', done(id));
      talk.exchange(owner);
      if (denials.length === 0) {
        expect(reply).toMatchObject({ status: 'completed' });
        talk.work = undefined;
        return;
      }
      expect(reply.error).toMatchObject({ code: 'REVIEW_REQUIRED', denied: true });
      for (const note of denials.splice(0)) expect(JSON.stringify(reply.error)).toContain(note);
      expect(talk.origin.git('ls-tree', 'main', `${id}.txt`)).toBe('');
      await commitWork(talk, `mended after ${talk.words.length}\n`);
    },
  ],
  sync: [
    isOnline,
    (talk, member) => {
      sync(member.repo);
      talk.exchange(member);
    },
  ],
  'the remote comes or goes': [(talk) => talk.remote.away || talk.roll(2) === 0, (talk) => talk.toggleRemote()],
};

const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 2 * STEPS) / STEPS);

test.skipIf(process.platform === 'win32').each(Array.from({ length: runs }, (_, run) => firstSeed + run))(
  'no question, answer or denial is lost between two clones (seed %i)',
  async (seed) => {
    const talk = await Talk.create(seed);
    const story = [];
    try {
      while (story.length < STEPS) {
        const member = talk.pick(talk.members);
        const [name, [, move]] = talk.pick(Object.entries(MOVES).filter(([, [when]]) => when(talk, member)));
        story.push(`${'AB'[talk.members.indexOf(member)]}: ${name}`);
        await move(talk, member);
        for (const each of talk.members) await talk.expectQuestionsShown(each);
      }
    } catch (error) {
      error.message += `\nAfter: ${story.join(', ')}`;
      throw error;
    }
    if (talk.remote.away) talk.toggleRemote();
    for (const { repo } of [...talk.members, talk.members[0]]) sync(repo);
    const log = talk.origin.clone().cli(['audit', '--format', 'json']).stdout;
    for (const { text } of talk.words) expect(log.split(text), text).toHaveLength(2);
    expectSoundLog(talk.origin);
  },
);
