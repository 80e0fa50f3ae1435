import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { GetPromptRequestSchema, ListPromptsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { invalidParams, requireNoCursor } from './cursor.js';

export const PROMPTS = [
  {
    name: 'plan_spec',
    description: 'Turn SPEC.md, or a goal, into phases.',
    argument: { name: 'goal', description: 'What to plan; default: all of SPEC.md' },
    text: (goal?: string) => `Plan ${goal ? `this goal: ${goal}` : 'what SPEC.md asks for'}

1. Read SPEC.md and the code, and call get_project_state to see what is planned already.
2. Cut the work into phases that each fit one sitting and leave the project's checks passing.
3. Give each a short id, a name, a description that says when it is done, depends_on, and file_scope globs.
4. Set covers to the headings of SPEC.md that the phase fulfils, as written there. Name any heading that no phase covers.
5. Set parallel: true on phases whose scopes do not overlap and that do not need each other.
6. Show the person the list, then add it with one add_phases call. Start nothing yet.`,
  },
  {
    name: 'work_next_phase',
    description: 'Take a phase from start to merged.',
    argument: { name: 'phase_id', description: 'Default: the best available phase' },
    text: (id?: string) => `Work on ${id ? `the phase ${JSON.stringify(id)}` : 'the next phase'}.

1. Call get_project_state. If a phase of yours is running, re-enter it with start_phase and resume: true.
2. Call start_phase. Read its brief, covers, dependencies and previous_attempts, and work only in its workspace and file_scope.
3. Call commit_phase after each step that works. If a reply has a changed brief or answers, follow them. Use ask_person for what only the person can decide.
4. Call complete_phase with a summary and any problems. Fix what VERIFY_FAILED or MERGE_CONFLICT names, and call it again.
5. If you cannot make it work, call fail_phase with what you learned. Never weaken a check, approve your own work or unlock a phase.`,
  },
  {
    name: 'review_one_by_one',
    description: 'Go through findings with the person, one at a time.',
    argument: { name: 'topic', description: 'What to review' },
    text: (topic?: string) => `Review ${topic ?? 'the open findings'} with the person, one by one.

1. Call obo_list_sessions. Continue an open session on this topic (obo_merge_items adds new findings), or call obo_create with every finding, each scored 1-5 for urgency, importance and effort.
2. Give an overview first: how many items there are, their themes, and the order you will take them in.
3. Call obo_next and present that one item: what is wrong, why it matters, what you propose. Then stop and wait for the person's decision.
4. Record the decision before going on: obo_set_approval (immediate, delayed or denied), obo_mark_skip or obo_mark_blocked.
5. An approved item that needs code is a phase: start_phase, commit_phase, complete_phase. Close one that does not with obo_mark_complete.
6. If an item opens questions of its own, use obo_create_child_session. When nothing is left, call obo_complete_session and sum up.`,
  },
];

export function offerPrompts(server: Server): void {
  server.setRequestHandler(ListPromptsRequestSchema, ({ params }) => {
    requireNoCursor(params);
    const prompts = PROMPTS.map(({ name, description, argument }) => ({ name, description, arguments: [argument] }));
    return { prompts };
  });
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const prompt = PROMPTS.find(({ name }) => name === params.name);
    if (!prompt) throw invalidParams(`There is no prompt "${params.name}".`);
    const text = prompt.text(params.arguments?.[prompt.argument.name] || undefined);
    return { description: prompt.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
  });
}
