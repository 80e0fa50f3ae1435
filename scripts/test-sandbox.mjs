// Runs tests/sandbox, with no network but loopback. Where the sandbox does not work they fail; none is skipped.
import { fail, runOffline } from './offline.mjs';

if (process.platform !== 'linux') fail('These tests need Linux, with bubblewrap, socat, ripgrep, unshare and ip.');

runOffline('sandbox', {});
