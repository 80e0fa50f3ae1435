export { frontMatterOf, withoutFrontMatter } from '../../files/front-matter-block.js';
