import { z } from 'zod';
import { text } from '../../engine/arguments.js';
import { load } from '../../engine/view.js';
import { defineOperation } from '../define.js';
import { openHistory } from './open.js';

export const listHistorySessions = defineOperation({
  name: 'history_list',
  description: 'List the history sessions, the one written to last first.',
  readOnly: true,
  input: z.strictObject({ limit: z.int().min(1).optional() }),
  whole: () => true,
  run: async ({ limit }, project, call) => ({ sessions: (await openHistory(project, call)).listSessions(limit) }),
});

export const newSession = defineOperation({
  name: 'history_new',
  description: 'Begin an empty history session. The last hand-over note, and those of phases under way, come along.',
  input: z.strictObject({ model: text.optional() }),
  async run({ model }, project, call) {
    const history = await openHistory(project, call);
    const { reading, state } = await load(project, call);
    const failed = reading.documents.plan?.phases.filter(({ status }) => status === 'failed') ?? [];
    const phases = new Set([...state.attempts.map(({ phase }) => phase), ...failed].map(({ id }) => id));
    return project.withLock(call, async () => {
      const previous = history.head()?.session;
      return { session: history.startSession(model, [...phases]), previous };
    });
  },
});

export const continueSession = defineOperation({
  name: 'history_continue',
  description: 'Make an earlier history session the current one. Plan and code stay as they are.',
  input: z.strictObject({ session: text }),
  async run({ session }, project, call) {
    const history = await openHistory(project, call);
    return project.withLock(call, async () => ({
      session: history.continueSession(session),
      head: history.head()?.entry ?? null,
    }));
  },
});
