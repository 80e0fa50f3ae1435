import { describe } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { backendAndFrontend, go, goBesideNode } from './samples.js';

describe('Go', () => worksAfterInit(go));
describe('go.mod beside package.json', () => worksAfterInit(goBesideNode));
describe('backend/ and frontend/', () => worksAfterInit(backendAndFrontend));
