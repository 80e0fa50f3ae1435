import { describe, expect, test } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { afterFirstBuild, breakMendAndBreak, rebuiltBy } from './project.js';
import { csproj, dotnet } from './samples.js';

describe('.NET', () => worksAfterInit(dotnet));

describe(".NET's kept build", () => {
  const { 'Shop.csproj': _, 'Rules.cs': rules, 'Cart.cs': cart, ...settings } = dotnet.files;
  const reference = '  <ItemGroup><ProjectReference Include="../Rules/Rules.csproj" /></ItemGroup>\n';
  const solution = {
    files: {
      ...settings,
      'Shop.slnx': '<Solution><Project Path="Cart/Cart.csproj" /><Project Path="Rules/Rules.csproj" /></Solution>\n',
      'Rules/Rules.csproj': csproj(),
      'Rules/Rules.cs': rules,
      'Cart/Cart.csproj': csproj(reference),
      'Cart/Cart.cs': cart,
    },
  };

  test('compiles only the project that changed', async () => {
    const phase = (await afterFirstBuild(solution)).change({ 'Cart/Cart.cs': [': 5', ': 6'] });
    expect(await rebuiltBy(phase, /obj\/Debug\/[^/]+\/(\w+)\.dll$/)).toEqual({ Cart: true, Rules: false });
  });

  test('follows a change and its undoing, back to back', () => breakMendAndBreak(dotnet));

  test('has no class whose file is gone', async () => {
    await (await afterFirstBuild(dotnet)).change({ 'Rules.cs': null }).isRefused(/CS0103/);
  });
});
