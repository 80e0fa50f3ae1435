// The small project that the demo works on: its plan, and the code that the "agent" writes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

const testOf = (module, name, check) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${module}.js';

test('${name}', () => ${check});
`;

export const START = {
  'package.json': '{ "name": "shop", "type": "module" }\n',
  'SPEC.md': `---
name: shop
verify: node --test
---
# Shop

## Cart

Adds up prices, in cents.

## Discounts

The code HALF halves the total.

## Receipt

Shows the total with two decimals.

## Tax

Adds 20%, rounded to a cent.

## Refunds

Gives the money back within 30 days.
`,
  'PLAN.md': `---
phases:
  - id: cart
    name: Add up a cart
    covers: [Cart]
  - id: discounts
    name: Discount codes
    covers: [Discounts]
    depends_on: [cart]
    parallel: true
    file_scope: [src/pricing/**, test/discounts.test.js]
  - id: receipt
    name: Print a receipt
    covers: [Receipt]
    depends_on: [cart]
    parallel: true
    file_scope: [src/receipt.js, test/receipt.test.js]
  - id: tax
    name: Sales tax
    covers: [Tax]
    depends_on: [cart]
    parallel: true
    file_scope: [src/pricing/tax.js, test/tax.test.js]
---
## cart

total(items) is the sum of price times quantity.
`,
};

const cartTest = testOf('cart', 'total', 'assert.equal(total([{ price: 250, quantity: 2 }]), 500)');
const taxTest = testOf('pricing/tax', 'withTax', 'assert.equal(withTax(500), 600)');

export const WORK = {
  faultyCart: {
    'src/cart.js': 'export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n',
    'test/cart.test.js': cartTest,
  },
  cart: {
    'src/cart.js':
      'export const total = (items) => items.reduce((sum, item) => sum + item.price * item.quantity, 0);\n',
    'test/cart.test.js': cartTest,
  },
  discounts: {
    'src/pricing/discounts.js':
      "export const discount = (cents, code) => (code === 'HALF' ? Math.round(cents / 2) : cents);\n",
    'test/discounts.test.js': testOf('pricing/discounts', 'discount', "assert.equal(discount(500, 'HALF'), 250)"),
  },
  receipt: {
    'src/receipt.js': "export const receipt = (cents) => 'Total: ' + (cents / 100).toFixed(2);\n",
    'test/receipt.test.js': testOf('receipt', 'receipt', "assert.equal(receipt(500), 'Total: 5.00')"),
  },
  faultyTax: {
    'src/pricing/tax.js': 'export const withTax = (cents) => cents + 20;\n',
    'test/tax.test.js': taxTest,
  },
  tax: {
    'src/pricing/tax.js': 'export const withTax = (cents) => Math.round(cents * 1.2);\n',
    'test/tax.test.js': taxTest,
  },
};
