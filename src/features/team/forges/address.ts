/** Where a remote's repository is on its forge. */

import { Refusal } from '../../../model/refusal.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { readConfig, remoteUrl } from '../../../platform/git/config.js';
import { ifPossible } from '../../../platform/if-possible.js';

/** `site` is where the forge's pages begin, without a login or a final slash. `host` is the remote's own. */
export type ForgeAddress = { site: string; host: string; owner: string; name: string };

export const SET_SITE = 'git config phaseline.forgeUrl https://HOST[:PORT][/PATH]';

/** An SSH address says nothing of the web server's port or path, so it stands for HTTPS on the same host. */
export function addressIn(remoteUrl: string): ForgeAddress | undefined {
  const scp = /^(?:[^@/]+@)?(\[[^\]/]+\]|[^:/]{2,}):(?!\/\/)\/?(.*)$/.exec(remoteUrl);
  const url = ifPossible(() => new URL(scp ? `ssh://${scp[1]}/${scp[2]}` : remoteUrl));
  if (!url?.hostname || !/^(https?|ssh|git|git\+ssh|ssh\+git):$/.test(url.protocol)) return undefined;
  const folders = url.pathname.split('/').filter(Boolean);
  const [name, owner] = [folders.pop()?.replace(/\.git$/, ''), folders.pop()];
  if (!name || !owner) return undefined;
  const host = url.hostname.toLowerCase();
  const site = url.protocol.startsWith('http') ? [url.origin, ...folders].join('/') : `https://${host}`;
  return { site, host, owner, name };
}

/** Only this clone's Git settings decide it. SPEC.md comes from others, and must not say where a token goes. */
export async function addressOf(checkout: Checkout, remote: string): Promise<ForgeAddress> {
  const config = await readConfig(checkout);
  const written = config.get(`remote.${remote}.url`);
  const address = written && (addressIn(await remoteUrl(checkout, remote)) ?? addressIn(written));
  if (!address) {
    throw new Refusal(
      'FORGE_FAILED',
      `"${remote}" is not one of this clone's remotes with an address like HOST/OWNER/NAME, so its forge is unknown.`,
      'Check git remote -v, or remove "forge" from SPEC.md.',
    );
  }
  const given = config.get('phaseline.forgeurl')?.trim();
  if (!given) return address;
  const url = ifPossible(() => new URL(given));
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal('FORGE_FAILED', "Git's setting phaseline.forgeUrl is no web address.", `Set it: ${SET_SITE}`);
  return { ...address, site: url.origin + url.pathname.replace(/(\/api\/v\d)?\/*$/, '') };
}
