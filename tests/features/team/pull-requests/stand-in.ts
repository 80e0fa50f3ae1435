import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startCli } from '../../../support/background.js';
import { createTeam } from '../team.js';

export const TOKEN = 'dummy0123456789abcdef0123456789abcdef012';

/** An HTTP server on loopback. `answer` gives `[status, body, headers]`, or nothing to drop the connection. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const { method, headers } = incoming;
    const request = {
      method,
      headers,
      url: new URL(incoming.url, `http://${headers.host}`),
      body: body && JSON.parse(body),
    };
    requests.push(request);
    const [status, reply, more] = (await answer(request)) ?? [];
    if (!status) return response.destroy();
    const isText = typeof reply === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...more });
    response.end(isText ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/**
 * The repository team/shop, as GitHub's REST reference describes it. Gitea's API is the same as far as this goes.
 * `lists` holds what each listing path gives, two to a page. `trouble` may answer a request in the forge's place.
 */
export class StandIn {
  pulls = [];
  lists = {};
  isPrivate = true;
  trouble = () => undefined;

  static async start(repository, root) {
    const forge = Object.assign(new StandIn(), { repository, root });
    return Object.assign(
      forge,
      await serve(async (request) => (await forge.trouble(request)) ?? forge.answer(request)),
    );
  }

  headOf(branch) {
    return this.repository.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  }

  shown(pull) {
    const repo = { id: 1, private: this.isPrivate };
    if (pull.state === 'open') pull.sha = this.headOf(pull.head) || pull.sha;
    return {
      ...pull,
      html_url: `https://forge.example/team/shop/pull/${pull.number}`,
      head: { ref: pull.head, sha: pull.sha, repo },
      base: { ref: pull.base, sha: this.headOf(pull.base), repo },
    };
  }

  page({ url }, items, wrap = (some) => some) {
    const page = Number(url.searchParams.get('page') ?? 1);
    // A link need not lead where the request went, as behind a proxy.
    const link = `<${this.origin}/elsewhere?page=${page + 1}>; rel="next"`;
    return [200, wrap(items.slice(2 * page - 2, 2 * page)), items.length > 2 * page ? { link } : {}];
  }

  open(proposal) {
    if (this.pulls.some(({ head, state }) => head === proposal.head && state === 'open')) {
      const errors = [{ code: 'custom', message: `A pull request already exists for team:${proposal.head}.` }];
      return [422, { message: 'Validation Failed', errors }];
    }
    this.pulls.push({ ...proposal, number: this.pulls.length + 1, state: 'open', merged_at: null });
    return [201, this.shown(this.pulls.at(-1))];
  }

  answer(request) {
    const { method, url, headers, body } = request;
    if (!headers.authorization?.endsWith(` ${TOKEN}`)) return [401, { message: 'Bad credentials' }];
    const [, path] = url.pathname.match(`^${this.root}/repos/team/shop/(.*)`) ?? [];
    const pull = this.pulls[Number(/^pulls\/(\d+)$/.exec(path)?.[1]) - 1];
    if (pull) return [200, this.shown(Object.assign(pull, method === 'PATCH' && body))];
    if (path === 'pulls' && method === 'POST') return this.open(body);
    if (path === 'pulls') {
      const [state, head] = ['state', 'head'].map((name) => url.searchParams.get(name));
      const fitting = this.pulls.filter((each) => each.state === state && (!head || head === `team:${each.head}`));
      return this.page(request, fitting.map((each) => this.shown(each)).reverse());
    }
    const items = this.lists[path] ?? [];
    if (typeof items === 'string') return [302, '', { location: items }];
    if (path?.endsWith('/check-runs'))
      return this.page(request, items, (check_runs) => ({ total_count: items.length, check_runs }));
    const isList = /^(commits\/\w+\/statuses|(pulls|issues)\/\d+\/(reviews|(reviews\/\d+\/)?comments)|assignees)$/;
    return method === 'GET' && isList.test(path) ? this.page(request, items) : [404, { message: 'Not Found' }];
  }

  add(path, item) {
    const id = Object.values(this.lists).flat().length + 1;
    this.lists[path] = [...(this.lists[path] ?? []), { id, ...item }];
  }

  comment(number, body, login = 'reviewer', more = {}) {
    this.add(`issues/${number}/comments`, { body, user: { login }, ...more });
  }
}

/** Clones whose remote has a forge's address, while Git is sent to a folder. */
export async function teamOn({ forge: kind, root, addressOf, env }, size, { phases, rules }) {
  const { origin, clones } = createTeam(size, { phases, rules: { land: 'push', forge: kind, ...rules } });
  const forge = await StandIn.start(origin, root);
  for (const clone of clones) {
    clone.git('remote', 'set-url', 'origin', addressOf(forge));
    clone.git('config', `url.${origin.root}.insteadOf`, addressOf(forge));
    clone.env = { ...clone.env, ...env(forge) };
  }
  return { origin, clones, forge };
}

/** Under a sub-path. */
export const GITEA = {
  forge: 'gitea',
  root: '/git/api/v1',
  addressOf: ({ origin }) => `${origin}/git/team/shop.git`,
  env: () => ({ GITEA_TOKEN: TOKEN }),
};

/** What the command line prints. Unlike `repo.cli`, it leaves this process free to answer as the forge. */
export async function printed(clone, ...args) {
  const running = startCli(clone, args);
  await running.exit;
  return running.output;
}

export async function reply(clone, command, ...args) {
  return JSON.parse(await printed(clone, command, '--json', ...args));
}

export function begin(clone, id, ...flags) {
  return reply(clone, 'start', id, ...flags).then(({ workspace }) => clone.at(workspace));
}

export async function publish(clone, id) {
  (await begin(clone, id)).write(`${id}.txt`, `${id}\n`);
  return reply(clone, 'complete', id, '-s', `Did ${id}`);
}
