import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/chromium.mjs';
import { startDashboard } from '../faces/web/dashboard.js';

/** Starts one browser for the file. The function that it returns opens a project's page. */
export function withBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (repo, hash = '', options = {}) => {
    const dashboard = await startDashboard(repo);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    // Any test fails on a script error, a dialog, a breach of the content policy, or a request to another address.
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on(
      'console',
      (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (sent) => new URL(sent.url()).origin === new URL(dashboard.url).origin || faults.push(sent.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(dashboard.url + hash);
    const region = (name) => page.getByRole('region', { name, exact: true });
    return { page, region, panel: page.getByRole('complementary'), dashboard };
  };
}

/** Waits until the element has the text. */
export function shows(locator, text) {
  return expect.poll(() => locator.innerText(), { timeout: 30_000 }).toContain(text);
}
