import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { launchChromium } from '../scripts/chromium.mjs';
import { ms, race, timed } from './measure.mjs';
import { phaselineIn, project } from './projects.mjs';

/** From opening the address of a server that has just started until the board is on the screen. */
async function firstLoad(browser, root) {
  const { command, args, ...options } = phaselineIn(root);
  const page = await browser.newPage();
  const server = spawn(command, [args[0], 'ui', '--json'], { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  try {
    const [line] = await once(createInterface(server.stdout), 'line');
    return await timed(async () => {
      await page.goto(JSON.parse(line).url, { waitUntil: 'commit' });
      await page.evaluate(async () => {
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector('main .card'));
        await new Promise(requestAnimationFrame);
      });
    });
  } finally {
    await page.close();
    server.kill();
    await exited;
  }
}

async function dashboard() {
  const browser = await launchChromium();
  const roots = [project({ phases: 5000 }), project({ phases: 10 })];
  const loads = roots.map((root) => () => firstLoad(browser, root));
  const [large, small] = await race(loads, { rounds: 5, warmUp: 1 }).finally(() => browser.close());
  const work = 'first load of the dashboard in Chromium, 5,000 phases';
  return [[work, ms(large), `10 phases ${ms(small)}`, '', 'under 1 s', large < 1000]];
}

/** Rows as in cases.mjs. */
export const DASHBOARD_CASES = { dashboard };
