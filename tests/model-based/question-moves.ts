import { expect } from 'vitest';
import { planIsWhole } from './moves.js';

const asking = ({ model }) => model.phases.filter(({ question, status }) => question && status !== 'skipped');

async function expectQuestionsShown(world) {
  const { questions = [] } = await world.agent.call('get_project_state');
  const shown = questions.map(({ phase_id, question }) => `${phase_id} ${question}`);
  expect(shown.sort()).toEqual(
    asking(world)
      .map(({ id, question }) => `${id} ${question}`)
      .sort(),
  );
}

export const QUESTION_MOVES = {
  ask: [
    2,
    (world) => planIsWhole(world) && asking(world).length < 3,
    async (world) => {
      const phase = world.pick(world.model.phases);
      const isOver = ['completed', 'skipped'].includes(phase.status);
      const question = phase.question ?? `${world.fresh('Question ')}?`;
      await world.call('ask_person', { phase_id: phase.id, question }, isOver ? ['INVALID_TRANSITION'] : []);
      if (!isOver) phase.question = question;
      await expectQuestionsShown(world);
    },
  ],
  answer: [
    2,
    (world) => planIsWhole(world) && asking(world).length > 0,
    async (world) => {
      const phase = world.pick(asking(world));
      const [{ id, question }, answer] = [phase, world.fresh('Answer ')];
      expect(world.repo.cli(['answer', id, answer]).status).toBe(0);
      phase.question = undefined;
      await expectQuestionsShown(world);
      const tool = phase.status === 'in_progress' ? ['commit_phase', { commit_message: 'Work' }] : ['get_phase', {}];
      const { answers } = await world.call(tool[0], { phase_id: id, ...tool[1] }, []);
      expect(answers.at(-1)).toMatchObject({ question, answer });
    },
  ],
};
