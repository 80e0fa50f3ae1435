// A list rather than "has a dot", because `Shop.Api`, `v1.2`, `socket.io` and `conf.d` are directories.
const EXTENSIONS = new Set(
  `adoc astro avif bash bat c cc cfg cjs clj cmake cmd conf cpp cs csproj css csv cts cxx dart ejs env erb erl ex
  example exs fs gemspec gif gql gradle graphql go groovy h hbs hcl hpp hs htm html ico in ini ipynb j2 java jl jpeg jpg
  js json json5 jsonc jsonl jsx kt kts less lock log lua m md mdx mjs mk ml mm mod mp3 mp4 mts nix pdf php pl plist png
  po prisma properties proto ps1 py pyi r rake rb rs rst sass sbt scala scss sh sln snap sol sql sum svelte svg swift
  tex tf tfvars tmpl toml tpl ts tsv tsx ttf txt vue wasm webp woff woff2 xaml xml yaml yml zig zip zsh`.split(/\s+/),
);

const WHOLE_NAME =
  /^(?:(?:Make|Docker|Container|Gem|Rake|Proc|Pip|Pod|Jenkins|Vagrant|Caddy|Brew|[Jj]ust)file(?:\..+)?|LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|VERSION|gradlew|mvnw|\.\w+(?:ignore|rc|-version)|\.env(?:\..+)?|\.(?:editorconfig|gitattributes|gitmodules|gitkeep|htaccess))$/;

/** Whether a name is nearly always a file's. Any other name may be a file's or a directory's. */
export function looksLikeFile(name: string): boolean {
  const dot = name.lastIndexOf('.');
  return (dot >= 0 && EXTENSIONS.has(name.slice(dot + 1).toLowerCase())) || WHOLE_NAME.test(name);
}
