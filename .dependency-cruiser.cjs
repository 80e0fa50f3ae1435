/** From the bottom up. A folder may import from the layers before its own, and from its own without a circle. */
const LAYERS = [
  'model',
  'platform',
  'toolchains',
  'files',
  'core',
  'work/records',
  'work/ledger',
  'work/workspace',
  'work/attempt',
  'work/checks',
  'work/landing',
  'features|migrate',
  'faces|index.ts',
];

const within = (layers) => `^src/(${layers.join('|')})(/|$)`;
const rule = (name, from, to, more) => ({ name, severity: 'error', from, to, ...more });
const onlyIn = (folder, library) =>
  rule(`only-${folder}-knows-${library}`, { pathNot: `^src/${folder}/` }, { path: `node_modules/${library}/` });

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, at) =>
      rule('imports-go-down', { path: within([layer]) }, { path: within(LAYERS.slice(at + 1)) }),
    ),
    rule('every-folder-has-a-layer', { path: '^src/', pathNot: within(LAYERS) }, {}),
    rule('no-circle-of-files', { path: '^src/' }, { circular: true }),
    rule('no-circle-of-folders', { path: '^src/' }, { circular: true }, { scope: 'folder' }),
    rule('every-import-resolves', {}, { couldNotResolve: true }),
    onlyIn('platform/git', 'simple-git'),
    onlyIn('faces/mcp', '@modelcontextprotocol'),
  ],
  options: {
    // This parser sees imports of types too, but no JSX. Only the page has that, and nothing imports the page.
    parser: 'swc',
    exclude: '\\.tsx$',
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
