import { expect, test } from 'vitest';
import { addressIn } from '../../../../src/features/team/forges/address.js';

test.for([
  ['https://forge.example/team/shop.git', 'https://forge.example'],
  ['https://ann:secret@Forge.example:3000/git/team/shop/', 'https://forge.example:3000/git'],
  ['git@forge.example:team/shop.git', 'https://forge.example'],
  ['forge.example:/team/shop', 'https://forge.example'],
  ['ssh://git@forge.example:2222/team/shop.git', 'https://forge.example'],
  ['git@[::1]:team/shop.git', 'https://[::1]'],
])('%s is on %s', ([url, site]) => {
  expect(addressIn(url)).toEqual({ site, host: new URL(site).hostname, owner: 'team', name: 'shop' });
});

test.for(['/srv/team/shop.git', '../team/shop', 'C:/team/shop', 'file:///team/shop', 'https://forge.example/shop'])(
  '%s has no forge',
  (url) => expect(addressIn(url)).toBeUndefined(),
);
